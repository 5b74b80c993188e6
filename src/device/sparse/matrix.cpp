#include "device/sparse/matrix.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <numeric>
#include <utility>

#include "base/checked.hpp"

namespace clusterbench {

namespace {

/// The rows that `make(range)` gives for the parts of [0, `count`), made side by side.
Matrix in_strips(std::int64_t count, const std::function<Matrix(Range)>& make) {
  constexpr std::int64_t row_weight = 8;
  std::map<std::int64_t, Matrix> strips;
  std::mutex mutex;
  on_own_cores(
      count,
      [&](Range range) {
        Matrix strip = make(range);
        const std::scoped_lock lock(mutex);
        strips[range.begin] = std::move(strip);
      },
      row_weight);
  if (strips.size() == 1) return std::move(strips.begin()->second);
  Matrix whole{.cols = strips[0].cols, .is_complex = strips[0].is_complex};
  const auto join = [&](auto member) {
    std::vector<std::pair<const Matrix*, std::int64_t>> starts;
    starts.reserve(strips.size());
    std::int64_t total = 0;
    for (const auto& [first, strip] : strips)
      starts.emplace_back(&strip, std::exchange(total, total + (strip.*member).count()));
    (whole.*member).set_count(total);
    for_each_index(
        std::ssize(starts),
        [&](std::int64_t i) {
          const auto [strip, start] = at(starts, i);
          std::ranges::copy(strip->*member, (whole.*member).begin() + start);
        },
        total);
  };
  join(&Matrix::columns);
  join(&Matrix::real);
  join(&Matrix::imag);
  for (const auto& [first, strip] : strips) {
    const std::int64_t before = whole.offsets.back();
    for (std::int64_t i = 1; i <= strip.rows(); ++i)
      whole.offsets.push_back(before + strip.offsets[i]);
  }
  return whole;
}

}  // namespace

void Matrix::set_nnz(std::int64_t count) {
  columns.set_count(count);
  real.set_count(count);
  if (is_complex) imag.set_count(count);
}

void Matrix::make_room(std::int64_t count) {
  columns.make_room(count);
  real.make_room(count);
  if (is_complex) imag.make_room(count);
}

void sort_and_sum(Matrix& matrix) {
  std::vector<std::pair<std::int32_t, Complex>> entries;
  std::int64_t kept = 0;
  for (std::int64_t i = 0, begin = 0; i < matrix.rows(); ++i) {
    entries.clear();
    for (; begin < matrix.offsets[i + 1]; ++begin) {
      entries.emplace_back(matrix.columns[begin], matrix.value(begin));
    }
    const auto by_column = [](const auto& a, const auto& b) { return a.first < b.first; };
    if (!std::is_sorted(entries.begin(), entries.end(), by_column)) {
      std::stable_sort(entries.begin(), entries.end(), by_column);
    }
    for (const auto& [column, value] : entries) {
      if (kept > matrix.offsets[i] && matrix.columns[kept - 1] == column) {
        matrix.set(kept - 1, column, matrix.value(kept - 1) + value);
      } else {
        matrix.set(kept++, column, value);
      }
    }
    matrix.offsets[i + 1] = kept;
  }
  matrix.set_nnz(kept);
}

Matrix transposed(const Matrix& matrix, Transpose how) {
  if (how == Transpose::none) return matrix;
  Matrix result{.cols = matrix.rows(),
                .is_complex = matrix.is_complex,
                .offsets = Array<std::int64_t>(matrix.cols + 1)};
  result.set_nnz(matrix.nnz());
  for (const std::int32_t column : matrix.columns) ++result.offsets[column + 1];
  // Each row's end starts at its beginning, and moves up as the row fills.
  std::exclusive_scan(result.offsets.begin(), result.offsets.end(), result.offsets.begin(),
                      std::int64_t{0});
  matrix.for_each([&](std::int64_t row, std::int64_t column, Complex value) {
    result.set(result.offsets[column + 1]++, row, how == Transpose::plain ? value : conj(value));
  });
  return result;
}

Dense transposed(const Dense& dense, Transpose how) {
  if (how == Transpose::none) return dense;
  Dense result(dense.cols, dense.rows);
  for_each_index(
      dense.rows,
      [&](std::int64_t i) {
        for (std::int64_t j = 0; j < dense.cols; ++j)
          result(j, i) = how == Transpose::plain ? dense(i, j) : conj(dense(i, j));
      },
      dense.cols);
  return result;
}

Matrix triangle_of(const Matrix& matrix, Triangle triangle) {
  return in_strips(matrix.rows(), [&](Range rows) {
    return matrix.select(rows, [=](std::int64_t row, std::int64_t column, Complex) {
      return triangle == Triangle::lower ? column <= row : column >= row;
    });
  });
}

Matrix with_unit_diagonal(const Matrix& matrix) {
  const Range rows{0, matrix.rows()};
  return plus_diagonal(matrix.select(rows, [](std::int64_t row, std::int64_t column,
                                              Complex) { return row != column; }),
                       rows, 1);
}

Matrix plus_diagonal(const Matrix& matrix, Range rows, Complex value) {
  return in_strips(matrix.rows(), [&](Range own) {
    Matrix result{.cols = matrix.cols, .is_complex = matrix.is_complex};
    result.make_room(matrix.offsets[own.end] - matrix.offsets[own.begin] + own.size());
    for (std::int64_t i = own.begin; i < own.end; ++i) {
      for (auto k = matrix.offsets[i]; k < matrix.offsets[i + 1]; ++k)
        result.append(matrix.columns[k], matrix.value(k));
      if (i >= rows.begin && i < rows.end) result.append(i, value);
      result.end_row();
    }
    sort_and_sum(result);
    return result;
  });
}

double largest_value(const Matrix& matrix) {
  const auto largest_in = [](const Array<double>& part) {
    return largest_of(part.count(), [&](std::int64_t k) { return std::abs(part[k]); });
  };
  return std::max(largest_in(matrix.real), largest_in(matrix.imag));
}

Array<std::int64_t> row_indices(const Matrix& matrix) {
  Array<std::int64_t> rows(matrix.nnz());
  for_each_index(matrix.rows(), [&](std::int64_t i) {
    std::fill_n(rows.begin() + matrix.offsets[i], matrix.row(i).size(), i);
  });
  return rows;
}

std::int64_t longest_row(const Matrix& matrix) {
  std::int64_t longest = 0;
  for (std::int64_t i = 1; i < matrix.rows(); ++i) {
    if (matrix.row(i).size() > matrix.row(longest).size()) longest = i;
  }
  return longest;
}

Matrix block_pattern(const Matrix& matrix, BlockShape block) {
  return in_strips((matrix.rows() + block.rows - 1) / block.rows, [&](Range own) {
    Matrix pattern{.cols = (matrix.cols + block.cols - 1) / block.cols};
    Array<std::int32_t>& columns = pattern.columns;
    for (std::int64_t first = own.begin * block.rows; first < own.end * block.rows;
         first += block.rows) {
      const std::int64_t end = matrix.offsets[std::min(first + block.rows, matrix.rows())];
      for (auto k = matrix.offsets[first]; k < end; ++k)
        columns.push_back(matrix.columns[k] / block.cols);
      const auto row = columns.begin() + pattern.offsets.back();
      std::sort(row, columns.end());
      columns.erase(std::unique(row, columns.end()), columns.end());
      pattern.end_row();
    }
    return pattern;
  });
}

Matrix with_whole_blocks(const Matrix& matrix, BlockShape block) {
  const Matrix pattern = block_pattern(matrix, block);
  return in_strips(matrix.rows(), [&](Range own) {
    Matrix whole{.cols = matrix.cols, .is_complex = matrix.is_complex};
    for (std::int64_t i = own.begin, entry = matrix.offsets[i]; i < own.end; ++i) {
      const Range blocks = pattern.row(i / block.rows);
      for (std::int64_t place = blocks.begin * block.cols; place < blocks.end * block.cols;
           ++place) {
        const std::int64_t column =
            std::int64_t{pattern.columns[place / block.cols]} * block.cols + place % block.cols;
        const bool is_given = entry < matrix.offsets[i + 1] && matrix.columns[entry] == column;
        whole.append(column, is_given ? matrix.value(entry++) : 0);
      }
      whole.end_row();
    }
    return whole;
  });
}

std::int64_t count_products(const Matrix& a, const Matrix& b) {
  std::int64_t count = 0;
  for (const std::int32_t column : a.columns) count += b.row(column).size();
  return count;
}

std::int64_t count_product_entries(const Matrix& a, const Matrix& b) {
  Array<std::int64_t> last_seen_in(b.cols, -1);
  std::int64_t count = 0;
  a.for_each([&](std::int64_t row, std::int64_t inner, Complex) {
    for (auto k = b.offsets[inner]; k < b.offsets[inner + 1]; ++k) {
      if (std::exchange(last_seen_in[b.columns[k]], row) != row) ++count;
    }
  });
  return count;
}

std::int64_t count_sum_entries(const Matrix& a, const Matrix& b) {
  std::atomic count = b.nnz();
  const auto columns = b.columns.begin();
  on_own_cores(a.rows(), [&](Range rows) {
    std::int64_t own = 0;
    a.for_each(rows, [&](std::int64_t row, std::int64_t column, Complex) {
      if (!std::binary_search(columns + b.offsets[row], columns + b.offsets[row + 1], column))
        ++own;
    });
    count += own;
  });
  return count;
}

}  // namespace clusterbench
