#include "benchmarks/sparse/workload.hpp"

#include <numeric>

#include "benchmarks/sparse/fingerprint.hpp"
#include "benchmarks/sparse/generated.hpp"
#include "benchmarks/sparse/halo_product.hpp"
#include "benchmarks/sparse/range.hpp"
#include "benchmarks/sparse/run.hpp"

namespace clusterbench {
namespace {

/// Eigen's copy of a matrix has 32-bit indices, whatever the operands have.
SparseCall as_counted(SparseCall call, SparseKernel kernel) {
  if (kernel == SparseKernel::cpu && call.a.format != Format::coo) {
    call.options.index = IndexType::narrow;
  }
  return call;
}

Verification verification_of(const SparseVerdict& verdict, Fields evidence) {
  evidence.emplace_back("error_over_bound", verdict.error_over_bound);
  return {verdict.fault, std::move(evidence)};
}

std::optional<double> seconds_at_peak(const Numbers& work, const Device& device) {
  return seconds_at(static_cast<std::int64_t>(work.at("bytes_per_s")),
                    device.facts().memory_bytes_per_s);
}

Matrix rows_of(const SparseSetting& setting, Range rows) {
  const ScalarType type = setting.request.options.type;
  Matrix matrix = setting.source->make(rows, is_complex(type));
  round_to(type, matrix);
  return matrix;
}

std::optional<SparseProblem> problem_of(const SparseSetting& setting, const Device& device) {
  if (setting.is_made_on_device()) return std::nullopt;
  const MemoryBudget budget =
      memory_budget(device, setting.job.device_sharers, setting.job.most_on_a_node);
  return make_problem(setting.request, rows_of(setting, {0, setting.source->rows}),
                      room_in_entries(budget, setting.request));
}

SparseRun generated_run(Device& device, const SparseSetting& setting) {
  const MatrixSource& source = *setting.source;
  const SparseRequest& request = setting.request;
  return {device,
          setting.kernel,
          request,
          with_generated_rows(device, request.options, {.cols = source.cols}, source,
                              {{0, source.rows}}),
          generated_vector(device, request, Role::x, {0, source.cols}),
          generated_vector(device, request, Role::y, {0, source.rows})};
}

class LocalSparse final : public Workload {
 public:
  LocalSparse(Device& device, const SparseSetting& setting)
      : device_(device),
        setting_(setting),
        problem_(problem_of(setting, device)),
        run_(problem_ ? SparseRun(device, setting.kernel, *problem_)
                      : generated_run(device, setting)),
        work_(sparse_work(setting.routine(), {as_counted(run_.call(), setting.kernel),
                                              problem_ ? problem_->products : 0})) {}

  void reset() override { run_.reset(); }
  void run() override {
    for (int i = 0; i < setting_.request.repeats; ++i) run_.run();
  }
  [[nodiscard]] Pace pace() const override {
    return {.operations = setting_.request.repeats, .hides_queueing = true};
  }

  Verification verify() override {
    if (!setting_.verifies) return {.is_waived = true};
    // Calls in a row have each read what the one before had left.
    if (setting_.request.repeats > 1 && run_.restores_outputs()) {
      run_.reset();
      run_.run();
    }
    const SparseCall& call = run_.call();
    const SparseVerdict verdict =
        problem_ ? check_answer(*problem_, run_.answer())
                 : check_generated_product(device_, setting_.request, *setting_.source,
                                           {0, call.y.rows}, call.y);
    if (call.operation != Operation::multiply_vector) return verification_of(verdict, {});
    return verification_of(verdict,
                           Fingerprint::by_kernel(device_, setting_.kernel, call).fields());
  }

  [[nodiscard]] Numbers work() const override { return work_; }
  [[nodiscard]] std::optional<double> least_seconds() const override {
    return seconds_at_peak(work_, device_);
  }
  [[nodiscard]] Numbers phases(double /*seconds*/) const override {
    return {{"analysis", run_.analysis().seconds}};
  }
  [[nodiscard]] Fields counters() const override { return run_.analysis().counters(); }

 private:
  Device& device_;
  SparseSetting setting_;
  std::optional<SparseProblem> problem_;  ///< empty if the device makes the operands
  SparseRun run_;
  Numbers work_;
};

class ClusterSparse final : public Workload {
 public:
  ClusterSparse(Device& device, const SparseSetting& setting)
      : device_(device),
        setting_(setting),
        options_(setting.request.options),
        split_(*setting.source, setting.job.rank_count),
        rows_(split_.rows_of(setting.job.rank)),
        columns_(split_.columns_of(setting.job.rank)),
        x_(generated_vector(device, setting.request, Role::x, columns_)),
        y_(generated_vector(device, setting.request, Role::y, rows_)),
        output_(device, y_.bytes(), options_.scales_output()),
        product_(device, setting.kernel, options_, *setting.source, split_, setting.job.rank,
                 x_.view(), y_.view()),
        analysis_(product_.analysis()) {}

