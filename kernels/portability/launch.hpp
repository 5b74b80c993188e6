#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "kernels/data/arithmetic.hpp"

namespace clusterbench::kernels {

/// NVIDIA gives a kernel more than 48 KiB of shared memory only on request.
template <typename Kernel>
void request_shared([[maybe_unused]] Kernel kernel, [[maybe_unused]] int bytes) {
#ifdef __CUDACC__
  if (bytes > 48 << 10) {
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  }
#endif
}

/// Queues a kernel on a one-dimensional grid, with `shared_bytes` for its `dynamic_shared`. A fault
/// shows in hipGetLastError().
template <typename... Parameters, typename... Arguments>
void launch_with_shared(void (*kernel)(Parameters...), std::int64_t blocks, int threads,
                        int shared_bytes, hipStream_t stream, const Arguments&... arguments) {
  if (blocks == 0) return;
  request_shared(kernel, shared_bytes);
  hipLaunchKernelGGL(kernel, dim3(static_cast<unsigned>(blocks)),
                     dim3(static_cast<unsigned>(threads)), static_cast<unsigned>(shared_bytes),
                     stream, arguments...);
}

template <typename Kernel, typename... Arguments>
void launch(Kernel kernel, std::int64_t blocks, int threads, hipStream_t stream,
            const Arguments&... arguments) {
  launch_with_shared(kernel, blocks, threads, 0, stream, arguments...);
}

/// Calls `action` with `index`, which is below `Count`, as a constant.
template <std::size_t Count, typename Action>
void with_index(int index, Action action) {
  if constexpr (Count > 1) {
    if (index < int{Count} - 1) return with_index<Count - 1>(index, action);
  }
  action(std::integral_constant<std::size_t, Count - 1>{});
}

template <typename T>
__device__ T* dynamic_shared() {
  HIP_DYNAMIC_SHARED(std::uint64_t, words)
  return reinterpret_cast<T*>(words);
}

/// Blocks for a grid-stride loop. The cap keeps the thread count below AMD's limit of 2^32.
inline std::int64_t blocks_for(std::int64_t items, std::int64_t items_per_block) {
  return std::min<std::int64_t>(ceil_div(items, items_per_block), 1 << 20);
}

__device__ inline int thread_in_block() { return static_cast<int>(threadIdx.x); }

__device__ inline std::int64_t thread_in_grid() {
  return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline std::int64_t threads_in_grid() { return std::int64_t{gridDim.x} * blockDim.x; }

}  // namespace clusterbench::kernels
