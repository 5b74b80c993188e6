// Incomplete factorisations, without fill.
#include "benchmarks/sparse/layout.hpp"
#include "benchmarks/sparse/pivots.hpp"
#include "benchmarks/sparse/routines/routines.hpp"
#include "device/sparse/elimination.hpp"

namespace clusterbench {
namespace {

SparseWork work(const CallSizes& call) {
  return {0, call.bytes(call.c) + call.c.value_count() * call.value_bytes()};
}

/// The entries of L U that `pattern` has.
Reference product_on(const Matrix& pattern, const Matrix& lower, const Matrix& upper) {
  Reference sums = exactly(Array<Complex>(pattern.nnz()));
  sums.most_terms = lower.row(longest_row(lower)).size();
  const auto columns = pattern.columns.begin();
  lower.for_each_at_once([&](std::int64_t i, std::int64_t l) {
    const Range row = pattern.row(i);
    const Range above = upper.row(lower.columns[l]);
    for (auto u = above.begin, k = row.begin; u < above.end; ++u) {
      k = std::lower_bound(columns + k, columns + row.end, upper.columns[u]) - columns;
      if (k == row.end || columns[k] != upper.columns[u]) continue;
      sums.values[k] += lower.value(l) * upper.value(u);
      sums.magnitudes[k] += modulus(lower.value(l) * upper.value(u));
    }
  });
  return sums;
}

/// Takes the factors, as one matrix, to their product.
using Multiply = Reference (*)(const Matrix&);

template <typename Value>
Matrix with_values(const SparseProblem& problem, Value value_of) {
  Matrix factors = *problem.c;
  factors.is_complex = is_complex(problem.options.type);
  factors.set_nnz(factors.nnz());
  for_each_index(factors.nnz(),
                 [&](std::int64_t k) { factors.set(k, factors.columns[k], value_of(k)); });
  return factors;
}

/// `factor(values)` eliminates in place, and gives the first row that has the `bad_pivot`.
template <typename Factor>
void try_on_host(SparseProblem& problem, std::string_view bad_pivot, Factor factor,
                 Multiply multiply) {
  constexpr std::string_view noun = "factorisation";
  const Matrix& matrix = *problem.c;
  const ScalarType type = problem.options.type;
  check_diagonal(matrix, ", which the factorisation needs");
  const Matrix factors = with_scalar<std::complex>(type, [&]<typename T>(T) {
    auto values = values_as<T>(matrix.nnz(), [&](std::int64_t k) { return matrix.value(k); });
    refuse_pivot(factor(values.data()), bad_pivot);
    return with_values(problem, [&](std::int64_t k) { return Complex(values[k]); });
  });
  const Reference sums = multiply(factors);
  const bool is_cholesky = problem.routine->operation == Operation::factor_ic;
  std::int64_t entry = 0;
  factors.for_each([&](std::int64_t row, std::int64_t column, Complex value) {
    const double terms = sums.magnitudes[entry++];
    check_growth(modulus(value), noun, type);
    if (row != column) return;
    const Complex pivot = is_cholesky ? value * value : value;
    check_divisor(type, pivot, noun);
    check_magnitude(type, terms, noun);
    // In another order of operations, it could come out as zero.
    if (modulus(pivot) < 16 * range_of(type).epsilon * terms)
      refuse_pivot(row, fmt::format("a pivot that is lost in the rounding of {}", name_of(type)));
  });
  problem.underflow_gain = std::max(1.0, largest_value(factors));
}

template <Multiply Product>
SparseVerdict check_factors(const SparseProblem& problem, const SparseAnswer& answer) {
  const Matrix& a = *problem.c;
  const SparseView layout = layout_of(problem).c;
  const Matrix pattern = block_pattern(a, layout.block);
  if (std::string fault = pattern_fault(answer, pattern.offsets, pattern.columns); !fault.empty())
    return {fault};
  const Array<std::int64_t> places = value_places(a, layout, problem.options.within_blocks);
  const Reference sums =
      Product(with_values(problem, [&](std::int64_t k) { return answer.values[places[k]]; }));
  return compare(problem, values_of(a), sums, "residual");
}

/// The factors fill the empty places of a block too.
Matrix with_fill(const SparseProblem& problem, Matrix&& matrix) {
  const SparseView layout = layout_of(problem).c;
  return layout.has_blocks() ? with_whole_blocks(matrix, layout.block) : std::move(matrix);
}

Reference lu_product(const Matrix& both) {
  return product_on(both, with_unit_diagonal(triangle_of(both, Triangle::lower)),
                    triangle_of(both, Triangle::upper));
}

void lu_operands(SparseProblem& problem, Matrix&& matrix) {
  const Matrix& c = problem.c.emplace(with_fill(problem, std::move(matrix)));
  try_on_host(
      problem, "a zero pivot", [&](auto* values) { return factor_ilu0(c, values); }, lu_product);
}

constexpr Method lu{.operands = lu_operands,
                    .work = work,
                    .check = check_factors<lu_product>,
                    .writes = Writes::c_values,
                    .in_place = true,
                    .copies = {.device = 2}};

Reference cholesky_product(const Matrix& lower) {
  return product_on(lower, lower, transposed(lower, Transpose::conjugate));
}

void cholesky_operands(SparseProblem& problem, Matrix&& matrix) {
  Matrix& c =
      problem.c.emplace(triangle_of(with_fill(problem, std::move(matrix)), Triangle::lower));
  // The diagonal of a Hermitian matrix is real.
  std::int64_t entry = 0;
  c.for_each([&](std::int64_t row, std::int64_t column, Complex value) {
    c.set(entry++, column, row == column ? value.real() : value);
  });
  try_on_host(
      problem, "a negative or zero pivot, so there is no incomplete Cholesky factor",
      [&](auto* values) { return factor_ic0(c, values); }, cholesky_product);
}

constexpr Method cholesky{.operands = cholesky_operands,
                          .work = work,
                          .check = check_factors<cholesky_product>,
                          .writes = Writes::c_values,
                          .in_place = true,
                          .copies = {.device = 2}};

using enum Operation;
using enum Format;
constexpr unsigned traits = trait::square | trait::legacy | trait::policy;

constexpr auto routines = std::to_array<Routine>({
    {"csrilu02", factor_ilu, lu, traits, 3},
    {"csric02", factor_ic, cholesky, traits, 3},
    {"bsrilu02", factor_ilu, lu, traits, 5, "sizen", "", bsr, bsr},
    {"bsric02", factor_ic, cholesky, traits, 5, "sizen", "", bsr, bsr},
});

}  // namespace

std::span<const Routine> factorisation_routines() { return routines; }

}  // namespace clusterbench
