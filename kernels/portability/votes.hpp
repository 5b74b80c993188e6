// Votes among the lanes of a warp. The whole warp must call each function.
#pragma once

#include <cstdint>

#include "kernels/portability/warp.hpp"

namespace clusterbench::kernels {

/// Also orders the lanes' accesses to shared memory.
__device__ inline void sync_warp() {
#ifdef __HIP__
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#else
  __syncwarp();
#endif
}

__device__ inline int count_votes(bool vote) {
#ifdef __CUDACC__
  return __popc(__ballot_sync(0xffffffffU, vote));
#else
  return static_cast<int>(__popcll(__ballot(vote)));
#endif
}

/// All lanes call `action` with the number of each lane that votes.
template <typename Action>
__device__ void for_each_voter(bool vote, Action action) {
#ifdef __CUDACC__
  std::uint32_t voters = __ballot_sync(0xffffffffU, vote);
#else
  std::uint64_t voters = __ballot(vote);
#endif
  for (; voters != 0; voters &= voters - 1)
    action(static_cast<int>(__popcll(~voters & (voters - 1))));
}

#ifdef __CUDACC__
/// Removes from `lanes` those that differ from this one in the bits `bit` or 2 * `bit` of `value`.
/// From C++, the compiler makes three times as many instructions.
__device__ inline void keep_agreeing(std::uint32_t& lanes, std::uint32_t value, std::uint32_t bit) {
  asm volatile(
      "{ .reg .pred p, q; .reg .b32 a, b;"
      "  and.b32 a, %1, %2; setp.ne.u32 p, a, 0; vote.sync.ballot.b32 a, p, -1; @!p not.b32 a, a;"
      "  and.b32 b, %1, %3; setp.ne.u32 q, b, 0; vote.sync.ballot.b32 b, q, -1; @!q not.b32 b, b;"
      "  lop3.b32 %0, %0, a, b, 0x80; }"
      : "+r"(lanes)
      : "r"(value), "r"(bit), "r"(2 * bit));
}
#endif

/// A bit for each thread in this one's group of 32 that has the same `byte`.
__device__ inline std::uint32_t threads_with_same(std::uint32_t byte) {
#ifdef __CUDACC__
  // The compiler turns a register's bits into predicates all at once, and can run out of
  // predicates if it does so for a whole byte. So the upper half is tested in another register.
  std::uint32_t lanes = 0xffffffffU;
  keep_agreeing(lanes, byte, 0x1);
  keep_agreeing(lanes, byte, 0x4);
  keep_agreeing(lanes, byte << 4, 0x100);
  keep_agreeing(lanes, byte << 4, 0x400);
  return lanes;
#else
  std::uint32_t lanes = 0xffffffffU;
#pragma unroll
  for (int bit = 0; bit < 8; ++bit) {
    const std::uint32_t own = byte >> bit & 1;
    lanes &= static_cast<std::uint32_t>(__ballot(own != 0) >> (lane() & 32)) ^ (own - 1);
  }
  return lanes;
#endif
}

}  // namespace clusterbench::kernels
