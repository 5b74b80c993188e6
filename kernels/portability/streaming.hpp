#pragma once

#include <hip/hip_runtime.h>

#include <type_traits>

namespace clusterbench::kernels {

/// Loads a value that will not be needed again, so that the caches drop it first.
template <typename T>
__device__ T load_once(const T* address) {
#if defined(__CUDACC__)
  using Words = std::conditional_t<sizeof(T) == 4, int,
                                   std::conditional_t<sizeof(T) == 8, long long, longlong2>>;
  static_assert(sizeof(Words) == sizeof(T) && alignof(Words) == alignof(T));
  const Words words = __ldcs(reinterpret_cast<const Words*>(address));
  T value;
  memcpy(&value, &words, sizeof(T));
  return value;
#elif defined(__HIP__)
  if constexpr (std::is_arithmetic_v<T>) {
    return __builtin_nontemporal_load(address);
  } else {
    return *address;
  }
#else
  return *address;
#endif
}

/// Says where a pointer of unknown origin leads. The compiler would else have to assume that a
/// store through it can change shared memory.
template <typename T>
__device__ T* in_device_memory(T* address) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
#endif
  return address;
}

/// Starts to bring the 128 bytes around `address` into the L2 cache. Only NVIDIA's GPUs can.
__device__ inline void prefetch_line([[maybe_unused]] const void* address) {
#ifdef __CUDACC__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

}  // namespace clusterbench::kernels
