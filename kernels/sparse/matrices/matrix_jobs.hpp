// Writes a generated matrix, or a block on its diagonal, into compressed rows.
#pragma once

#include "kernels/data/search.hpp"
#include "kernels/sparse/matrices/generated_matrix.hpp"
#include "kernels/sparse/untyped.hpp"

namespace clusterbench {

HOST_DEVICE inline std::int64_t row_of(std::int64_t entry, const Indices& offsets,
                                       std::int64_t rows) {
  return first_where<std::int64_t>(0, rows,
                                   [&](std::int64_t row) { return offsets[row + 1] > entry; });
}

/// Writes where each row starts, and where the last ends.
struct MakeOffsets {
  GeneratedMatrix pattern;
  Indices offsets;

  HOST_DEVICE std::int64_t size() const { return pattern.rows + 1; }
  HOST_DEVICE void operator()(std::int64_t row) const { offsets.set(row, pattern.offset(row)); }
};

/// Comes after MakeOffsets. Each index makes equally many entries, however long their rows are.
struct MakeColumns {
  static constexpr int run = 16;

  GeneratedMatrix pattern;
  Indices offsets;
  Indices columns;
  std::int64_t nnz = 0;

  HOST_DEVICE std::int64_t size() const { return ceil_div(nnz, run); }

  HOST_DEVICE void operator()(std::int64_t i) const {
    std::int64_t row = row_of(i * run, offsets, pattern.rows);
    for (std::int64_t k = i * run; k < min_of((i + 1) * run, nnz); ++k) {
      while (offsets[row + 1] <= k) ++row;
      columns.set(k, pattern.column(row, offsets[row + 1] - offsets[row], k - offsets[row]));
    }
  }
};

/// Comes after MakeColumns, whose rows and columns are those of `box` in the `whole` matrix.
struct MakeValues {
  static constexpr int run = MakeColumns::run;

  GeneratedMatrix whole;
  Box box;
  Indices offsets;
  Indices columns;
  Scalars values;
  std::int64_t nnz = 0;

  HOST_DEVICE std::int64_t size() const { return ceil_div(nnz, run); }

  HOST_DEVICE void operator()(std::int64_t i) const {
    std::int64_t row = row_of(i * run, offsets, box.size());
    const std::int64_t end = min_of((i + 1) * run, nnz);
    for (std::int64_t k = i * run; k < end; ++row) {
      const std::int64_t number = box[row];
      const std::int64_t length = whole.length(number);
      for (; k < min_of(end, offsets[row + 1]); ++k)
        values.set(k, whole.value(number, length, box[columns[k]], is_complex(values.type)));
    }
  }
};

}  // namespace clusterbench
