#pragma once

#include <hip/hip_runtime.h>

namespace clusterbench::kernels {

/// The values that one 16-byte access moves.
template <typename T>
struct alignas(16) Pack {
  static constexpr int size = 16 / sizeof(T);
  T values[size];
};

#ifdef CLUSTERBENCH_ASYNC_COPY
inline constexpr bool has_async_copy = true;
#else
inline constexpr bool has_async_copy = false;
#endif

/// Starts a copy from device to shared memory, if it is `wanted`. It has landed once its batch has
/// been awaited.
template <typename T>
__device__ void start_copy(Pack<T>* shared, const Pack<T>* global, bool wanted) {
#if defined(CLUSTERBENCH_ASYNC_COPY) && defined(__CUDACC__)
  // A branch would keep the compiler from mixing the copies in among the arithmetic.
  asm volatile(
      "{ .reg .pred wanted; setp.ne.b32 wanted, %2, 0; @wanted cp.async.cg.shared.global [%0], "
      "[%1], 16; }" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(shared))),
      "l"(global), "r"(int{wanted})
      : "memory");
#elif defined(CLUSTERBENCH_ASYNC_COPY)
  if (wanted) __pipeline_memcpy_async(shared, global, sizeof(Pack<T>));
#else
  if (wanted) *shared = *global;
#endif
}

__device__ inline void close_copy_batch() {
#ifdef CLUSTERBENCH_ASYNC_COPY
  __pipeline_commit();
#endif
}

/// Waits for this thread's batches, all but the newest `Pending`.
template <int Pending>
__device__ void await_copy_batches() {
#ifdef CLUSTERBENCH_ASYNC_COPY
  __pipeline_wait_prior(Pending);
#endif
}

}  // namespace clusterbench::kernels
