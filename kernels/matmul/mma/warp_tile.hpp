#pragma once

#include <cstddef>

#include "kernels/matmul/lines.hpp"
#include "kernels/matmul/store.hpp"
#include "kernels/portability/launch.hpp"

namespace clusterbench::kernels::mma {

/// The elements of C that one warp keeps in registers, as squares of 16 by 16.
///
/// `Instruction` is all that differs between GPUs. It reads a `Fragment` of 16 lines by
/// `step_bytes`, and adds the product of two to a square's `Sums`, in `parts` groups of columns. Of
/// those sums, a lane has `lane_rows` rows, each with `lane_runs` evenly spread runs of `run_size`
/// neighbours.
template <typename Instruction, int Rows, int Cols, int WarpsAcross>
class WarpTile {
  static constexpr int side = 16;
  static constexpr int down = Rows / side;
  static constexpr int across = Cols / side;

 public:
  struct Fragment {
    typename Instruction::Fragment a[down];
    typename Instruction::Fragment b[across];
  };

  template <typename Stage>
  __device__ void read(Fragment& fragment, const Stage& stage, int step) const {
#pragma unroll
    for (int i = 0; i < down; ++i) {
      fragment.a[i] = Instruction::template read<true>(
          stage.a + (first_row() + i * side) * line_bytes, lane(), step);
    }
#pragma unroll
    for (int j = 0; j < across; ++j) {
      fragment.b[j] = Instruction::template read<false>(
          stage.b + (first_col() + j * side) * line_bytes, lane(), step);
    }
  }

  /// Zigzags, so that every instruction shares an operand with the one before.
  __device__ void add(const Fragment& fragment) {
    constexpr int columns = across * Instruction::parts;
    constexpr int length = Instruction::goes_down ? down : columns;
#pragma unroll
    for (int step = 0; step < down * columns; ++step) {
      const int leg = step / length;
      const int along = leg % 2 == 0 ? step % length : length - 1 - step % length;
      const int i = Instruction::goes_down ? along : leg;
      const int column = Instruction::goes_down ? leg : along;
      const int j = column / Instruction::parts;
      Instruction::add(sums_[i][j], fragment.a[i], fragment.b[j], column % Instruction::parts);
    }
  }

  __device__ void store(const Product& part) const {
    using S = Wrapping<decltype(sums_[0][0].at(0, 0, 0))>;
    constexpr int per_square = Instruction::lane_runs;
    constexpr int lane_rows = Instruction::lane_rows;
    Run<S, Instruction::run_size> runs[down * lane_rows][across * per_square];
#pragma unroll
    for (int line = 0; line < down * lane_rows; ++line) {
#pragma unroll
      for (int run = 0; run < across * per_square; ++run) {
        const auto& square = sums_[line / lane_rows][run / per_square];
#pragma unroll
        for (int i = 0; i < Instruction::run_size; ++i) {
          runs[line][run].values[i] =
              static_cast<S>(square.at(line % lane_rows, run % per_square, i)) *
              static_cast<S>(Instruction::scale);
        }
      }
    }
    const auto row_of = [](int line) {
      return first_row() + line / lane_rows * side + Instruction::row(lane(), line % lane_rows);
    };
    store_runs(part.c, part.accumulate, row_of, first_col() + Instruction::first_col(lane()),
               side / per_square, runs);
  }

 private:
  __device__ static int lane() { return thread_in_block() % Instruction::lanes; }
  __device__ static int warp() { return thread_in_block() / Instruction::lanes; }
  __device__ static int first_row() { return warp() / WarpsAcross * Rows; }
  __device__ static int first_col() { return warp() % WarpsAcross * Cols; }

  typename Instruction::Sums sums_[down][across]{};
};

}  // namespace clusterbench::kernels::mma
