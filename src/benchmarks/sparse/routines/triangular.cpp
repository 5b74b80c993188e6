// Triangular solves.
#include "benchmarks/sparse/pivots.hpp"
#include "benchmarks/sparse/routines/routines.hpp"

namespace clusterbench {
namespace {

/// op(A), with the diagonal that applies.
Matrix solved_triangle(const SparseProblem& problem) {
  Matrix triangle = transposed(*problem.a, problem.options.transpose_a);
  if (problem.options.diagonal == Diagonal::unit) return with_unit_diagonal(triangle);
  return triangle;
}

void try_on_host(const SparseProblem& problem) {
  constexpr std::string_view noun = "triangular solve";
  constexpr double room_for_terms = 1e-9;
  const SparseOptions& options = problem.options;
  const Matrix triangle = solved_triangle(problem);
  check_diagonal(triangle, "; --diag U takes ones instead");
  const bool is_lower =
      (options.triangle == Triangle::lower) == (options.transpose_a == Transpose::none);
  Array<Complex> y(triangle.rows());
  for (std::int64_t step = 0; step < y.count(); ++step) {
    const std::int64_t i = is_lower ? step : y.count() - 1 - step;
    const Range row = triangle.row(i);
    Complex rest = options.alpha * random_element(problem, Role::x, i);
    const Complex pivot = triangle.value(is_lower ? row.end - 1 : row.begin);
    if (pivot == 0.0) refuse_pivot(i, "a zero pivot; --diag U takes ones instead");
    check_divisor(options.type, pivot, noun);
    // A library may divide a row by its pivot before or after it multiplies.
    const double scale = std::max(1.0, 1 / modulus(pivot));
    check_magnitude(options.type,
                    modulus(options.alpha) > 0
                        ? std::max(modulus(options.alpha / pivot), range_of(options.type).least)
                        : 0,
                    noun);
    for (auto k = row.begin; k < row.end; ++k) {
      const Complex term = triangle.value(k) * y[triangle.columns[k]];
      check_growth(std::max(modulus(term), modulus(triangle.value(k))) * scale * room_for_terms,
                   noun, options.type);
      rest -= term;
    }
    y[i] = rest / pivot;
    check_growth(modulus(y[i]), noun, options.type);
  }
}

void operands(SparseProblem& problem, Matrix&& matrix) {
  const SparseOptions& options = problem.options;
  problem.a = triangle_of(matrix, options.triangle);
  // The libraries want every diagonal block, also where they do not read its diagonal.
  if (problem.routine->format == Format::bsr && options.diagonal == Diagonal::unit)
    problem.a = plus_diagonal(*problem.a, {0, matrix.rows()}, 0);
  problem.x = random_operand(problem, Role::x, matrix.rows(), problem.width, options.transpose_b);
  problem.y = Dense(matrix.rows(), problem.width);
  try_on_host(problem);
}

SparseWork work(const CallSizes& call) {
  const std::int64_t for_each_element = call.options.diagonal == Diagonal::unit ? 1 : 2;
  return {2 * call.a.value_count() * call.y.cols + for_each_element * call.y.size(),
          call.bytes(call.a) + 2 * call.y.size() * call.value_bytes()};
}

SparseVerdict check(const SparseProblem& problem, const SparseAnswer& answer) {
  Dense x = transposed(problem.x, problem.options.transpose_b);
  for (Complex& value : x.values) value *= problem.options.alpha;
  return compare(problem, x.values,
                 reference_product(solved_triangle(problem), y_of(problem, answer)), "residual");
}

constexpr Method solve{.operands = operands, .work = work, .check = check};

constexpr unsigned sv = trait::alpha | trait::transpose_a | trait::triangle | trait::square;
constexpr unsigned sm = sv | trait::transpose_b;
constexpr unsigned orders = trait::order_b | trait::order_c;
constexpr unsigned older = trait::legacy | trait::policy;

using enum Operation;
using enum Format;

constexpr auto routines = std::to_array<Routine>({
    {"csrsv", solve_vector, solve, sv, 3},
    {"bsrsv2", solve_vector, solve, sv | older, 4, "sizen", "", bsr},
    {"csrsm", solve_dense, solve, sm | orders, 6, "", "sizen"},
    {"coosm", solve_dense, solve, sm | orders, 6, "", "sizen", coo},
    {"bsrsm2", solve_dense, solve, sm | older, 6, "", "sizen", bsr, csr, no_conjugate_b},
});

}  // namespace

std::span<const Routine> triangular_routines() { return routines; }

}  // namespace clusterbench
