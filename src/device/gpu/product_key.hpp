#pragma once

#include <array>
#include <cstdint>

#include "kernels/matmul/operands.hpp"

namespace clusterbench::gpu {

/// All of a product but its addresses. Products with the same key can be made in the same way.
using ProductKey = std::array<std::int64_t, 9>;

inline ProductKey key_of(const Product& p) {
  return {static_cast<std::int64_t>(p.type),
          p.c.rows,
          p.c.cols,
          p.a.depth,
          p.a.stride,
          p.b.stride,
          p.c.stride,
          p.accumulate ? 1 : 0,
          p.spare_units};
}

}  // namespace clusterbench::gpu
