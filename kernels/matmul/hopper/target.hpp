#pragma once

#include "kernels/matmul/hopper/launch.hpp"
#include "kernels/matmul/store.hpp"

namespace clusterbench::kernels::hopper {

/// Where a warp's sums go: to C, or to the partial sums, whose slots lie one below the other.
struct Target {
  int row = 0;
  int col = 0;
  int width = 0;  ///< how many of the warp's lines of the second operand give sums inside C
  bool is_partial = false;

  Target() = default;

  /// The warp's lines of the two operands start this far into those of its block.
  __device__ Target(const Launch& launch, const Piece& piece, int first_offset, int second_offset)
      : is_partial(piece.slot != Piece::in_c) {
    const int first = launch.first_line(0, piece) + first_offset;
    const int second = launch.first_line(1, piece) + second_offset;
    width = first < launch.sides[0].extent ? launch.sides[1].extent - second : 0;
    row = launch.is_transposed ? second : first;
    col = launch.is_transposed ? first : second;
    if (!is_partial) return;
    row += piece.slot * launch.schedule.tile.rows - piece.row;
    col -= piece.col;
  }

  /// Additions that miss the cache queue up. So a few slices ahead of them, the warp asks for its
  /// part of C, which has `firsts` lines of the first operand and `seconds` of the second.
  template <typename S>
  __device__ void prefetch(const Launch& launch, int firsts, int seconds) const {
    if (!launch.accumulate || is_partial) return;
    const Block& c = launch.blocks[0];
    const int rows =
        min_of(launch.is_transposed ? seconds : firsts, static_cast<int>(c.rows) - row);
    const int cols =
        min_of(launch.is_transposed ? firsts : seconds, static_cast<int>(c.cols) - col);
    const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
    constexpr int step = 64 / sizeof(S);
#pragma unroll 1
    for (int i = lane / 2; i < rows; i += warp_lanes / 2) {
#pragma unroll 1
      for (int j = lane % 2 * step; j < cols; j += 2 * step)
        prefetch_line(&c.at<S>(row + i, col + j));
    }
    __syncwarp();
  }

  /// Stores a thread's sums of `Count` parts, each of 16 lines of the first operand by 8 of the
  /// second. Of a part it has two neighbours in one line of the first, and the same 8 lines on.
  template <int Count, typename S>
  __device__ void store(const Launch& launch, const S* sums, int first, int second) const {
    const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
    const Block& block = launch.blocks[is_partial ? 1 : 0];
    const bool flips = launch.is_transposed;
    first += lane / 4;
    second += lane % 4 * 2;
    const int own_row = row + (flips ? second : first);
    const int own_col = col + (flips ? first : second);
    const auto firsts_left = static_cast<int>(flips ? block.cols - own_col : block.rows - own_row);
    S* const own = in_device_memory(&block.at<S>(own_row, own_col));
    const auto for_each = [&](int step, std::int64_t second_stride, auto action) {
#pragma unroll
      for (int lower = 0; lower < 2; ++lower) {
        S* const line = own + 8 * lower * (flips ? 1 : block.stride);
        const int left = 8 * lower < firsts_left ? width - second : 0;
#pragma unroll
        for (int i = 0; i < 2 * Count; i += step) {
          const int place = i / 2 * 8 + i % 2;
          if (place < left)
            action(line + place * second_stride, sums + i / 2 * 4 + 2 * lower + i % 2);
        }
      }
    };
    if (launch.accumulate && !is_partial) {
      // No other thread adds to them, but an atomic addition does not wait for the old value.
      for_each(1, flips ? block.stride : 1, [](S* to, const S* sum) { atomicAdd(to, *sum); });
    } else if (flips) {
      for_each(1, block.stride, [](S* to, const S* sum) { *to = *sum; });
    } else {
      for_each(2, 1, [](S* to, const S* sum) {
        *reinterpret_cast<Run<S, 2>*>(to) = {sum[0], sum[1]};
      });
    }
  }
};

}  // namespace clusterbench::kernels::hopper
