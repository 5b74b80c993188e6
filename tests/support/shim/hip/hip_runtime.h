// Runs HIP kernels on the host from their real source: a fiber for each thread of a block, and
// one block after another.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstring>
#include <functional>
#include <type_traits>
#include <utility>

#include "hip_runtime_api.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): HIP's own names
#define __global__
#define __device__
#define __forceinline__ inline
#define __shared__ static
#define __launch_bounds__(...)

#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...) \
  run_grid(grid, block, shared_bytes, stream, [&] { kernel(__VA_ARGS__); })

#define HIP_DYNAMIC_SHARED(type, name) auto* const name = static_cast<type*>(shared_of_launch);

#define __sinf std::sin
#define __cosf std::cos
#define rsqrtf(x) (1 / std::sqrt(x))

struct dim3 {
  explicit dim3(unsigned size = 1) : x(size) {}
  unsigned x;
};

inline dim3 threadIdx;
inline dim3 blockIdx;
inline dim3 blockDim;
inline dim3 gridDim;
inline int warpSize = 32;
inline void* shared_of_launch = nullptr;
/// A block's index, from its turn. A kernel that waits for a block whose turn comes later hangs.
inline std::function<unsigned(unsigned turn, unsigned blocks)> block_order;

void run_grid(dim3 grid, dim3 block, unsigned shared_bytes, hipStream_t stream,
              const std::function<void()>& thread);

void __syncthreads();
int __shfl_xor(int value, int mask, int width);
unsigned long long __ballot(bool vote);
inline void __syncwarp() { __ballot(false); }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline unsigned __popcll(unsigned long long bits) {
  return static_cast<unsigned>(__builtin_popcountll(bits));
}

template <typename T>
T atomicAdd(T* address, std::type_identity_t<T> value) {
  return std::exchange(*address, *address + value);
}

template <typename T>
T atomicOr(T* address, std::type_identity_t<T> bits) {
  return std::exchange(*address, *address | bits);
}

inline unsigned atomicCAS(unsigned* address, unsigned expected, unsigned value) {
  return std::exchange(*address, *address == expected ? value : *address);
}

/// A copy spoils its destination when it starts, and lands only when it is waited for.
void __pipeline_memcpy_async(void* to, const void* from, std::size_t bytes);
void __pipeline_commit();
void __pipeline_wait_prior(std::size_t pending);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

#include "mfma.h"
