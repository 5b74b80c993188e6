// Moves a warp's sums to C through shared memory, so that the warp need not wait for the stores.
#pragma once

#include "kernels/matmul/hopper/pipeline.hpp"
#include "kernels/matmul/hopper/target.hpp"

namespace clusterbench::kernels::hopper {

/// A warp's sums leave in boxes of 16 rows by 32 columns of C, or of 32 by 16 if the tile is
/// transposed.
inline constexpr int box_cols = line_bytes / 4;
inline constexpr int sums_in_box = warp_lines * box_cols / warp_lanes;

/// With two boxes, one is filled while the other leaves.
template <int Boxes>
struct alignas(pattern_bytes) Outbox {
  std::byte boxes[Boxes][warp_lines * line_bytes];
};

template <typename S, int Boxes>
class Epilogue {
 public:
  __device__ Epilogue(Outbox<Boxes>& outbox, const Launch& launch, const Maps& maps)
      : outbox_(outbox), launch_(launch), maps_(maps) {}

  /// Sends the warp's box that starts `offset` lines into the second operand. `provide` gets a
  /// function, which it calls with this thread's sums of that box.
  template <typename Provide>
  __device__ void send(const Target& target, int offset, Provide provide) {
    if (offset >= target.width) return;
    const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
    const std::uint32_t box = ptx::shared_address(outbox_.boxes[turn_ ^= Boxes - 1]);
    if (lane == 0) ptx::await_stored_boxes<Boxes - 1>();
    __syncwarp();
    // Of each 8 columns, a thread has two neighbours in one row, and the same 8 rows further down.
    const auto row_of = [&](int i) { return lane / 4 + i / 2 % 2 * 8; };
    const auto col_of = [&](int i) { return i / 4 * 8 + lane % 4 * 2 + i % 2; };
    if (launch_.is_transposed) {
      // Rows of 64 bytes have a swizzle of their own, which goes by pairs of rows.
      provide([&](const S* sums) {
#pragma unroll
        for (int i = 0; i < sums_in_box; ++i)
          ptx::store_shared(box + col_of(i) * 64 + (row_of(i) * 4 ^ lane % 4 * 16), sums[i]);
      });
    } else {
      provide([&](const S* sums) {
#pragma unroll
        for (int i = 0; i < sums_in_box; i += 2)
          ptx::store_shared(box + swizzled(row_of(i), col_of(i) * 4), sums[i], sums[i + 1]);
      });
    }
    ptx::fence_shared();
    __syncwarp();
    if (lane != 0) return;
    const int row = target.row + (launch_.is_transposed ? offset : 0);
    const int col = target.col + (launch_.is_transposed ? 0 : offset);
    const CUtensorMap& map = maps_.blocks[target.is_partial ? 1 : 0];
    if (launch_.accumulate && !target.is_partial) {
      ptx::add_box(map, col, row, box);
    } else {
      ptx::store_box(map, col, row, box,
                     target.is_partial ? CachePolicy::usual : CachePolicy::evict_first);
    }
  }

  /// Shared memory must outlive the last boxes.
  __device__ void finish() { ptx::await_stored_boxes<0>(); }

 private:
  Outbox<Boxes>& outbox_;
  const Launch& launch_;
  const Maps& maps_;
  int turn_ = 0;
};

}  // namespace clusterbench::kernels::hopper
