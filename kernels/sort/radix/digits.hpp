#pragma once

#include "kernels/portability/launch.hpp"
#include "kernels/portability/warp.hpp"
#include "kernels/sort/radix/plan.hpp"

namespace clusterbench::kernels::radix {

template <typename Word>
__device__ std::uint32_t digit_of(Word key, int place) {
#ifdef __CUDACC__
  if constexpr (sizeof(Word) == 4) return __byte_perm(key, 0, 0x4440 + place);
#endif
  return static_cast<std::uint32_t>(key >> 8 * place) % digits;
}

/// The sum of the lower digits' counts, where thread d has the count of digit d. The whole block
/// must call it, and pass a barrier before `group_sums`, in shared memory, is used again.
template <typename Count>
__device__ Count sum_of_lower_digits(Count count, Count* group_sums) {
  const int digit = thread_in_block();
  Count lower = 0;
  if (digit < digits) {
#pragma unroll
    for (int mask = 1; mask < group_size; mask *= 2) {
      const Count others = shuffle_xor(count, mask);
      if ((digit & mask) != 0) lower += others;
      count += others;
    }
    if (digit % group_size == 0) group_sums[digit / group_size] = count;
  }
  __syncthreads();
  if (digit < digits) {
#pragma unroll
    for (int group = 0; group < digits / group_size - 1; ++group) {
      if (group < digit / group_size) lower += group_sums[group];
    }
  }
  return lower;
}

}  // namespace clusterbench::kernels::radix
