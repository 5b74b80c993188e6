#include "device/gpu/blas/methods.hpp"

#include <algorithm>
#include <array>

#include "device/gpu/vendor.hpp"

namespace clusterbench::gpu {

void check_blas(hipblasStatus_t status, std::string_view doing) {
  if (status != HIPBLAS_STATUS_SUCCESS) {
    throw device_error("{} failed: {}", doing, hipblasStatusToString(status));
  }
}

bool is_accepted(hipblasStatus_t status) {
  if (status == HIPBLAS_STATUS_NOT_SUPPORTED || status == HIPBLAS_STATUS_ARCH_MISMATCH)
    return false;
  check_blas(status, "the vendor's matrix product");
  return true;
}

MethodSource library_methods(Device& device, Span<std::byte> workspace) {
  MethodSource source{.name = "the vendor's library", .may_refuse = true};
  for (const auto& [library, version] : vendor::library_versions()) {
    if (library.ends_with("blas")) source.version += version;
  }
  const std::array<std::shared_ptr<Library>, 2> libraries{open_blas(device),
                                                          open_blas_lt(device, workspace)};
  source.methods_for = [libraries](const Product& product) {
    std::vector<Method> methods;
    for (const auto& library : libraries) {
      if (library) std::ranges::move(library->methods_for(product), std::back_inserter(methods));
    }
    return methods;
  };
  return source;
}

}  // namespace clusterbench::gpu
