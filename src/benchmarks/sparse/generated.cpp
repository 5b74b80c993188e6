#include "benchmarks/sparse/generated.hpp"

#include "base/units.hpp"
#include "benchmarks/sparse/range.hpp"

namespace clusterbench {
namespace {

/// Rows of a formula whose table is in the device's memory.
class RowsOnDevice {
 public:
  RowsOnDevice(Device& device, const MatrixSource& source, Range range) {
    const Formula formula = source.formula().value();
    table_ = Buffer<std::int64_t>(device, std::ssize(formula.block_entries));
    device.queue().copy(table_.data(), formula.block_entries.data(), table_.span().bytes());
    rows_ = {formula.matrix, range.begin, source.offset(range.begin), range.size(),
             source.entries_in(range)};
    rows_.matrix.block_entries = table_.data();
  }

  [[nodiscard]] const GeneratedRows& rows() const { return rows_; }

 private:
  Buffer<std::int64_t> table_;
  GeneratedRows rows_;
};

/// Of a row's terms: the diagonal is under 3, the other entries add up to less than 0.7 in each of
/// their two parts, and both parts of an element of x are at most 1.
constexpr double largest_row_magnitude = (3 + 2 * 0.7) * 2;

}  // namespace

DeviceMatrix with_generated_rows(Device& device, const SparseOptions& options, const Matrix& others,
                                 const MatrixSource& source, const Insertion& insertion) {
  const auto& [rows, before_row, first_column] = insertion;
  const std::int64_t nnz = source.entries_in(rows);
  const std::int64_t start = others.offsets[before_row];
  DeviceMatrix matrix(device, options,
                      {.rows = others.rows() + rows.size(),
                       .cols = others.cols,
                       .nnz = others.nnz() + nnz,
                       .base = options.base});
  matrix.upload_rows(device.queue(), options, others, {0, before_row}, 0, 0);
  matrix.upload_rows(device.queue(), options, others, {before_row, others.rows()},
                     before_row + rows.size(), start + nnz);
  if (rows.size() == 0) return matrix;

  const RowsOnDevice inserted(device, source, rows);
  const std::int64_t offset_bytes = offset_size(options.index);
  const MakeRowEnds ends{
      inserted.rows(),
      {matrix.major().data + (before_row + 1) * offset_bytes, offset_bytes == 8, options.base},
      start};
  device.elements().generate(ends);
  device.elements().generate(
      MakeEntries{ends,
                  {matrix.minor().data, column_size(options.index) == 8, options.base},
                  {options.type, matrix.values().data},
                  first_column});
  return matrix;
}

DeviceDense generated_vector(Device& device, const SparseRequest& request, Role role, Range range) {
  const ScalarType type = request.options.type;
  DeviceDense vector(device, type, range.size());
  device.elements().generate(MakeVector{
      {type, vector.view().data}, range.size(), range.begin, random_vector(request, role)});
  return vector;
}

SparseVerdict check_generated_product(Device& device, const SparseRequest& request,
                                      const MatrixSource& source, Range rows, const DenseView& y) {
  const SparseOptions& options = request.options;
  check_magnitude(options.type,
                  std::abs(options.alpha) * largest_row_magnitude + 2 * std::abs(options.beta),
                  "result");
  const RowsOnDevice checked(device, source, rows);
  SumPieces sums{checked.rows(), random_vector(request, Role::x)};
  const Buffer<ReferenceSum> pieces(device, sums.size());
  sums.pieces = pieces.data();
  device.elements().generate(sums);
  const Tally tally =
      tally_of(device, CheckProduct{sums, random_vector(request, Role::y).key, y.data,
                                    for_kernels(options.alpha), for_kernels(options.beta)});
  if (tally.faults == 0) return {"", tally.worst_error};
  return {fmt::format("{} of the result off by more than rounding allows, or never written; the "
                      "last is element {}",
                      format_count(static_cast<std::size_t>(tally.faults), "element"),
                      rows.begin + tally.last_fault),
          tally.worst_error};
}

}  // namespace clusterbench
