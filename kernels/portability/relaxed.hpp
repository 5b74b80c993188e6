// Words by which the blocks of one launch tell each other something. An access is whole, passes
// the compute unit's own cache, and orders nothing else.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdint>

namespace clusterbench::kernels {

__device__ inline std::uint64_t load_relaxed(const std::uint64_t* address) {
#if defined(__CUDACC__)
  std::uint64_t value = 0;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(address));
  return value;
#elif defined(__HIP__)
  return __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
  return *address;
#endif
}

__device__ inline void store_relaxed(std::uint64_t* address, std::uint64_t value) {
#if defined(__CUDACC__)
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(address), "l"(value));
#elif defined(__HIP__)
  __hip_atomic_store(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
  *address = value;
#endif
}

}  // namespace clusterbench::kernels
