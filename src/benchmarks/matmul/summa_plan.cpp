#include "benchmarks/matmul/summa_plan.hpp"

#include <algorithm>

#include "kernels/data/arithmetic.hpp"

namespace clusterbench {

std::int64_t SummaPlan::step_depth() const {
  std::int64_t deepest = 0;
  for (const SummaStep& step : steps) deepest = std::max(deepest, step.depth.size());
  return deepest;
}

Grid choose_grid(const Shape& shape, int rank_count) {
  int smaller = 1;
  for (int factor = 2; factor * factor <= rank_count; ++factor) {
    if (rank_count % factor == 0) smaller = factor;
  }
  const int larger = rank_count / smaller;
  return shape.m > shape.n ? Grid{larger, smaller} : Grid{smaller, larger};
}

std::int64_t default_panel_depth(const Shape& shape, int rank_count) {
  if (rank_count == 1) return shape.k;
  constexpr std::int64_t most_steps = 1024;
  const std::int64_t depth = std::clamp<std::int64_t>(shape.k / 16, 256, 2048);
  return round_up(std::max(depth, ceil_div(shape.k, most_steps)), 64);
}

SummaPlan plan_summa(const Shape& shape, int rank, int rank_count, std::int64_t panel_depth) {
  const Grid grid = choose_grid(shape, rank_count);
  SummaPlan plan{.shape = shape,
                 .grid = grid,
                 .grid_row = grid.row_of(rank),
                 .grid_col = grid.col_of(rank),
                 .rows = part_of(shape.m, grid.rows, grid.row_of(rank)),
                 .cols = part_of(shape.n, grid.cols, grid.col_of(rank))};

  // A cuts k among the grid's columns and B among its rows. A step stays inside one part of each.
  int a_owner = 0;
  int b_owner = 0;
  for (std::int64_t begin = 0; begin < shape.k;) {
    const std::int64_t a_end = part_of(shape.k, grid.cols, a_owner).end;
    const std::int64_t b_end = part_of(shape.k, grid.rows, b_owner).end;
    const std::int64_t end = std::min({a_end, b_end, begin + panel_depth});
    plan.steps.push_back({{begin, end}, a_owner, b_owner});
    if (end == a_end) ++a_owner;
    if (end == b_end) ++b_owner;
    begin = end;
  }
  return plan;
}

}  // namespace clusterbench
