// How Hopper's matrix cores and copy engine are told about their operands. Plain arithmetic.
#pragma once

#include <cstdint>

#include "kernels/matmul/lines.hpp"

namespace clusterbench::kernels::hopper {

/// How long the L2 cache keeps what the copy engine moves, as `createpolicy` encodes it.
enum class CachePolicy : std::uint64_t { usual = 0x10ULL << 56, evict_first = 0x12fULL << 52 };

/// The registers of a consumer's thread, when the producer's warpgroup has given up all but 24.
constexpr int consumer_registers(int first_lines) { return (512 - 32) / (first_lines / 64); }

/// The depth that one wgmma multiplies, for every type.
inline constexpr int step_bytes = 32;

/// A descriptor counts addresses and strides in this many bytes.
inline constexpr int descriptor_unit = 16;

/// A shared address in a descriptor's units. Inside a cluster, its higher bits name the block.
HOST_DEVICE constexpr std::uint32_t descriptor_start(std::uint32_t address) {
  return (address & 0x3ffffU) / descriptor_unit;
}

/// Describes to wgmma one step of the lines at `start`.
HOST_DEVICE constexpr std::uint64_t matrix_descriptor(std::uint32_t start, int step) {
  constexpr std::uint64_t pattern_stride = pattern_bytes / descriptor_unit;
  constexpr std::uint64_t swizzle_128_bytes = 1;
  return (start | pattern_stride << 32 | swizzle_128_bytes << 62) +
         static_cast<std::uint64_t>(step * step_bytes / descriptor_unit);
}

}  // namespace clusterbench::kernels::hopper
