#include "benchmarks/sparse/layout.hpp"

#include <algorithm>

#include "benchmarks/sparse/routines/routines.hpp"

namespace clusterbench {
namespace {

Array<std::int64_t> places_in(const Matrix& pattern, const Matrix& matrix, BlockShape block,
                              StorageOrder order) {
  Array<std::int64_t> places(matrix.nnz());
  const auto columns = pattern.columns.begin();
  matrix.for_each_at_once([&](std::int64_t row, std::int64_t entry) {
    const std::int32_t column = matrix.columns[entry];
    const Range range = pattern.row(row / block.rows);
    const auto index =
        std::lower_bound(columns + range.begin, columns + range.end, column / block.cols) - columns;
    const DenseView inside{block.rows, block.cols, nullptr, order};
    places[entry] = index * block.size() + inside.place(row % block.rows, column % block.cols);
  });
  return places;
}

Matrix blocks_of(const Matrix& matrix, BlockShape block, StorageOrder order) {
  Matrix blocks = block_pattern(matrix, block);
  blocks.is_complex = matrix.is_complex;
  blocks.real.set_count(blocks.nnz() * block.size());
  if (blocks.is_complex) blocks.imag.set_count(blocks.real.count());
  const Array<std::int64_t> places = places_in(blocks, matrix, block, order);
  for_each_index(matrix.nnz(), [&](std::int64_t k) {
    blocks.real[places[k]] = matrix.real[k];
    if (blocks.is_complex) blocks.imag[places[k]] = matrix.imag[k];
  });
  return blocks;
}

}  // namespace

SparseCall layout_of(const SparseRequest& request) {
  const Routine& routine = *request.routine;
  const int base = request.options.base;
  SparseCall call{routine.operation, request.options};
  call.a = {.format = routine.format, .base = base};
  call.b = {.base = request.base_b.value_or(base)};
  call.c = {.format = routine.result_format,
            .base = (routine.has(trait::base_c) ? request.base_c : request.base_b).value_or(base)};
  const bool has_any_shape = routine.operation == Operation::convert_blocks;
  const BlockShape first = has_any_shape ? BlockShape{request.block_rows_a, request.block_cols_a}
                                         : BlockShape{request.block, request.block};
  if (call.a.has_blocks()) call.a.block = first;
  if (call.c.has_blocks()) call.c.block = first;
  if (routine.changes_blocks()) call.c.block = {request.block_rows_b, request.block_cols_b};
  call.x.order = routine.has(trait::order_a) ? request.order_a : request.order_b;
  call.w.order = request.order_b;
  call.y.order = routine.has(trait::order_a) ? request.order_a : request.order_c;
  // bsrsm2 transposes the solution together with the right sides.
  if (call.a.has_blocks() && routine.operation == Operation::solve_dense &&
      request.options.transpose_b != Transpose::none)
    call.y.order = StorageOrder::by_rows;
  return call;
}

Array<std::int64_t> value_places(const Matrix& matrix, const SparseView& layout,
                                 StorageOrder within_blocks) {
  if (layout.has_blocks())
    return places_in(block_pattern(matrix, layout.block), matrix, layout.block, within_blocks);
  return Array<std::int64_t>::of(matrix.nnz(), std::identity());
}

Matrix stored_as(const Matrix& matrix, const SparseView& layout, StorageOrder within_blocks) {
  const BlockShape block = layout.block;
  switch (layout.format) {
    case Format::csr:
    case Format::coo:
    case Format::hyb: break;
    case Format::csc: return transposed(matrix);
    case Format::bsr: return blocks_of(matrix, block, within_blocks);
    case Format::bsc:
      return blocks_of(transposed(matrix), {block.cols, block.rows},
                       within_blocks == StorageOrder::by_rows ? StorageOrder::by_columns
                                                              : StorageOrder::by_rows);
  }
  return matrix;
}

Array<std::int64_t> major_indices(const Matrix& stored, const SparseView& layout) {
  return layout.format == Format::coo ? row_indices(stored) : stored.offsets;
}

}  // namespace clusterbench
