#include "benchmarks/sparse/problem.hpp"

#include "benchmarks/sparse/routines/routines.hpp"

namespace clusterbench {

RandomVector random_vector(const SparseRequest& request, Role role) {
  return {request.options.type, random_bits(~request.seed, static_cast<std::uint64_t>(role))};
}

Complex random_element(const SparseRequest& request, Role role, std::int64_t index) {
  const auto [real, imag] = random_vector(request, role)[index];
  return {real, imag};
}

Dense random_dense(const SparseRequest& request, Role role, Range range, std::int64_t cols) {
  Dense dense(range.size(), cols);
  const RandomVector random = random_vector(request, role);
  on_own_cores(
      dense.rows,
      [&](Range rows) {
        for (std::int64_t j = 0; j < cols; ++j) {
          for (std::int64_t i = rows.begin; i < rows.end; ++i) {
            const auto [real, imag] = random[(range.begin + i) * cols + j];
            dense(i, j) = {real, imag};
          }
        }
      },
      cols);
  return dense;
}

Dense random_operand(const SparseRequest& request, Role role, std::int64_t rows, std::int64_t cols,
                     Transpose how) {
  if (how != Transpose::none) std::swap(rows, cols);
  return random_dense(request, role, {0, rows}, cols);
}

void check_room(const SparseProblem& problem, std::string_view noun, std::int64_t entries) {
  if (entries > problem.most_entries) {
    throw Unsupported(fmt::format("not enough memory: {} has {} entries, with room for {}", noun,
                                  entries, problem.most_entries));
  }
  if (problem.options.index == IndexType::narrow && entries > max_dimension) {
    throw Unsupported(fmt::format("{} has {} entries, too many for 32 bits", noun, entries));
  }
}

void pad_to_blocks(const SparseProblem& problem, Matrix& matrix, BlockShape block) {
  const Range added{matrix.rows(), round_up(matrix.rows(), block.rows)};
  while (matrix.rows() < added.end) matrix.end_row();
  matrix.cols = round_up(matrix.cols, block.cols);
  if (problem.routine->has(trait::square)) matrix = plus_diagonal(matrix, added, 1);
  check_room(problem, "the matrix of blocks", block_pattern(matrix, block).nnz() * block.size());
}

}  // namespace clusterbench
