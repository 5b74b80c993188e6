// The layers of a cluster split K, and add up their sums through each other's shared memory. A
// cluster's blocks always run together, so they may wait for each other.
#pragma once

#include "kernels/matmul/hopper/pipeline.hpp"
#include "kernels/matmul/store.hpp"

namespace clusterbench::kernels::hopper {

/// Every layer has a warp of this number, and one of those gets the sums of all, in a fixed order.
/// Returns whether this one does. A block can call it for only one piece.
template <int Count, typename S>
__device__ bool add_up_layers(Ring& ring, const Launch& launch, int warp, S* sums) {
  using Terms = Run<S, 16 / sizeof(S)>;
  constexpr int size = sizeof(Terms) / sizeof(S);
  constexpr int message_bytes = Count * warp_lanes * sizeof(S);
  const int others = launch.layers() - 1;
  if (others == 0) return true;
  const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
  const int receiver = warp >> (launch.cluster_bits - launch.layer_bits);
  const std::uint32_t barrier = ptx::shared_address(&ring.received[receiver]);
  const auto message = [&](int sender) {
    return reinterpret_cast<const Terms*>(ring.inbox(launch) +
                                          (receiver * others + sender) * message_bytes) +
           lane;
  };

  if (const int distance = (launch.own_layer() - warp) & others; distance > 0) {
    const int block = (static_cast<int>(blockIdx.x) - (distance << launch.layer_bits)) &
                      (launch.cluster_blocks() - 1);
    const std::uint32_t to =
        ptx::address_in_block(ptx::shared_address(message(distance - 1)), block);
    const std::uint32_t their_barrier = ptx::address_in_block(barrier, block);
#pragma unroll
    for (int i = 0; i < Count; i += size)
      ptx::send(to + i * warp_lanes * int{sizeof(S)}, sums + i, their_barrier);
    return false;
  }

  if (lane == 0) ptx::arrive_expecting(barrier, others * message_bytes);
  ptx::await_sent(barrier);
#pragma unroll 1
  for (int sender = 0; sender < others; ++sender) {
#pragma unroll
    for (int i = 0; i < Count; i += size) {
      const Terms terms = message(sender)[i / size * warp_lanes];
#pragma unroll
      for (int j = 0; j < size; ++j) sums[i + j] += terms.values[j];
    }
  }
  return true;
}

}  // namespace clusterbench::kernels::hopper
