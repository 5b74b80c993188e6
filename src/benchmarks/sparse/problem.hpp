#pragma once

#include <optional>

#include "base/error.hpp"
#include "device/sparse/operations.hpp"
#include "kernels/sparse/vector_jobs.hpp"

namespace clusterbench {

struct Routine;

inline constexpr int most_block_side = 1024;

/// What is asked of a matrix.
struct SparseRequest {
  const Routine* routine = nullptr;
  SparseOptions options;
  std::int64_t width = 1;  ///< the columns of Y, or the inner dimension of `sample`
  std::uint64_t seed = 0;
  int repeats = 1;  ///< calls in one timed run
  // How the operands are stored, as hipsparse-bench's options name it. See layout.hpp.
  std::optional<int> base_b, base_c;
  int block = 2;
  int block_rows_a = 2, block_cols_a = 2, block_rows_b = 2, block_cols_b = 2;
  StorageOrder order_a = StorageOrder::by_columns, order_b = StorageOrder::by_columns,
               order_c = StorageOrder::by_columns;
};

/// The operands of a SparseCall on the host, exact in its type. The output, Y or else C, has its
/// values from before the call. Those of a conversion are already the right ones.
struct SparseProblem : SparseRequest {
  std::optional<Matrix> a, b, c;
  Dense x, w, y;
  std::int64_t most_entries = 0;  ///< for which an operand that is derived from the matrix has room
  std::int64_t products = 0;      ///< the multiplications in A times B
  double underflow_gain =
      1;  ///< the most by which the call multiplies a value that has underflowed
  std::int64_t first_element = 0;  ///< of Y, for messages, if this is a strip of a larger problem
};

enum class Role { x, w, y, values };

RandomVector random_vector(const SparseRequest& request, Role role);

/// Rows `range` of an operand, whose elements are those of the random vector, row after row.
Dense random_dense(const SparseRequest& request, Role role, Range range, std::int64_t cols = 1);
Complex random_element(const SparseRequest& request, Role role, std::int64_t index);

/// Stored so that op() of it is `rows` by `cols`.
Dense random_operand(const SparseRequest& request, Role role, std::int64_t rows, std::int64_t cols,
                     Transpose how = Transpose::none);

/// Throws Unsupported if a derived operand would not fit the memory or the indices.
void check_room(const SparseProblem& problem, std::string_view noun, std::int64_t entries);

/// Adds rows and columns up to whole blocks, if there is room for the blocks. They are empty, or
/// for a routine that needs a square matrix, those of the identity.
void pad_to_blocks(const SparseProblem& problem, Matrix& matrix, BlockShape block);

}  // namespace clusterbench
