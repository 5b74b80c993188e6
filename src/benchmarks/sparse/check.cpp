#include "benchmarks/sparse/check.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "benchmarks/sparse/range.hpp"

namespace clusterbench {
namespace {

template <typename Index>
std::string compare_indices(std::string_view noun, const Array<std::int64_t>& got,
                            const Array<Index>& wanted) {
  if (got.count() != wanted.count()) {
    return fmt::format("the result has {} {} indices, not {}", got.count(), noun, wanted.count());
  }
  for (std::int64_t i = 0; i < got.count(); ++i) {
    if (got[i] != wanted[i]) {
      return fmt::format("{} index {} is {}, not {}", noun, i, got[i], wanted[i]);
    }
  }
  return "";
}

}  // namespace

Array<Complex> values_of(const Matrix& matrix) {
  return Array<Complex>::of(matrix.real.count(), [&](std::int64_t k) { return matrix.value(k); });
}

Reference exactly(Array<Complex> values) {
  const std::int64_t count = values.count();
  return {std::move(values), Array<double>(count), 0};
}

Reference combined(Reference sums, const SparseOptions& options, const Array<Complex>& before) {
  const auto check_magnitudes = [&] {
    const double largest = largest_of(sums.magnitudes.count(), [&](std::int64_t i) {
      return std::isnan(sums.magnitudes[i]) ? HUGE_VAL : sums.magnitudes[i];
    });
    check_magnitude(options.type, largest, "result");
  };
  check_magnitudes();
  for_each_index(sums.values.count(), [&](std::int64_t i) {
    const Complex kept = options.scales_output() ? options.beta * before[i] : 0;
    sums.values[i] = options.alpha * sums.values[i] + kept;
    sums.magnitudes[i] = modulus(options.alpha) * sums.magnitudes[i] + modulus(kept);
  });
  check_magnitudes();
  sums.most_terms = std::max<std::int64_t>(sums.most_terms, 1);
  return sums;
}

Dense y_of(const SparseProblem& problem, const SparseAnswer& answer) {
  Dense y(problem.y.rows, problem.y.cols);
  y.values = answer.values;
  return y;
}

std::string pattern_fault(const SparseAnswer& answer, const Array<std::int64_t>& major,
                          const Array<std::int32_t>& minor) {
  const std::string fault = compare_indices("outer", answer.major, major);
  return fault.empty() ? compare_indices("inner", answer.minor, minor) : fault;
}

SparseVerdict compare(const SparseProblem& problem, const Array<Complex>& got,
                      const Reference& wanted, std::string_view noun) {
  if (got.count() != wanted.values.count()) {
    return {fmt::format("the result has {} values, not {}", got.count(), wanted.values.count())};
  }
  const double gain = problem.underflow_gain * std::max(1.0, std::abs(problem.options.alpha));
  const auto bound_of = [&](std::int64_t i) {
    return rounding_bound(problem.options.type, wanted.most_terms, wanted.magnitudes[i], gain);
  };
  const auto ratio_of = [&](std::int64_t i) {
    const double error = modulus(got[i] - wanted.values[i]);
    return error == 0 ? 0 : error / bound_of(i);
  };
  std::atomic is_wrong = false;
  SparseVerdict verdict{.error_over_bound = largest_of(got.count(), [&](std::int64_t i) {
                          const double ratio = ratio_of(i);
                          if (!(ratio <= 1)) is_wrong = true;
                          return std::isfinite(ratio) ? ratio : 0;
                        })};
  if (!is_wrong) return verdict;
  std::int64_t first = 0;
  while (ratio_of(first) <= 1) ++first;
  verdict.fault = fmt::format("element {} of the {} is off by {:.3g}, with {:.3g} allowed",
                              problem.first_element + first, noun,
                              modulus(got[first] - wanted.values[first]), bound_of(first));
  return verdict;
}

SparseVerdict compare(const SparseProblem& problem, const SparseAnswer& answer,
                      const Matrix& pattern, const Reference& wanted) {
  const std::string fault = pattern_fault(answer, pattern.offsets, pattern.columns);
  return fault.empty() ? compare(problem, answer.values, wanted) : SparseVerdict{fault};
}

}  // namespace clusterbench
