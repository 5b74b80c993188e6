// Lets a short kernel start while the one before it ends. NVIDIA's GPUs can from Hopper on, and on
// others the two simply run one after the other.
#pragma once

#include "kernels/portability/launch.hpp"

namespace clusterbench::kernels {

/// Says that this block is nearly done.
__device__ inline void invite_next_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Waits until the kernel before has ended, and its stores can be seen.
__device__ inline void await_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#ifdef __CUDACC__
/// The compute capability that the code of a kernel was built for, which may be below the GPU's.
template <auto Kernel>
int built_capability() {
  // A process works on one GPU.
  static const int capability = [] {
    cudaFuncAttributes attributes{};
    cudaFuncGetAttributes(&attributes, Kernel);
    return attributes.ptxVersion;
  }();
  return capability;
}
#endif

/// Like `launch`, for a kernel whose threads all call `await_previous_kernel`.
template <auto Kernel, typename... Arguments>
void launch_early(std::int64_t blocks, int threads, hipStream_t stream,
                  const Arguments&... arguments) {
#ifdef __CUDACC__
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{static_cast<unsigned>(blocks),
                                  static_cast<unsigned>(threads),
                                  0,
                                  stream,
                                  &early,
                                  built_capability<Kernel>() >= 90 ? 1U : 0U};
  cudaLaunchKernelEx(&config, Kernel, arguments...);
#else
  launch(Kernel, blocks, threads, stream, arguments...);
#endif
}

}  // namespace clusterbench::kernels
