#pragma once

#include <hip/hip_runtime.h>

#include <cstdint>

namespace clusterbench::kernels {

/// 32 or 64, and no compile-time constant in current ROCm.
__device__ inline int warp_width() {
#ifdef __CUDACC__
  return 32;  // NVIDIA's `warpSize` is unknown to the compiler's first stage
#else
  return warpSize;
#endif
}

__device__ inline int lane() { return static_cast<int>(threadIdx.x) & (warp_width() - 1); }

/// The value of the lane whose index differs in the bits of `mask`. The whole warp must call it.
template <typename T>
__device__ T shuffle_xor(T value, int mask) {
  static_assert(sizeof(T) % sizeof(int) == 0);
  int words[sizeof(T) / sizeof(int)];
  memcpy(words, &value, sizeof(T));
  for (int& word : words) {
#ifdef __CUDACC__
    word = __shfl_xor_sync(0xffffffffU, word, mask, warp_width());
#else
    word = __shfl_xor(word, mask, warp_width());
#endif
  }
  memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

/// Gives every lane the sum over its warp.
template <typename T>
__device__ T warp_sum(T value) {
  for (int mask = warp_width() / 2; mask > 0; mask /= 2) value += shuffle_xor(value, mask);
  return value;
}

}  // namespace clusterbench::kernels