  // The fingerprint takes all ranks, and `verify` may not communicate, so it is taken here.
  void connect(Fabric& fabric) override {
    Communicator* link = fabric.connect([](int) { return 0; }, Overlap::computation);
    product_.connect(link);
    if (!setting_.verifies) return;
    const Scalars x{options_.type, x_.view().data};
    device_.elements().generate(MakeSawtooth{x, columns_.size(), columns_.begin});
    product_.scale_by(1, 0);
    product_.run();
    fabric.synchronize(device_.queue());
    const Fingerprint own = Fingerprint::of(device_, options_.type, y_.view());
    for (const Fingerprint& part :
         link != nullptr ? link->group().all_gather_plain(own) : std::vector{own}) {
      fingerprint_.add(part);
    }
    device_.elements().generate(
        MakeVector{x, columns_.size(), columns_.begin, random_vector(setting_.request, Role::x)});
    product_.scale_by(options_.alpha, options_.beta);
  }

  void reset() override {
    output_.reset();
    Output(device_, product_.halo(), false).reset();
  }

  void run() override { product_.run(); }

  Verification verify() override {
    if (!setting_.verifies) return {.is_waived = true};
    const SparseVerdict verdict =
        setting_.is_made_on_device()
            ? check_generated_product(device_, setting_.request, *setting_.source, rows_, y_.view())
            : check_in_strips();
    Fields evidence = fingerprint_.fields();
    evidence.emplace_back("imbalance", split_.imbalance());
    return verification_of(verdict, std::move(evidence));
  }

  [[nodiscard]] Numbers work() const override {
    return product_work(setting_, rows_.size(), columns_.size(), entries());
  }

  [[nodiscard]] Numbers phases(double seconds) const override {
    const double compute = product_.compute_seconds();
    return {{"analysis", analysis_.seconds},
            {"compute", compute},
            {"wait", std::max(0.0, seconds - compute)}};
  }

  [[nodiscard]] std::optional<double> transfer_seconds() const override {
    return product_.transfer_seconds();
  }

  [[nodiscard]] Fields counters() const override {
    Fields counters{{"bytes_sent", product_.bytes_sent()},
                    {"bytes_received", product_.halo().size},
                    {"halo_bytes", product_.halo().size},
                    {"rows", rows_.size()},
                    {"nnz", entries()},
                    {"imbalance", split_.imbalance()}};
    std::ranges::copy(analysis_.counters(), std::back_inserter(counters));
    return counters;
  }

 private:
  [[nodiscard]] std::int64_t entries() const { return setting_.source->entries_in(rows_); }

  [[nodiscard]] SparseVerdict check_in_strips() const {
    const Array<Complex> y = download_values(device_.queue(), options_.type, y_.bytes());
    constexpr std::int64_t strip = 1 << 12;
    SparseVerdict worst;
    for (std::int64_t first = 0; first < y.count() && worst.fault.empty(); first += strip) {
      const std::int64_t end = std::min(first + strip, y.count());
      const SparseVerdict verdict =
          check_answer(strip_problem({rows_.begin + first, rows_.begin + end}),
                       {{y.data() + first, y.data() + end}});
      worst = {verdict.fault, std::max(worst.error_over_bound, verdict.error_over_bound)};
    }
    return worst;
  }

  /// Made anew from the source, with an element of x for each entry, so that it owes nothing to
  /// the halo.
  [[nodiscard]] SparseProblem strip_problem(Range rows) const {
    SparseProblem problem{setting_.request};
    Matrix& a = problem.a.emplace(rows_of(setting_, rows));
    problem.x = Dense(a.nnz(), 1);
    for (std::int64_t k = 0; k < a.nnz(); ++k) {
      problem.x(k, 0) = random_element(problem, Role::x, a.columns[k]);
    }
    std::iota(a.columns.begin(), a.columns.end(), 0);
    a.cols = a.nnz();
    problem.y = random_dense(problem, Role::y, rows);
    problem.first_element = rows.begin;
    return problem;
  }

  Device& device_;
  SparseSetting setting_;
  SparseOptions options_;
  RowSplit split_;
  Range rows_;
  Range columns_;
  DeviceDense x_;
  DeviceDense y_;
  Output output_;
  HaloProduct product_;
  Analysis analysis_;
  Fingerprint fingerprint_;
};

}  // namespace

Numbers product_work(const SparseSetting& setting, std::int64_t rows, std::int64_t cols,
                     std::int64_t nnz) {
  const SparseCall call{.options = setting.request.options,
                        .a = {Format::csr, rows, cols, nnz},
                        .x = {cols, 1},
                        .y = {rows, 1}};
  return sparse_work(find_routine("csrmv"), {as_counted(call, setting.kernel)});
}

std::int64_t room_in_entries(const MemoryBudget& budget, const SparseRequest& request) {
  const std::int64_t on_device = size_of(request.options.type) + column_size(request.options.index);
  const std::int64_t on_host =
      request.routine->format == Format::bsr && request.routine->method.writes == Writes::y ? 48
                                                                                            : 160;
  return std::min(budget.device.share() / on_device,
                  budget.host.share() / (on_host + (budget.device_draws_on_host ? on_device : 0)));
}

std::unique_ptr<Workload> make_sparse_workload(Device& device, const SparseSetting& setting) {
  if (setting.scope == Scope::local) return std::make_unique<LocalSparse>(device, setting);
  return std::make_unique<ClusterSparse>(device, setting);
}

}  // namespace clusterbench
