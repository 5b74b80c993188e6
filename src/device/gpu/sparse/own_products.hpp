// The `naive` and `tuned` products. The shim runs them too, with its own way to queue a launcher.
#pragma once

#include <hip/hip_runtime_api.h>

#include "device/device.hpp"

namespace clusterbench::gpu {

struct KernelTarget {
  Device& device;
  std::int64_t compute_units;
  std::int64_t shared_bytes;  ///< the most that a block of threads can have
  /// Has the launcher called with the stream of the device's main queue.
  std::function<void(const std::function<void(hipStream_t)>&)> submit;
};

PreparedCall prepare_own_product(const KernelTarget& target, SparseKernel kernel,
                                 const CsrProduct& product);

}  // namespace clusterbench::gpu
