#pragma once

#include <hip/hip_runtime.h>

#include <cstdint>
#include <type_traits>

namespace clusterbench::kernels {

#ifdef __CUDACC__
/// NVIDIA's loads with a hint for the caches take only built-in types.
template <typename T, typename Load>
__device__ T load_as_words(const T* address, Load load) {
  using Long = std::conditional_t<sizeof(T) == 8, long long, longlong2>;
  using Words = std::conditional_t<sizeof(T) == 2, unsigned short,
                                   std::conditional_t<sizeof(T) == 4, int, Long>>;
  static_assert(sizeof(Words) == sizeof(T) && alignof(Words) == alignof(T));
  const Words words = load(reinterpret_cast<const Words*>(address));
  T value;
  memcpy(&value, &words, sizeof(T));
  return value;
}
#endif

/// Starts to bring the 32 bytes around `address` into the nearest cache, where there is a way.
__device__ inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDACC__
  asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
#endif
}

/// Loads a value that other blocks will need again, but this one will not.
template <typename T>
__device__ T load_past_l1(const T* address) {
#ifdef __CUDACC__
  return load_as_words(address, [](const auto* words) { return __ldcg(words); });
#else
  return *address;
#endif
}

/// Loads a value that will not be needed again, so that the caches drop it first.
template <typename T>
__device__ T load_once(const T* address) {
#if defined(__CUDACC__)
  return load_as_words(address, [](const auto* words) { return __ldcs(words); });
#elif defined(__HIP__)
  if constexpr (std::is_arithmetic_v<T>) {
    return __builtin_nontemporal_load(address);
  } else {
    using Words = std::uint32_t __attribute__((ext_vector_type(sizeof(T) / 4)));
    return __builtin_bit_cast(T,
                              __builtin_nontemporal_load(reinterpret_cast<const Words*>(address)));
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
#elif defined(__HIP_DEVICE_COMPILE__)
  // By way of a number, because the compiler drops a cast there and back.
  address = (T*)(__attribute__((address_space(1))) T*)reinterpret_cast<std::uintptr_t>(address);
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
