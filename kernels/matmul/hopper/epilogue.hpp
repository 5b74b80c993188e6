// Moves a warp's sums to C through shared memory, so that the warp need not wait for the stores.
#pragma once

#include "kernels/matmul/hopper/pipeline.hpp"

namespace clusterbench::kernels::hopper {

/// A warp's sums leave in boxes of 16 rows by 32 columns of C, or of 32 by 16 if the tile is
/// transposed.
inline constexpr int box_cols = line_bytes / 4;
inline constexpr int sums_in_box = warp_lines * box_cols / warp_lanes;

/// One box is filled while the other leaves.
struct alignas(pattern_bytes) Outbox {
  std::byte boxes[2][warp_lines * line_bytes];
};

template <typename S>
class Epilogue {
 public:
  __device__ Epilogue(Outbox& outbox, const Launch& launch, const Maps& maps, int warp)
      : outbox_(outbox), launch_(launch), maps_(maps), warp_(warp) {}

  /// The boxes that follow belong to `piece`.
  __device__ void aim(const Piece& piece) {
    const int own = warp_ * warp_lines;
    const int first = launch_.first_line(0, piece) + own;
    const int second = launch_.first_line(1, piece);
    width_ = first < launch_.sides[0].extent ? launch_.sides[1].extent - second : 0;
    row_ = launch_.is_transposed ? second : first;
    col_ = launch_.is_transposed ? first : second;
    is_partial_ = piece.slot != Piece::in_c;
    if (!is_partial_) return;
    row_ += piece.slot * launch_.schedule.tile.rows - piece.row;
    col_ -= piece.col;
  }

  [[nodiscard]] __device__ bool has_boxes() const { return width_ > 0; }

  /// `sums` are this thread's of the warp's box number `index`.
  __device__ void send(const S* sums, int index) {
    const int offset = index * box_cols;
    if (offset >= width_) return;
    const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
    std::byte* const box = outbox_.boxes[turn_ ^= 1];
    if (lane == 0) ptx::await_stored_boxes<1>();
    __syncwarp();
    // Of each 8 columns, a thread has two neighbours in one row, and the same 8 rows further down.
    const auto row_of = [&](int i) { return lane / 4 + i / 2 % 2 * 8; };
    const auto col_of = [&](int i) { return i / 4 * 8 + lane % 4 * 2 + i % 2; };
    if (launch_.is_transposed) {
      // Rows of 64 bytes have a swizzle of their own, which goes by pairs of rows.
#pragma unroll
      for (int i = 0; i < sums_in_box; ++i)
        *reinterpret_cast<S*>(box + col_of(i) * 64 + (row_of(i) * 4 ^ lane % 4 * 16)) = sums[i];
    } else {
#pragma unroll
      for (int i = 0; i < sums_in_box; i += 2)
        *reinterpret_cast<Pair*>(box + swizzled(row_of(i), col_of(i) * 4)) = {sums[i], sums[i + 1]};
    }
    ptx::fence_shared();
    __syncwarp();
    if (lane != 0) return;
    const int row = row_ + (launch_.is_transposed ? offset : 0);
    const int col = col_ + (launch_.is_transposed ? 0 : offset);
    if (launch_.accumulate && !is_partial_) {
      ptx::add_box(maps_.c, col, row, ptx::shared_address(box));
    } else {
      ptx::store_box(is_partial_ ? maps_.partial_sums : maps_.c, col, row,
                     ptx::shared_address(box));
    }
  }

  /// Shared memory must outlive the last boxes.
  __device__ void finish() { ptx::await_stored_boxes<0>(); }

 private:
  struct alignas(8) Pair {
    S first;
    S second;
  };

  Outbox& outbox_;
  const Launch& launch_;
  const Maps& maps_;
  int warp_;
  int turn_ = 0;
  bool is_partial_ = false;
  int width_ = 0;  ///< how many of the warp's lines of the second operand give sums inside C
  int row_ = 0;
  int col_ = 0;
};

}  // namespace clusterbench::kernels::hopper
