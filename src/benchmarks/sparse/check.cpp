#include "benchmarks/sparse/check.hpp"

#include <algorithm>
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
  Array<Complex> values(matrix.real.count());
  for (std::int64_t k = 0; k < values.count(); ++k) values[k] = matrix.value(k);
  return values;
}

Reference exactly(Array<Complex> values) {
  const std::int64_t count = values.count();
  return {std::move(values), Array<double>(count), 0};
}

Reference combined(Reference sums, const SparseOptions& options, const Array<Complex>& before) {
  const auto check_magnitudes = [&] {
    double largest = 0;
    for (const double magnitude : sums.magnitudes)
      largest = std::isnan(magnitude) ? INFINITY : std::max(largest, magnitude);
    check_magnitude(options.type, largest, "result");
  };
  check_magnitudes();
  for (std::int64_t i = 0; i < sums.values.count(); ++i) {
    const Complex kept = options.scales_output() ? options.beta * before[i] : 0;
    sums.values[i] = options.alpha * sums.values[i] + kept;
    sums.magnitudes[i] = std::abs(options.alpha) * sums.magnitudes[i] + std::abs(kept);
  }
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
  SparseVerdict verdict;
  for (std::int64_t i = 0; i < got.count(); ++i) {
    const double error = std::abs(got[i] - wanted.values[i]);
    if (error == 0) continue;
    const double bound =
        rounding_bound(problem.options.type, wanted.most_terms, wanted.magnitudes[i], gain);
    const double ratio = error / bound;
    if (std::isfinite(ratio)) verdict.error_over_bound = std::max(verdict.error_over_bound, ratio);
    if (!(ratio <= 1) && verdict.fault.empty()) {
      verdict.fault = fmt::format("element {} of the {} is off by {:.3g}, with {:.3g} allowed",
                                  problem.first_element + i, noun, error, bound);
    }
  }
  return verdict;
}

SparseVerdict compare(const SparseProblem& problem, const SparseAnswer& answer,
                      const Matrix& pattern, const Reference& wanted) {
  const std::string fault = pattern_fault(answer, pattern.offsets, pattern.columns);
  return fault.empty() ? compare(problem, answer.values, wanted) : SparseVerdict{fault};
}

}  // namespace clusterbench
