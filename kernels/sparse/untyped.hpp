// Arrays whose type is known only at run time, for untimed work that is compiled once for all.
#pragma once

#include "kernels/sparse/product.hpp"

namespace clusterbench {

/// To the nearest number of the type, for a value in its normal range. It works on the bits,
/// because g++ 12 drops a pair of casts to float and back when it vectorises them.
HOST_DEVICE inline DeviceComplex<double> rounded(ScalarType type, DeviceComplex<double> value) {
  const auto to_single = [](double part) {
    constexpr std::uint64_t last_place = 1 << (52 - 23);
    const auto bits = __builtin_bit_cast(std::uint64_t, part);
    const std::uint64_t half = last_place / 2 - ((bits & last_place) == 0 ? 1 : 0);
    return __builtin_bit_cast(double, (bits + half) / last_place * last_place);
  };
  if (!is_single(type)) return value;
  return {to_single(value.real), to_single(value.imag)};
}

struct Scalars {
  ScalarType type = ScalarType::f64;
  void* data = nullptr;

  HOST_DEVICE DeviceComplex<double> operator[](std::int64_t i) const {
    if (!is_complex(type)) return {part(i), 0};
    return {part(2 * i), part(2 * i + 1)};
  }

  /// A real type drops the imaginary part.
  HOST_DEVICE void set(std::int64_t i, DeviceComplex<double> value) const {
    if (!is_complex(type)) return set_part(i, value.real);
    set_part(2 * i, value.real);
    set_part(2 * i + 1, value.imag);
  }

 private:
  HOST_DEVICE double part(std::int64_t place) const {
    return is_single(type) ? static_cast<float*>(data)[place] : static_cast<double*>(data)[place];
  }

  HOST_DEVICE void set_part(std::int64_t place, double value) const {
    if (is_single(type)) {
      static_cast<float*>(data)[place] = static_cast<float>(value);
    } else {
      static_cast<double*>(data)[place] = value;
    }
  }
};

/// They are stored counting from `base`, and read and written counting from 0.
struct Indices {
  void* data = nullptr;
  bool is_wide = false;
  int base = 0;

  HOST_DEVICE std::int64_t operator[](std::int64_t i) const {
    return (is_wide ? static_cast<std::int64_t*>(data)[i] : static_cast<std::int32_t*>(data)[i]) -
           base;
  }

  HOST_DEVICE void set(std::int64_t i, std::int64_t index) const {
    if (is_wide) {
      static_cast<std::int64_t*>(data)[i] = index + base;
    } else {
      static_cast<std::int32_t*>(data)[i] = static_cast<std::int32_t>(index + base);
    }
  }
};

/// The matrix of a product. It is only read.
struct UntypedCsr {
  explicit UntypedCsr(const CsrProduct& product)
      : rows(product.rows),
        cols(product.cols),
        nnz(product.nnz),
        offsets{const_cast<void*>(product.offsets), offset_size(product.index) == 8, product.base},
        columns{const_cast<void*>(product.columns), column_size(product.index) == 8, product.base},
        values{product.type, const_cast<void*>(product.values)} {}

  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  Indices offsets;
  Indices columns;
  Scalars values;
};

}  // namespace clusterbench
