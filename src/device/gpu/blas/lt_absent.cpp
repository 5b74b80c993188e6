#include "device/gpu/blas/methods.hpp"

namespace clusterbench::gpu {

std::unique_ptr<Library> open_blas_lt(Device& /*device*/, Span<std::byte> /*workspace*/) {
  return nullptr;
}

}  // namespace clusterbench::gpu
