#include "benchmarks/sparse/reference.hpp"

#include <algorithm>
#include <numeric>

namespace clusterbench {
namespace {

struct Total {
  Complex value;
  double magnitude = 0;

  void add(Complex factor, Complex other) {
    const auto size = [](Complex part) { return std::abs(part.real()) + std::abs(part.imag()); };
    value += factor * other;
    magnitude += size(factor) * size(other);
  }

  void put(Reference& sums, std::int64_t index) const {
    sums.values[index] = value;
    sums.magnitudes[index] = magnitude;
  }
};

Reference zeros(std::int64_t count, std::int64_t most_terms) {
  return {Array<Complex>(count), Array<double>(count), most_terms};
}

std::int64_t longest_length(const Matrix& matrix) {
  return matrix.rows() > 0 ? matrix.row(longest_row(matrix)).size() : 0;
}

/// `terms_of(row, add)` calls `add(column, factor, other)` for each term of a row of the result.
template <typename TermsOf>
SparseReference collect(std::int64_t rows, std::int64_t cols, std::int64_t most_terms,
                        const TermsOf& terms_of) {
  constexpr std::int64_t row_weight = 32;
  const auto for_each_row = [&](const auto& action) {
    on_own_cores(
        rows,
        [&](Range own) {
          std::vector<std::int32_t> columns;
          for (std::int64_t row = own.begin; row < own.end; ++row) {
            columns.clear();
            terms_of(row,
                     [&](std::int32_t column, Complex, Complex) { columns.push_back(column); });
            std::ranges::sort(columns);
            columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
            action(row, columns);
          }
        },
        row_weight);
  };
  Matrix pattern{.cols = cols, .offsets = Array<std::int64_t>(rows + 1)};
  for_each_row([&](std::int64_t row, const auto& columns) {
    pattern.offsets[row + 1] = std::ssize(columns);
  });
  std::partial_sum(pattern.offsets.begin(), pattern.offsets.end(), pattern.offsets.begin());
  pattern.columns.set_count(pattern.offsets.back());
  Reference sums = zeros(pattern.nnz(), most_terms);
  for_each_row([&](std::int64_t row, const auto& columns) {
    std::ranges::copy(columns, pattern.columns.begin() + pattern.offsets[row]);
    terms_of(row, [&](std::int32_t column, Complex factor, Complex other) {
      const std::int64_t entry =
          pattern.offsets[row] + (std::ranges::lower_bound(columns, column) - columns.begin());
      Total sum{sums.values[entry], sums.magnitudes[entry]};
      sum.add(factor, other);
      sum.put(sums, entry);
    });
  });
  return {std::move(pattern), std::move(sums)};
}

}  // namespace

Reference reference_product(const Matrix& a, const Dense& x) {
  Reference sums = zeros(a.rows() * x.cols, longest_length(a));
  on_own_cores(
      sums.values.count(),
      [&](Range own) {
        if (own.size() == 0) return;
        std::int64_t row = own.begin % a.rows();
        std::int64_t col = own.begin / a.rows();
        for (std::int64_t i = own.begin; i < own.end; ++i) {
          Total sum;
          for (auto k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
            sum.add(a.value(k), x(a.columns[k], col));
          sum.put(sums, i);
          if (++row < a.rows()) continue;
          row = 0;
          ++col;
        }
      },
      a.row_weight());
  return sums;
}

Reference reference_samples(const Matrix& pattern, const Dense& x, const Dense& w) {
  const Dense rows = transposed(x, Transpose::plain);
  Reference sums = zeros(pattern.nnz(), w.rows);
  pattern.for_each_at_once([&](std::int64_t row, std::int64_t entry) {
    Total sum;
    for (std::int64_t k = 0; k < w.rows; ++k) sum.add(rows(k, row), w(k, pattern.columns[entry]));
    sum.put(sums, entry);
  });
  return sums;
}

SparseReference reference_product(const Matrix& a, const Matrix& b) {
  return collect(a.rows(), b.cols, longest_length(a), [&](std::int64_t row, const auto& add) {
    a.for_each({row, row + 1}, [&](std::int64_t, std::int32_t inner, Complex factor) {
      b.for_each({inner, inner + 1}, [&](std::int64_t, std::int32_t column, Complex other) {
        add(column, factor, other);
      });
    });
  });
}

SparseReference reference_sum(Complex alpha, const Matrix& a, Complex beta, const Matrix& b) {
  return collect(a.rows(), a.cols, 2, [&](std::int64_t row, const auto& add) {
    a.for_each({row, row + 1}, [&](std::int64_t, std::int32_t column, Complex value) {
      add(column, alpha, value);
    });
    b.for_each({row, row + 1},
               [&](std::int64_t, std::int32_t column, Complex value) { add(column, beta, value); });
  });
}

}  // namespace clusterbench
