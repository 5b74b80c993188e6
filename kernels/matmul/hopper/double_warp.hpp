// A consumer's warp for f64, which wgmma lacks. It computes its share of a tile with mma.
#pragma once

#include "kernels/matmul/hopper/layers.hpp"
#include "kernels/matmul/hopper/target.hpp"
#include "kernels/matmul/hopper/turns.hpp"
#include "kernels/matmul/tile_options.hpp"

namespace clusterbench::kernels::hopper {

template <int Cols>
class DoubleWarp {
 public:
  static int room_bytes(const Launch& launch) { return Turns::room_bytes<Sums>(launch); }

  __device__ DoubleWarp(Ring& ring, const Launch& launch, const Maps& /*maps*/, int warp)
      : turns_(ring, launch, warp),
        consumer_(ring, launch, turns_.own(), launch.turns()),
        ring_(ring),
        launch_(launch),
        first_row_(turns_.place() / warps_across * row_parts * 16),
        first_col_(turns_.place() % warps_across * col_parts * 8) {}

  /// Computes the current piece, and advances.
  __device__ void compute(Pieces& pieces) {
    const int slices = turns_.take_share(pieces.current().slices);
    Sums sums{};
    Operands operands;
    if (slices > 0) start_step(operands, 0);
    const Target target(launch_, pieces.current(), first_row_, first_col_);
    // The matrix cores rest between two slices, so the prefetch of C stays out of the inner loop.
#pragma unroll 1
    for (int slice = 0, end = slices - 4;; end = slices) {
#pragma unroll 1
      for (; slice < end; ++slice) {
        // Reads can queue behind other warps' stores to C for so long that a fetch overtakes them.
        // So a stage goes back only after the round of the loop that has used what was read.
        if (slice > 0) consumer_.give_back();
        multiply_slice(sums, operands, slice + 1 < slices);
      }
      if (end == slices) break;
      target.prefetch<double>(launch_, 16 * row_parts, 8 * col_parts);
    }
    if (slices > 0) consumer_.give_back();
    constexpr int count = sizeof(Sums) / sizeof(double);
    turns_.add_up<count>(&sums[0][0][0]);
    if (turns_.own() == 0 &&
        (!may_have_layers(true, Cols) ||
         add_up_layers<count>(ring_, launch_, turns_.place(), &sums[0][0][0]))) {
#pragma unroll
      for (int i = 0; i < row_parts; ++i)
        target.store<col_parts>(launch_, &sums[i][0][0], 16 * i, 0);
    }
    pieces.advance();
  }

  __device__ void finish() {}

 private:
  /// A share that is nearer to a square in parts reuses its operands more, and draws less power.
  static constexpr int warps_across = Cols == 96 || Cols == 128 ? 4 : 2;
  /// The sums are parts of 16 by 8. In each, four neighbouring lanes share a row of A, and a column
  /// of B.
  static constexpr int row_parts = warps_across;
  static constexpr int col_parts = Cols / 8 / warps_across;
  using Sums = double[row_parts][col_parts][4];
  /// A slice has two steps. In each, a lane has two terms of all its rows, and of one column.
  using First = double[row_parts][4];
  using Second = double[2];

  /// While a part is multiplied, the next is read, also from one slice to the next.
  struct Operands {
    Consumer::Stage stage;
    First firsts[2];
    Second seconds[2];
  };

  __device__ __forceinline__ void start_step(Operands& operands, int step) {
    if (step == 0) {
      operands.stage = consumer_.stage(consumer_.next_stage());
      consumer_.take();
    }
    read(operands.firsts[step], operands.stage, step);
    read(operands.seconds[step * col_parts % 2], operands.stage, step, 0);
  }

  /// Its first step has been started.
  __device__ __forceinline__ void multiply_slice(Sums& sums, Operands& operands, bool starts_next) {
#pragma unroll
    for (int part = 0; part < 2 * col_parts; ++part) {
      const int step = part / col_parts;
      const int j = part % col_parts;
      if (j + 1 < col_parts) {
        read(operands.seconds[(part + 1) % 2], operands.stage, step, j + 1);
      } else if (step == 0 || starts_next) {
        start_step(operands, 1 - step);
      }
#pragma unroll
      for (int i = 0; i < row_parts; ++i)
        ptx::mma(sums[i][j], operands.firsts[step][i], operands.seconds[part % 2]);
    }
  }

  __device__ static int quad() { return static_cast<int>(threadIdx.x % warp_lanes / 4); }
  __device__ static int lane_in_quad() { return static_cast<int>(threadIdx.x % 4); }

  /// One of this lane's four terms of a slice. Their order is free if A and B agree on it, and
  /// this one has no bank conflicts.
  __device__ static double read(const std::byte* lines, int first_line, int term) {
    const int byte = lane_in_quad() / 2 * 64 + term * 16 + lane_in_quad() % 2 * 8;
    return *reinterpret_cast<const double*>(lines + first_line * line_bytes +
                                            swizzled(quad(), byte));
  }

  __device__ void read(First& first, const Consumer::Stage& stage, int step) const {
#pragma unroll
    for (int i = 0; i < row_parts; ++i) {
      for (int k = 0; k < 4; ++k)
        first[i][k] = read(stage.first, first_row_ + 16 * i + k % 2 * 8, 2 * step + k / 2);
    }
  }

  __device__ void read(Second& second, const Consumer::Stage& stage, int step, int part) const {
    for (int k = 0; k < 2; ++k) second[k] = read(stage.second, first_col_ + 8 * part, 2 * step + k);
  }

  Turns turns_;
  Consumer consumer_;
  Ring& ring_;
  const Launch& launch_;
  int first_row_;
  int first_col_;
};

}  // namespace clusterbench::kernels::hopper
