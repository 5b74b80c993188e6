#pragma once

#include "kernels/matmul/store.hpp"
#include "kernels/matmul/tiling.hpp"
#include "kernels/portability/launch.hpp"

namespace clusterbench::kernels {

/// The elements of C that one thread keeps in registers.
///
/// 32 threads form a group of 4 by 8 thread tiles; a 64-wide warp covers two of them. A thread's
/// rows and columns are spread in packs over its group's, so that the warp reads shared memory
/// without bank conflicts.
template <typename Shape>
class ThreadTile {
  using T = typename Shape::Element;
  using S = Wrapping<T>;
  static constexpr int rows = Shape::thread_rows;
  static constexpr int cols = Shape::thread_cols;
  static constexpr int pack = Pack<T>::size;
  static constexpr int lane_rows = RegisterTile::lane_rows;
  static constexpr int lane_cols = RegisterTile::lane_cols;
  static constexpr int groups_across = Shape::cols / (lane_cols * cols);

 public:
  /// What the tile needs of A and B at one depth.
  struct Fragment {
    Pack<T> a[rows / pack];
    Pack<T> b[cols / pack];
  };

  __device__ ThreadTile() {
    const int group = thread_in_block() / (lane_rows * lane_cols);
    const int lane = thread_in_block() % (lane_rows * lane_cols);
    // Each four lanes form a 2 by 2 square, which lets shared memory serve them as broadcasts.
    row_pack_ =
        group / groups_across * lane_rows * rows / pack + lane / (2 * lane_cols) * 2 + lane % 2;
    col_pack_ = group % groups_across * lane_cols * cols / pack + lane / 2 % lane_cols;
  }

  __device__ void read(Fragment& fragment, const typename Shape::Stage& stage, int depth) const {
#pragma unroll
    for (int i = 0; i < rows / pack; ++i)
      fragment.a[i] = stage.a.packs[depth][stage.a.place(row_pack_ + i * lane_rows, depth)];
#pragma unroll
    for (int j = 0; j < cols / pack; ++j)
      fragment.b[j] = stage.b.packs[depth][stage.b.place(col_pack_ + j * lane_cols, depth)];
  }

  /// Zigzags, so that every multiply-add shares an operand with the one before.
  __device__ void add(const Fragment& fragment) {
#pragma unroll
    for (int j = 0; j < cols; ++j) {
#pragma unroll
      for (int step = 0; step < rows; ++step) {
        const int i = j % 2 == 0 ? step : rows - 1 - step;
        sums_[i][j / pack].values[j % pack] +=
            static_cast<S>(fragment.a[i / pack].values[i % pack]) *
            static_cast<S>(fragment.b[j / pack].values[j % pack]);
      }
    }
  }

  __device__ void store(const Product& part) {
    const auto row_of = [&](int i) { return (row_pack_ + i / pack * lane_rows) * pack + i % pack; };
    store_runs(part.c, part.accumulate, row_of, col_pack_ * pack, lane_cols * pack, sums_);
  }

 private:
  int row_pack_;
  int col_pack_;
  Run<S, pack> sums_[rows][cols / pack]{};
};

}  // namespace clusterbench::kernels
