// Conversions between formats. The output of a problem already holds the right answer.
#include <algorithm>
#include <numeric>

#include "benchmarks/sparse/layout.hpp"
#include "benchmarks/sparse/routines/routines.hpp"

namespace clusterbench {
namespace {

void sparse_operands(SparseProblem& problem, Matrix&& matrix) {
  const SparseCall layout = layout_of(problem);
  // The empty places of a block become entries like any other.
  const Matrix& c =
      problem.c.emplace(layout.a.has_blocks() ? with_whole_blocks(matrix, layout.a.block) : matrix);
  if (layout.c.has_blocks())
    check_room(problem, "the matrix of blocks",
               block_pattern(c, layout.c.block).nnz() * layout.c.block.size());
  problem.a = std::move(matrix);
}

SparseWork sparse_to_sparse_work(const CallSizes& call) {
  return {0, call.bytes(call.a) + call.bytes(call.c)};
}

SparseVerdict check_sparse(const SparseProblem& problem, const SparseAnswer& answer) {
  const SparseView layout = layout_of(problem).c;
  const Matrix c = stored_as(*problem.c, layout, problem.options.within_blocks);
  const std::string fault = pattern_fault(answer, major_indices(c, layout), c.columns);
  if (!fault.empty() || problem.options.copies == Copies::pattern) return {fault};
  return compare(problem, answer.values, exactly(values_of(c)));
}

constexpr Method whole_matrix{.operands = sparse_operands,
                              .work = sparse_to_sparse_work,
                              .check = check_sparse,
                              .writes = Writes::c_whole,
                              .copies = {.device = 2}};

constexpr Method counted_matrix{.operands = sparse_operands,
                                .work = sparse_to_sparse_work,
                                .check = check_sparse,
                                .writes = Writes::c_entries,
                                .copies = {.device = 2}};

// Libraries round a magnitude in their own ways, and rocSPARSE drops all below the least normal
// float. So entries that could go either way become zero. Real ones lose their signs, because
// cuSPARSE counts a large negative one and then does not copy it.
void pruning_operands(SparseProblem& problem, Matrix&& matrix) {
  const double threshold = problem.options.alpha.real();
  const double least = std::max(threshold * (1 + 1e-6), 1e-18);
  for (std::int64_t k = 0; k < matrix.nnz(); ++k) {
    const double size = modulus(matrix.value(k));
    const bool is_close = size >= threshold * (1 - 1e-6) && size <= least;
    matrix.set(k, matrix.columns[k],
               is_close                           ? 0
               : is_complex(problem.options.type) ? matrix.value(k)
                                                  : size);
  }
  problem.c = matrix.select({0, matrix.rows()},
                            [=](auto, auto, Complex value) { return modulus(value) > least; });
  problem.a = std::move(matrix);
}

constexpr Method pruning{.operands = pruning_operands,
                         .work = sparse_to_sparse_work,
                         .check = check_sparse,
                         .writes = Writes::c_whole,
                         .copies = {.device = 2}};

std::string threshold_skip_reason(const SparseRequest& request) {
  const Complex threshold = request.options.alpha;
  return threshold.real() >= 0 && threshold.imag() == 0
             ? ""
             : "--alpha is the threshold, which must be real and not negative";
}

SparseWork rows_work(const CallSizes& call) {
  return {0, call.major_bytes(call.a) + call.major_bytes(call.c)};
}

constexpr Method rows_only{.operands = sparse_operands,
                           .work = rows_work,
                           .check = check_sparse,
                           .writes = Writes::c_major,
                           .copies = {.device = 2}};

Dense dense_of(const Matrix& matrix) {
  Dense dense(matrix.rows(), matrix.cols);
  matrix.for_each(
      [&](std::int64_t row, std::int64_t column, Complex value) { dense(row, column) = value; });
  return dense;
}

void expansion_operands(SparseProblem& problem, Matrix&& matrix) {
  problem.y = dense_of(matrix);
  problem.a = std::move(matrix);
}

SparseWork expansion_work(const CallSizes& call) {
  return {0, call.bytes(call.a) + call.y.size() * call.value_bytes()};
}

SparseVerdict check_expansion(const SparseProblem& problem, const SparseAnswer& answer) {
  return compare(problem, answer.values, exactly(problem.y.values));
}

constexpr Method expansion{
    .operands = expansion_operands, .work = expansion_work, .check = check_expansion};

void compression_operands(SparseProblem& problem, Matrix&& matrix) {
  problem.x = dense_of(matrix);
  problem.c =
      matrix.select({0, matrix.rows()}, [](auto, auto, Complex value) { return value != 0.0; });
}

SparseWork compression_work(const CallSizes& call) {
  return {0, call.bytes(call.c) + call.x.size() * call.value_bytes()};
}

// cuSPARSE leaves the entries of a row, or of a column, in any order.
SparseVerdict check_compression(const SparseProblem& problem, const SparseAnswer& answer) {
  const Matrix c = stored_as(*problem.c, layout_of(problem).c, problem.options.within_blocks);
  if (answer.values.count() != c.nnz()) return check_sparse(problem, answer);
  Array<std::int64_t> order(c.nnz());
  std::iota(order.begin(), order.end(), 0);
  for (std::int64_t i = 0; i < c.rows(); ++i) {
    std::sort(order.begin() + c.offsets[i], order.begin() + c.offsets[i + 1],
              [&](std::int64_t k, std::int64_t l) { return answer.minor[k] < answer.minor[l]; });
  }
  SparseAnswer sorted{.major = answer.major};
  for (const std::int64_t k : order) {
    sorted.minor.push_back(answer.minor[k]);
    sorted.values.push_back(answer.values[k]);
  }
  return check_sparse(problem, sorted);
}

constexpr Method compression{.operands = compression_operands,
                             .work = compression_work,
                             .check = check_compression,
                             .writes = Writes::c_entries};

constexpr Method listing{.operands = compression_operands,
                         .work = compression_work,
                         .check = check_compression,
                         .writes = Writes::c_whole};

using enum Operation;
using enum Format;
constexpr unsigned two_bases = trait::legacy | trait::base_b;
constexpr unsigned full = trait::dense | trait::order_a;

constexpr auto routines = std::to_array<Routine>({
    {"csr2csc", convert, whole_matrix, trait::legacy, 3, "sizen", "", csr, csc},
    {"csr2coo", convert, rows_only, trait::legacy, 3, "sizen", "", csr, coo},
    {"coo2csr", convert, rows_only, trait::legacy, 3, "sizen", "", coo, csr},
    {"csr2hyb", convert, whole_matrix, trait::legacy, 3, "sizen", "", csr, hyb},
    {"hyb2csr", convert, whole_matrix, trait::legacy, 3, "sizen", "", hyb, csr},
    {"csr2bsr", convert, counted_matrix, two_bases, 4, "sizen", "", csr, bsr},
    {"bsr2csr", convert, whole_matrix, two_bases, 4, "sizen", "", bsr, csr},
    {"csr2gebsr", convert_blocks, counted_matrix, two_bases, 4, "sizen", "", csr, bsr},
    {"gebsr2csr", convert_blocks, whole_matrix, two_bases, 4, "sizen", "", bsr, csr},
    {"gebsr2gebsc", convert_blocks, whole_matrix, trait::legacy, 4, "sizen", "", bsr, bsc},
    {"gebsr2gebsr", convert_blocks, counted_matrix, two_bases, 4, "sizen", "", bsr, bsr},
    {"csr2csr_compress", compress, pruning, trait::legacy | trait::alpha, 3, "sizen", "", csr, csr,
     threshold_skip_reason},
    {"csr2dense", to_dense, expansion, full},
    {"csc2dense", to_dense, expansion, full, 0, "sizen", "", csc},
    {"coo2dense", to_dense, expansion, full, 0, "sizen", "", coo},
    {"dense2csr", from_dense, compression, full},
    {"dense2csc", from_dense, compression, full, 0, "sizen", "", csr, csc},
    {"dense2coo", from_dense, listing, full, 0, "sizen", "", csr, coo},
});

}  // namespace

std::span<const Routine> conversion_routines() { return routines; }

}  // namespace clusterbench
