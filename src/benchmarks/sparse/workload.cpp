#include "benchmarks/sparse/workload.hpp"

#include "benchmarks/sparse/fingerprint.hpp"
#include "benchmarks/sparse/generated.hpp"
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

std::optional<double> seconds_at_peak(const Numbers& work, const Device& device) {
  return seconds_at(static_cast<std::int64_t>(work.at("bytes_per_s")),
                    device.facts().memory_bytes_per_s);
}

std::optional<SparseProblem> problem_of(const SparseSetting& setting, const Device& device) {
  if (setting.is_made_on_device()) return std::nullopt;
  const MemoryBudget budget =
      memory_budget(device, setting.job.ranks_on_device, setting.job.most_on_a_node);
  return make_problem(setting.request, host_rows(setting, {0, setting.source->rows}),
                      room_in_entries(budget, setting.request));
}

SparseRun generated_run(Device& device, const SparseSetting& setting) {
  const MatrixSource& source = *setting.source;
  const SparseRequest& request = setting.request;
  return {device,
          setting.kernel,
          request,
          generated_matrix(device, request.options, source, Box::line(0, source.rows)),
          generated_vector(device, request, Role::x, Box::line(0, source.cols)),
          generated_vector(device, request, Role::y, Box::line(0, source.rows))};
}

class LocalSparse final : public Workload {
 public:
  LocalSparse(Device& device, const SparseSetting& setting)
      : device_(device),
        setting_(setting),
        problem_(problem_of(setting, device)),
        run_(problem_ ? SparseRun(device, setting.kernel, *problem_)
                      : generated_run(device, setting)) {
    const Numbers work = sparse_work(setting.routine(), {as_counted(run_.call(), setting.kernel),
                                                         problem_ ? problem_->products : 0});
    profile_ = {.work = work,
                .least_seconds = seconds_at_peak(work, device),
                .operations = setting.request.repeats,
                .hides_queueing = true,
                .setup_seconds = {{"analysis", run_.analysis().seconds}},
                .counters = run_.analysis().counters()};
  }

  void reset() override { run_.reset(); }
  void run() override {
    for (int i = 0; i < setting_.request.repeats; ++i) run_.run();
  }

  [[nodiscard]] Span<std::byte> output() const override {
    if (!setting_.is_plain_csrmv() || setting_.kernel == SparseKernel::vendor) return {};
    const SparseCall& call = run_.call();
    return {static_cast<std::byte*>(call.y.data), call.y.size() * size_of(call.options.type)};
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
                                           Box::line(0, call.y.rows), call.y);
    if (call.operation != Operation::multiply_vector) return verification_of(verdict, {});
    return verification_of(verdict,
                           Fingerprint::by_kernel(device_, setting_.kernel, call).fields());
  }

 private:
  Device& device_;
  SparseSetting setting_;
  std::optional<SparseProblem> problem_;  ///< empty if the device makes the operands
  SparseRun run_;
};

}  // namespace

Matrix host_rows(const SparseSetting& setting, Range rows) {
  const ScalarType type = setting.request.options.type;
  Matrix matrix = setting.source->make(rows, is_complex(type));
  round_to(type, matrix);
  return matrix;
}

Verification verification_of(const SparseVerdict& verdict, Fields evidence) {
  evidence.emplace_back("error_over_bound", verdict.error_over_bound);
  return {verdict.fault, std::move(evidence)};
}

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

std::unique_ptr<Workload> make_local_sparse(Device& device, const SparseSetting& setting) {
  return std::make_unique<LocalSparse>(device, setting);
}

}  // namespace clusterbench
