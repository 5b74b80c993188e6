#pragma once

#include <hip/hip_runtime.h>

#include "kernels/sparse/product.hpp"

namespace clusterbench::kernels {

/// The y of a CsrProduct, and its factors.
template <typename T>
struct ScaledRows {
  explicit ScaledRows(const CsrProduct& product)
      : y(static_cast<T*>(product.y)),
        alpha(scalar_as<T>(product.alpha.real, product.alpha.imag)),
        beta(scalar_as<T>(product.beta.real, product.beta.imag)),
        reads_y(product.beta.real != 0 || product.beta.imag != 0) {}

  __device__ void finish_row(std::int64_t row, T sum) const {
    T result = sum * alpha;
    if (reads_y) result += y[row] * beta;
    y[row] = result;
  }

  T* y;
  T alpha;
  T beta;
  bool reads_y;
};

}  // namespace clusterbench::kernels
