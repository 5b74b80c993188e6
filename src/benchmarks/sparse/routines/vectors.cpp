// A sparse vector, which is a matrix with one row, and a dense one.
#include "benchmarks/sparse/routines/routines.hpp"

namespace clusterbench {
namespace {

Matrix with_random_values(const SparseRequest& request, Matrix vector) {
  vector.is_complex = is_complex(request.options.type);
  vector.set_nnz(vector.nnz());
  for_each_index(vector.nnz(), [&](std::int64_t k) {
    vector.set(k, vector.columns[k], random_element(request, Role::values, k));
  });
  return vector;
}

/// For the routines that change some elements of Y.
void update_operands(SparseProblem& problem, Matrix&& vector) {
  problem.y = random_operand(problem, Role::x, vector.cols, 1);
  problem.a = with_random_values(problem, std::move(vector));
}

SparseWork axpy_work(const CallSizes& call) {
  return {2 * call.a.nnz, call.a.nnz * (call.index_bytes() + 3 * call.value_bytes())};
}

SparseVerdict check_axpy(const SparseProblem& problem, const SparseAnswer& answer) {
  Reference y = exactly(problem.y.values);
  problem.a->for_each([&](std::int64_t, std::int64_t i, Complex value) {
    y.magnitudes[i] = modulus(y.values[i]) + modulus(problem.options.alpha * value);
    y.values[i] += problem.options.alpha * value;
  });
  return compare(problem, answer.values, y);
}

constexpr Method axpy{
    .operands = update_operands, .work = axpy_work, .check = check_axpy, .usual_beta = 1};

void dot_operands(SparseProblem& problem, Matrix&& vector) {
  problem.x = random_operand(problem, Role::x, vector.cols, 1);
  problem.y = Dense(1, 1);
  problem.a = with_random_values(problem, std::move(vector));
}

SparseWork dot_work(const CallSizes& call) {
  return {2 * call.a.nnz, call.a.nnz * (call.index_bytes() + 2 * call.value_bytes())};
}

// The signs are random, so partial sums are as large as the terms' Euclidean norm. The sum of
// millions of magnitudes would excuse any result.
SparseVerdict check_dot(const SparseProblem& problem, const SparseAnswer& answer) {
  Matrix vector = *problem.a;
  for (double& part : vector.imag)
    part *= problem.options.transpose_a == Transpose::conjugate ? -1 : 1;
  Reference sum = reference_product(vector, problem.x);
  double squares = 0;
  problem.a->for_each([&](std::int64_t, std::int64_t i, Complex value) {
    squares += std::norm(value * problem.x.values[i]);
  });
  sum.magnitudes[0] = std::sqrt(squares);
  return compare(problem, answer.values, sum);
}

constexpr Method dot{.operands = dot_operands, .work = dot_work, .check = check_dot};

void gather_operands(SparseProblem& problem, Matrix&& vector) {
  problem.x = random_operand(problem, Role::x, vector.cols, 1);
  problem.c = with_random_values(problem, std::move(vector));
}

/// The sparse vector is either A or C.
SparseWork move_work(const CallSizes& call) {
  return {0, (call.a.nnz + call.c.nnz) * (call.index_bytes() + 2 * call.value_bytes())};
}

SparseVerdict check_gather(const SparseProblem& problem, const SparseAnswer& answer) {
  Array<Complex> values;
  for (const std::int32_t i : problem.c->columns) values.push_back(problem.x.values[i]);
  return compare(problem, answer, *problem.c, exactly(std::move(values)));
}

constexpr Method gather{.operands = gather_operands,
                        .work = move_work,
                        .check = check_gather,
                        .writes = Writes::c_values};

SparseVerdict check_scatter(const SparseProblem& problem, const SparseAnswer& answer) {
  Reference y = exactly(problem.y.values);
  problem.a->for_each([&](std::int64_t, std::int64_t i, Complex value) { y.values[i] = value; });
  return compare(problem, answer.values, y);
}

constexpr Method scatter{
    .operands = update_operands, .work = move_work, .check = check_scatter, .in_place = true};

/// For the routines that change both vectors.
void exchange_operands(SparseProblem& problem, Matrix&& vector) {
  problem.y = random_operand(problem, Role::x, vector.cols, 1);
  problem.c = with_random_values(problem, std::move(vector));
}

/// `step(value, element)` gives the new pair.
template <typename Step>
SparseVerdict check_both(const SparseProblem& problem, const SparseAnswer& answer, double gain,
                         Step step) {
  const Matrix& c = *problem.c;
  Array<Complex> both = values_of(c);
  both.insert(both.end(), problem.y.values.begin(), problem.y.values.end());
  Reference wanted = exactly(std::move(both));
  for (std::int64_t k = 0; k < c.nnz(); ++k) {
    const std::int64_t i = c.nnz() + c.columns[k];
    wanted.magnitudes[k] = wanted.magnitudes[i] =
        gain * (modulus(wanted.values[k]) + modulus(wanted.values[i]));
    std::tie(wanted.values[k], wanted.values[i]) = step(wanted.values[k], wanted.values[i]);
  }
  return compare(problem, answer, c, wanted);
}

SparseVerdict check_clearing(const SparseProblem& problem, const SparseAnswer& answer) {
  return check_both(problem, answer, 0, [](Complex, Complex y) { return std::pair(y, Complex()); });
}

constexpr Method clearing{.operands = exchange_operands,
                          .work = move_work,
                          .check = check_clearing,
                          .writes = Writes::c_values_and_y};

SparseWork rotation_work(const CallSizes& call) {
  return {6 * call.c.nnz, call.c.nnz * (call.index_bytes() + 3 * call.value_bytes())};
}

SparseVerdict check_rotation(const SparseProblem& problem, const SparseAnswer& answer) {
  const Complex cosine = problem.options.alpha;
  const Complex sine = problem.options.beta;
  return check_both(problem, answer, std::max(std::abs(cosine), std::abs(sine)),
                    [=](Complex x, Complex y) {
                      return std::pair(cosine * x + sine * y, cosine * y - sine * x);
                    });
}

constexpr Method rotation{.operands = exchange_operands,
                          .work = rotation_work,
                          .check = check_rotation,
                          .writes = Writes::c_values_and_y,
                          .in_place = true,
                          .usual_beta = 0.8};

std::string only_real(const SparseRequest& request) {
  return is_complex(request.options.type) ? "roti has only real precisions" : "";
}

void matrix_operands(SparseProblem& problem, Matrix&& vector) {
  problem.x =
      random_operand(problem, Role::x, problem.width, vector.cols, problem.options.transpose_a);
  problem.y = random_operand(problem, Role::y, problem.width, 1);
  problem.a = with_random_values(problem, std::move(vector));
}

SparseWork matrix_work(const CallSizes& call) {
  const std::int64_t rows = call.y.rows;
  return {rows + 2 * call.a.nnz * rows,
          call.a.nnz * call.index_bytes() +
              (call.a.nnz * (rows + 1) + (1 + call.scaled()) * rows) * call.value_bytes()};
}

// op(X) a is the transpose of a op(X)^T.
SparseVerdict check_matrix_product(const SparseProblem& problem, const SparseAnswer& answer) {
  const Dense x = transposed(transposed(problem.x, problem.options.transpose_a), Transpose::plain);
  return compare(problem, answer.values,
                 combined(reference_product(*problem.a, x), problem.options, problem.y.values));
}

constexpr Method matrix_product{
    .operands = matrix_operands, .work = matrix_work, .check = check_matrix_product};

std::string no_conjugate(const SparseRequest& request) {
  const bool conjugates =
      request.options.transpose_a == Transpose::conjugate && is_complex(request.options.type);
  return conjugates ? "gemvi has no conjugate transpose" : "";
}

constexpr unsigned scales = trait::vector | trait::alpha | trait::beta;

constexpr auto routines = std::to_array<Routine>({
    {"axpyi", Operation::axpy, axpy, trait::vector | trait::alpha},
    {"doti", Operation::dot, dot, trait::vector},
    {.name = "dotci",
     .operation = Operation::dot,
     .method = dot,
     .traits = trait::vector,
     .preset = [](SparseRequest& request) { request.options.transpose_a = Transpose::conjugate; }},
    {"gthr", Operation::gather, gather, trait::vector},
    {"gthrz", Operation::gather_and_clear, clearing, trait::vector | trait::legacy},
    {.name = "roti",
     .operation = Operation::rotate,
     .method = rotation,
     .traits = scales,
     .skip_reason = only_real,
     .preset = [](SparseRequest& request) { request.options.alpha = 0.6; }},
    {"sctr", Operation::scatter, scatter, trait::vector},
    {.name = "gemvi",
     .operation = Operation::multiply_by_vector,
     .method = matrix_product,
     .traits = scales | trait::transpose_a | trait::legacy,
     .halvings = 10,
     .width_option = "sizem",
     .skip_reason = no_conjugate,
     .preset = [](SparseRequest& request) { request.width = 1024; }},
});

}  // namespace

std::span<const Routine> vector_routines() { return routines; }

}  // namespace clusterbench
