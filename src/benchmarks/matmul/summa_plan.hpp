// Who holds what in a block-partitioned product, and which panels travel when. No MPI here.
#pragma once

#include <cstdint>
#include <vector>

#include "base/partition.hpp"

namespace clusterbench {

/// C is m by n.
struct Shape {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;

  bool operator==(const Shape&) const = default;
};

/// Ranks fill the grid row by row.
struct Grid {
  int rows = 1;
  int cols = 1;

  [[nodiscard]] int row_of(int rank) const { return rank / cols; }
  [[nodiscard]] int col_of(int rank) const { return rank % cols; }
  bool operator==(const Grid&) const = default;
};

/// One range of k. Its panel of A travels along each grid row, and its panel of B down each column.
struct SummaStep {
  Range depth;
  int a_owner = 0;  ///< a grid column
  int b_owner = 0;  ///< a grid row

  bool operator==(const SummaStep&) const = default;
};

struct SummaPlan {
  Shape shape;
  Grid grid;
  int grid_row = 0;
  int grid_col = 0;
  Range rows;  ///< of this rank's block of C; may be empty
  Range cols;
  std::vector<SummaStep> steps;  ///< the same on every rank

  [[nodiscard]] std::int64_t step_depth() const;  ///< of the deepest step
};

/// The factors of `rank_count` that are nearest to each other. The longer side of C gets the
/// larger.
Grid choose_grid(const Shape& shape, int rank_count);

/// Deep panels multiply efficiently. Shallow ones shorten the wait for the first, and need less
/// room.
std::int64_t default_panel_depth(const Shape& shape, int rank_count);

SummaPlan plan_summa(const Shape& shape, int rank, int rank_count, std::int64_t panel_depth);

}  // namespace clusterbench
