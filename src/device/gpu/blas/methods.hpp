// The ways in which the vendor's libraries can make a product.
#pragma once

#include <hipblas/hipblas.h>

#include <functional>
#include <memory>
#include <vector>

#include "device/buffer.hpp"
#include "device/gpu/chosen_methods.hpp"

namespace clusterbench::gpu {

/// The `vendor` kernel: the methods of all libraries below.
MethodSource library_methods(Device& device, Span<std::byte> workspace);

class Library {
 public:
  virtual ~Library() = default;

  /// The most promising come first. There may be none.
  virtual std::vector<Method> methods_for(const Product& product) = 0;
};

/// cuBLAS or hipBLAS, which has one method.
std::unique_ptr<Library> open_blas(Device& device);

/// cuBLASLt or hipBLASLt, whose methods are those that its heuristic proposes. Null in a build
/// without it, and on a GPU that it is not made for.
std::unique_ptr<Library> open_blas_lt(Device& device, Span<std::byte> workspace);

void check_blas(hipblasStatus_t status, std::string_view doing);

/// False if the library lacks the product. Throws for any other error.
bool is_accepted(hipblasStatus_t status);

/// How many compute units a product may use, or 0 for all.
inline int units_for(const Product& product, const Device& device) {
  const int left = narrow<int>(device.facts().compute_units.value_or(0)) - product.spare_units;
  return product.spare_units > 0 && left > 0 ? left : 0;
}

inline hipblasOperation_t operation(bool transpose) {
  return transpose ? HIPBLAS_OP_T : HIPBLAS_OP_N;
}

}  // namespace clusterbench::gpu
