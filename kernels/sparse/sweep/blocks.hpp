#pragma once

#include <vector>

#include "kernels/sparse/sweep/layout.hpp"

namespace clusterbench::sweep {

struct Blocks {
  std::vector<Mark> starts;         ///< and the end
  std::vector<std::int32_t> order;  ///< the costliest first
};

/// Cuts a matrix at some of its `marks`, of which the last is its end. Blocks are few and large, so
/// their number and sizes are chosen to let `units`, which run one each, finish together.
Blocks cut_into_blocks(const std::vector<Mark>& marks, int most_slots, std::int64_t units);

}  // namespace clusterbench::sweep
