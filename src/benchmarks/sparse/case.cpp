// From a setting of `sparse` to its case: its name, what stands in its way, and its memory.
#include "benchmarks/sparse/case.hpp"

#include "benchmarks/planning.hpp"
#include "benchmarks/sparse/matrix_split.hpp"
#include "benchmarks/sparse/options.hpp"
#include "kernels/sparse/tiles/layout.hpp"

namespace clusterbench {
namespace {

/// The part of the matrix that this rank holds.
struct Share {
  explicit Share(const SparseSetting& setting) {
    const MatrixSource& source = *setting.source;
    const JobFacts job = setting.job.in(setting.scope);
    const MatrixSplit split(source, job.rank_map());
    box = split.rows_of(job.rank);
    rows = box.size();
    cols = split.columns_of(job.rank).size();
    nnz = source.entries_in(box);
    const Box generated = setting.is_made_on_device() ? split.inner_rows(job.rank) : Box{};
    host_rows = rows - generated.size();
    host_nnz = nnz - source.entries_in(generated);
    halo = std::min(host_nnz, source.cols - cols);
    most_nnz = split.most_entries();
    longest_side = split.longest_side();
  }

  Box box;
  std::int64_t rows, cols, nnz;
  std::int64_t host_rows, host_nnz;     ///< which the device does not make itself
  std::int64_t halo;                    ///< at most
  std::int64_t most_nnz, longest_side;  ///< of any rank
};

std::string entries_skip_reason(const SparseSetting& setting, const Share& share) {
  if (share.longest_side > max_dimension) {
    return fmt::format("{} rows or columns on a rank are too many: the limit is {}",
                       share.longest_side, max_dimension);
  }
  if (share.most_nnz <= max_dimension) return "";
  if (setting.kernel == SparseKernel::cpu) return "the cpu kernel takes under 2^31 entries a rank";
  if (setting.request.options.index != IndexType::narrow) return "";
  return fmt::format("{} entries on a rank need 64-bit offsets (--indextype d)", share.most_nnz);
}

Fields params_of(const SparseSetting& setting) {
  const Routine& routine = setting.routine();
  const SparseOptions& options = setting.request.options;
  const MatrixSource& source = *setting.source;
  Fields params{{"kernel", name_of(setting.kernel)},
                {"type", name_of(options.type)},
                {"function", std::string(routine.name)},
                {"matrix", source.name},
                {"rows", source.rows},
                {"cols", source.cols},
                {"nnz", source.nnz()}};
  if (!routine.width_option.empty()) params.emplace_back("width", setting.request.width);
  // Only what sets a case apart from the usual one, which keeps the table narrow.
  for (const RequestOption& option : request_options()) {
    if (!option.applies(routine)) continue;
    Value value = option.get(setting.request);
    if (option.is_always_named || value != option.get({}))
      params.emplace_back(option.list.name, std::move(value));
  }
  return params;
}

/// The work is counted as hipsparse-bench counts it, not as the device does it.
Description describe_sparse(const SparseSetting& setting) {
  using enum ParameterRole;
  return {
      .parameters = {kernel_parameter(),
                     {"rows", size, "rows"},
                     {"cols", size, "columns"},
                     {"nnz", derived}},
      .metrics = {{.name = "bytes_per_s", .unit = "B/s", .bound = Bound::memory, .nominal = true},
                  {.name = "flop_per_s",
                   .unit = "FLOP/s",
                   .label = "flop",
                   .nominal = true,
                   .scales = true}},
      .on_host = setting.kernel == SparseKernel::cpu,
      .waiting_phase = phase_in_cluster(setting.scope, "wait")};
}

struct Footprint {
  std::int64_t device = 0;
  std::int64_t host = 0;
};

/// The result of csrgemm, the blocks of a matrix and a library's workspace show only later, and are
/// checked then. Sums are doubles, which no size overflows.
Footprint footprint_of(const SparseSetting& setting, const Share& share) {
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  const Routine& routine = setting.routine();
  const SparseOptions& options = setting.request.options;
  const double value = real(size_of(options.type));
  const double nnz = real(share.nnz);
  const double lines = real(routine.format == Format::coo ? share.nnz : share.rows);
  const double matrix =
      lines * real(offset_size(options.index)) + nnz * (real(column_size(options.index)) + value);
  const double host_matrix =
      real(matrix_bytes(share.host_rows, 0, false)) +
      real(share.host_nnz) * real(matrix_bytes(-1, 1, is_complex(options.type)));
  const MatrixCopies copies = routine.method.copies;
  const double dense = routine.has(trait::dense) ? real(share.rows) * real(share.cols)
                                                 : real(share.rows + share.cols) *
                                                       real(setting.request.width * copies.dense);
  const double analysis =
      setting.kernel == SparseKernel::tuned ? real(tiles::layout_bytes(share.rows, share.nnz)) : 0;
  const double on_device = matrix * copies.device + analysis +
                           value * dense * (routine.has(trait::dense) ? 1 : 2) +
                           real(share.halo) * (2 * value + 4) +
                           real(std::min(share.host_rows, share.halo)) * (value + 12);
  // The host holds the problem, and for the check the answer, the reference and its magnitudes.
  const bool is_plain = setting.is_plain_csrmv();
  double on_host = host_matrix * (is_plain && setting.scope == Scope::local ? 1 : copies.host) +
                   dense * (setting.is_made_on_device() ? 0
                            : is_plain                  ? 56
                                                        : 80);
  // A file's rows are fetched, and each entry that needs the halo is sorted by its owner.
  if (!setting.source->formula()) on_host += host_matrix;
  if (share.halo > 0) on_host += 16 * real(share.host_nnz);
  if (setting.kernel == SparseKernel::cpu) on_host += on_device + matrix * copies.device;
  const auto bytes = [](double count) { return static_cast<std::int64_t>(std::min(count, 9e18)); };
  return {bytes(on_device), bytes(on_host)};
}

}  // namespace

std::string kernel_skip_reason(const SparseSetting& setting) {
  const std::string name = name_of(setting.kernel);
  const bool is_ours =
      setting.kernel == SparseKernel::naive || setting.kernel == SparseKernel::tuned;
  if (is_ours && !setting.is_plain_csrmv()) {
    return "the " + name + " kernel has only csrmv, without a transpose";
  }
  return backend_skip_reason(name, setting.job);
}

std::string scope_skip_reason(const SparseSetting& setting) {
  if (setting.scope == Scope::local) return "";
  if (setting.is_plain_csrmv())
    return setting.request.repeats == 1 ? "" : "the cluster scope has no --iters_inner";
  return "the cluster scope has only csrmv, without a transpose";
}

Case make_sparse_case(const SparseSetting& setting) {
  const Share share(setting);
  const Footprint footprint = footprint_of(setting, share);
  const MatrixSource& source = *setting.source;
  const auto make = setting.scope == Scope::local ? make_local_sparse : make_cluster_sparse;
  Case made{.benchmark = "sparse",
            .scope = setting.scope,
            .params = params_of(setting),
            .description = describe_sparse(setting),
            .host_bytes = footprint.host,
            .bytes_needed = [footprint](Device&) { return footprint.device; },
            .make = [setting, make](Device& device) { return make(device, setting); }};
  for (const std::string& skip_reason :
       {scope_skip_reason(setting), kernel_skip_reason(setting),
        routine_skip_reason(setting.request, source.rows, source.cols),
        entries_skip_reason(setting, share)}) {
    if (made.unavailable.empty()) made.unavailable = skip_reason;
  }
  if (setting.scope == Scope::cluster) {
    made.work = product_work(setting, source.rows, source.cols, source.nnz());
    made.script = product_script(setting);
  }
  if (!source.formula()) {
    made.fetch_input = [file = setting.source, rows = range_in(share.box)](const Group& group) {
      file->fetch(group, rows);
    };
  }
  if (setting.routine().has(trait::triangle)) made.rate_basis = "the triangle only";
  return made;
}

}  // namespace clusterbench
