#pragma once

#include "kernels/matmul/hopper/pipeline.hpp"

namespace clusterbench::kernels::hopper {

/// A warp's part when two warpgroups take the slices of one tile in turns. Each multiplies while
/// the other waits for its operands. With one turn, the warp has all slices.
class Turns {
 public:
  /// For the sums that the second turn hands to the first.
  template <typename Sums>
  static int room_bytes(const Launch& launch) {
    return (launch.turns() - 1) * launch.warps_in_turn() * warp_lanes * int{sizeof(Sums)};
  }

  __device__ Turns(Ring& ring, const Launch& launch, int warp)
      : ring_(ring),
        launch_(launch),
        own_(warp >= launch.warps_in_turn() ? 1 : 0),
        place_(warp - own_ * launch.warps_in_turn()),
        slices_to_skip_(own_) {}

  [[nodiscard]] __device__ int own() const { return own_; }
  /// Among the warps of that turn.
  [[nodiscard]] __device__ int place() const { return place_; }

  /// How many of the ring's next `slices` are this warp's. It can be none.
  __device__ int take_share(int slices) {
    const int share = (slices - slices_to_skip_ + launch_.turns() - 1) >> launch_.turn_bits;
    slices_to_skip_ += (share << launch_.turn_bits) - slices;
    return share;
  }

  /// The warp of the first turn gets the sums of both.
  template <int Count>
  __device__ void add_up(double* sums) const {
    if (launch_.turns() == 1) return;
    double* const room =
        ring_.room<double>(launch_) + place_ * Count * warp_lanes + threadIdx.x % warp_lanes;
    // The other warp may still be reading those of the last piece.
    ptx::synchronize_pair(place_);
    if (own_ == 1) {
#pragma unroll
      for (int i = 0; i < Count; ++i) room[i * warp_lanes] = sums[i];
    }
    ptx::synchronize_pair(place_);
    if (own_ == 0) {
#pragma unroll
      for (int i = 0; i < Count; ++i) sums[i] += room[i * warp_lanes];
    }
  }

 private:
  Ring& ring_;
  const Launch& launch_;
  int own_;
  int place_;
  int slices_to_skip_;
};

}  // namespace clusterbench::kernels::hopper
