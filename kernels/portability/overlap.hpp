// Lets a kernel start while the one before it ends. NVIDIA's GPUs can from Hopper on, and on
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

struct EarlyGrid {
  std::int64_t blocks = 0;
  int threads = 0;
  int shared_bytes = 0;
  int cluster_blocks = 1;  ///< more only for a kernel that is written for Hopper
};

/// Like `launch`, for a kernel whose threads all call `await_previous_kernel`.
template <auto Kernel, typename... Arguments>
void launch_early(const EarlyGrid& grid, hipStream_t stream, const Arguments&... arguments) {
#ifdef __CUDACC__
  request_shared(Kernel, grid.shared_bytes);
  cudaLaunchAttribute attributes[]{{.id = cudaLaunchAttributeProgrammaticStreamSerialization},
                                   {.id = cudaLaunchAttributeClusterDimension}};
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  attributes[1].val.clusterDim = {static_cast<unsigned>(grid.cluster_blocks), 1, 1};
  const unsigned wanted = grid.cluster_blocks > 1 ? 2 : 1;
  const cudaLaunchConfig_t config{static_cast<unsigned>(grid.blocks),
                                  static_cast<unsigned>(grid.threads),
                                  static_cast<std::size_t>(grid.shared_bytes),
                                  stream,
                                  attributes,
                                  built_capability<Kernel>() >= 90 ? wanted : 0U};
  cudaLaunchKernelEx(&config, Kernel, arguments...);
#else
  launch_with_shared(Kernel, grid.blocks, grid.threads, grid.shared_bytes, stream, arguments...);
#endif
}

}  // namespace clusterbench::kernels
