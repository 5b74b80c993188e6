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

/// A CsrProduct as a kernel sees it: with its types, and counting from 0.
template <typename T, typename Offset, typename Column>
struct TypedProduct : ScaledRows<T> {
  using Value = T;
  static constexpr bool is_light = std::is_floating_point_v<T> && sizeof(Column) == 4;

  explicit TypedProduct(const CsrProduct& product)
      : ScaledRows<T>(product),
        rows(product.rows),
        nnz(product.nnz),
        offsets(static_cast<const Offset*>(product.offsets)),
        columns(static_cast<const Column*>(product.columns)),
        values(static_cast<const T*>(product.values)),
        x(static_cast<const T*>(product.x)),
        base(product.base) {}

  [[nodiscard]] __device__ std::int64_t offset(std::int64_t row) const {
    return offsets[row] - base;
  }
  [[nodiscard]] __device__ T x_at(Column column) const { return x[column - base]; }

  std::int64_t rows;
  std::int64_t nnz;
  const Offset* offsets;
  const Column* columns;
  const T* values;
  const T* x;
  int base;
};

template <typename Action>
void with_types(const CsrProduct& product, Action action) {
  with_scalar<DeviceComplex>(product.type, [&]<typename T>(T) {
    if (product.index == IndexType::narrow) {
      action(TypedProduct<T, std::int32_t, std::int32_t>(product));
    } else if (product.index == IndexType::wide) {
      action(TypedProduct<T, std::int64_t, std::int64_t>(product));
    } else {
      action(TypedProduct<T, std::int64_t, std::int32_t>(product));
    }
  });
}

}  // namespace clusterbench::kernels
