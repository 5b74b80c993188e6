// How Hopper's matrix cores are told where their operands lie. Plain arithmetic.
#pragma once

#include <cstdint>

#include "kernels/matmul/lines.hpp"

namespace clusterbench::kernels::hopper {

/// The depth that one wgmma multiplies, for every type.
inline constexpr int step_bytes = 32;

/// Describes to wgmma one step of the lines that start at the shared `address`.
HOST_DEVICE constexpr std::uint64_t matrix_descriptor(std::uint32_t address, int step) {
  // Addresses and strides count in 16 bytes. Inside a cluster, higher bits name the block.
  const std::uint64_t start = (address & 0x3ffffU) / 16;
  constexpr std::uint64_t pattern_stride = pattern_bytes / 16;
  constexpr std::uint64_t swizzle_128_bytes = 1;
  return (start | pattern_stride << 32 | swizzle_128_bytes << 62) +
         static_cast<std::uint64_t>(step * step_bytes / 16);
}

}  // namespace clusterbench::kernels::hopper
