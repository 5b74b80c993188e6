// All that Hopper's kernel is told.
#pragma once

#include <cuda.h>

#include "kernels/matmul/hopper/layout.hpp"
#include "kernels/matmul/schedule.hpp"

namespace clusterbench::kernels::hopper {

inline constexpr int warp_lanes = 32;
/// A consumer's warp takes this many lines of the first operand, or their worth.
inline constexpr int warp_lines = 16;

/// Makes the compiler keep `value` in a register, by hiding where it came from.
template <typename T>
__device__ T pinned(T value) {
  return __shfl_xor_sync(~0U, value, 0);
}

/// Pins it too, and tells the compiler that all lanes of the warp have the same.
template <typename T>
__device__ T uniform(T value) {
  return __shfl_sync(~0U, value, 0);
}

/// One operand, as a block sees it. A layer of a cluster is a grid of blocks. Along one side they
/// have different lines of an operand. Along the other they have the same lines, of which each
/// fetches one box for all.
struct Side {
  int extent;         ///< the operand's lines
  int padded_extent;  ///< to whole patterns of shared memory
  int lines;          ///< of a block's tile
  int box_lines;
  int last_place;       ///< of the blocks with different lines, whose count is a power of two
  int stride_bits;      ///< those lie this power of two apart in the cluster
  int first_receivers;  ///< a bit for each block that has the first lines
  CachePolicy policy;

  [[nodiscard]] __device__ int place() const {
    return static_cast<int>(blockIdx.x) >> stride_bits & last_place;
  }
};

struct OperandMaps {
  CUtensorMap box;
  CUtensorMap last_box;
};

/// For the copy engine.
struct Maps {
  OperandMaps operands[2];
  CUtensorMap blocks[2];
};

/// The matrix cores take 64, 128 or 192 lines of their first operand, and many widths of their
/// second. The first is A, unless the tile is transposed.
struct Launch {
  Side sides[2];
  int cluster_bits;  ///< a cluster has this power of two blocks
  int layer_bits;    ///< and each of its layers this power
  int inbox_bytes;   ///< for the sums of the other layers
  int stage_bytes;   ///< a slice of the first operand, and then one of the second
  int stages;        ///< a multiple of the turns, so that each stage belongs to one
  int turn_bits;     ///< 1 if two warpgroups take the slices in turns, and else 0
  bool is_transposed;
  bool accumulate;
  Schedule schedule;
  Block blocks[2];  ///< C, and the partial sums

  [[nodiscard]] HOST_DEVICE bool is_a(int operand) const { return (operand == 0) != is_transposed; }
  [[nodiscard]] HOST_DEVICE int cluster_blocks() const { return 1 << cluster_bits; }
  [[nodiscard]] HOST_DEVICE int layer_blocks() const { return 1 << layer_bits; }
  [[nodiscard]] HOST_DEVICE int layers() const { return cluster_blocks() >> layer_bits; }
  [[nodiscard]] HOST_DEVICE int turns() const { return 1 << turn_bits; }
  [[nodiscard]] HOST_DEVICE int warps_in_turn() const { return sides[0].lines / warp_lines; }
  [[nodiscard]] HOST_DEVICE int consumer_warps() const { return turns() * warps_in_turn(); }

  [[nodiscard]] __device__ int own_layer() const {
    return (static_cast<int>(blockIdx.x) & (cluster_blocks() - 1)) >> layer_bits;
  }

  /// This block's first line of an operand.
  [[nodiscard]] __device__ int first_line(int operand, const Piece& piece) const {
    return (is_a(operand) ? piece.row : piece.col) + sides[operand].place() * sides[operand].lines;
  }
};

}  // namespace clusterbench::kernels::hopper
