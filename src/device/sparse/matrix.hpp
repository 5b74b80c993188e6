// Matrices on the host, in double precision whatever the type of a case.
#pragma once

#include <complex>
#include <cstdint>
#include <limits>

#include "base/array.hpp"
#include "base/partition.hpp"

namespace clusterbench {

using Complex = std::complex<double>;

/// As std::abs, which is slow even for a real value.
inline double modulus(Complex value) {
  return value.imag() == 0 ? std::abs(value.real()) : std::abs(value);
}

/// The most rows or columns. Only the number of entries needs 64 bits.
inline constexpr std::int64_t max_dimension = std::numeric_limits<std::int32_t>::max() - 1;

enum class Transpose { none, plain, conjugate };
enum class Triangle { lower, upper };

struct BlockShape {
  int rows = 1;
  int cols = 1;

  [[nodiscard]] std::int64_t size() const { return std::int64_t{rows} * cols; }
};

/// Compressed sparse rows, counted from 0. A row's columns ascend, and none repeats.
struct Matrix {
  std::int64_t cols = 0;
  bool is_complex = false;
  Array<std::int64_t> offsets{0};
  Array<std::int32_t> columns;
  Array<double> real;
  Array<double> imag;  ///< empty unless `is_complex`

  [[nodiscard]] std::int64_t rows() const { return offsets.count() - 1; }
  [[nodiscard]] std::int64_t nnz() const { return columns.count(); }
  [[nodiscard]] Range row(std::int64_t index) const { return {offsets[index], offsets[index + 1]}; }
  [[nodiscard]] Complex value(std::int64_t entry) const {
    return {real[entry], is_complex ? imag[entry] : 0};
  }

  void set_nnz(std::int64_t count);
  void make_room(std::int64_t count);
  void set(std::int64_t entry, std::int64_t column, Complex value) {
    columns[entry] = static_cast<std::int32_t>(column);
    real[entry] = value.real();
    if (is_complex) imag[entry] = value.imag();
  }

  /// Adds an entry to the row that the next `end_row` closes.
  void append(std::int64_t column, Complex value) {
    columns.push_back(static_cast<std::int32_t>(column));
    real.push_back(value.real());
    if (is_complex) imag.push_back(value.imag());
  }
  void end_row() { offsets.push_back(nnz()); }

  /// Calls `visit(row, column, value)` for each entry of the rows in `range`, in order.
  template <typename Visit>
  void for_each(Range range, Visit visit) const {
    for (std::int64_t i = range.begin; i < range.end; ++i) {
      for (auto k = offsets[i]; k < offsets[i + 1]; ++k) visit(i, columns[k], value(k));
    }
  }
  template <typename Visit>
  void for_each(Visit visit) const {
    for_each({0, rows()}, visit);
  }

  /// The work of a mean row, for `on_own_cores`.
  [[nodiscard]] std::int64_t row_weight() const { return nnz() / (rows() + 1) + 1; }

  /// Calls `visit(row, entry)` for each entry. Different rows are visited at once.
  template <typename Visit>
  void for_each_at_once(const Visit& visit) const {
    for_each_index(
        rows(),
        [&](std::int64_t i) {
          for (auto k = offsets[i]; k < offsets[i + 1]; ++k) visit(i, k);
        },
        row_weight());
  }

  /// The entries of the rows in `range` for which `keep(row, column, value)` holds.
  template <typename Keep>
  [[nodiscard]] Matrix select(Range range, Keep keep) const {
    Matrix kept{.cols = cols, .is_complex = is_complex};
    kept.make_room(offsets[range.end] - offsets[range.begin]);
    for (std::int64_t i = range.begin; i < range.end; ++i) {
      for (auto k = offsets[i]; k < offsets[i + 1]; ++k) {
        if (keep(i, columns[k], value(k))) kept.append(columns[k], value(k));
      }
      kept.end_row();
    }
    return kept;
  }

  bool operator==(const Matrix&) const = default;
};

constexpr std::int64_t matrix_bytes(std::int64_t rows, std::int64_t nnz, bool is_complex) {
  return 8 * (rows + 1) + nnz * (is_complex ? 20 : 12);
}

/// Column after column.
struct Dense {
  Dense() = default;
  Dense(std::int64_t row_count, std::int64_t column_count)
      : rows(row_count), cols(column_count), values(rows * cols) {}

  Complex& operator()(std::int64_t row, std::int64_t col) { return values[col * rows + row]; }
  Complex operator()(std::int64_t row, std::int64_t col) const { return values[col * rows + row]; }

  std::int64_t rows = 0;
  std::int64_t cols = 0;
  Array<Complex> values;
};

/// Sorts the entries of each row, and sums those of one column.
void sort_and_sum(Matrix& matrix);

Matrix transposed(const Matrix& matrix, Transpose how = Transpose::plain);
Dense transposed(const Dense& dense, Transpose how);

/// With the diagonal.
Matrix triangle_of(const Matrix& matrix, Triangle triangle);

/// For both, `matrix` is square, and need not have a diagonal.
Matrix with_unit_diagonal(const Matrix& matrix);
Matrix plus_diagonal(const Matrix& matrix, Range rows, Complex value);

/// The largest real or imaginary part.
double largest_value(const Matrix& matrix);

/// The row of each entry.
Array<std::int64_t> row_indices(const Matrix& matrix);

/// The first of the longest rows.
std::int64_t longest_row(const Matrix& matrix);

/// The pattern of the blocks that hold an entry. It has no values.
Matrix block_pattern(const Matrix& matrix, BlockShape block);

/// With a zero in every empty place of those blocks. Its sides are multiples of the block's.
Matrix with_whole_blocks(const Matrix& matrix, BlockShape block);

/// The multiplications in `a` times `b`, and the entries of the result.
std::int64_t count_products(const Matrix& a, const Matrix& b);
std::int64_t count_product_entries(const Matrix& a, const Matrix& b);

std::int64_t count_sum_entries(const Matrix& a, const Matrix& b);

}  // namespace clusterbench
