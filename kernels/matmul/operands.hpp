// What a matrix product works on. Plain data, shared by every backend.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/data/element_type.hpp"
#include "kernels/data/random.hpp"

namespace clusterbench {

/// Whether the operands of a type are contiguous along k, or else along m and n. Each type has
/// the layout that is fastest for the vendor's library: see docs/internals/kernels.md.
template <typename T>
inline constexpr bool depth_contiguous = std::is_same_v<T, double> || is_narrow<T>;

/// A part of A or B. `outer` runs along m in A and along n in B; `depth` runs along k.
/// `data` and `stride` are multiples of 16 bytes, and the last line is padded like the others.
/// For a narrow type the padding is zero, and more lines follow, up to `padded_extent`.
struct Panel {
  void* data = nullptr;
  std::int64_t outer = 0;
  std::int64_t depth = 0;
  std::int64_t stride = 0;

  template <typename T>
  [[nodiscard]] HOST_DEVICE T& at(std::int64_t outer_index, std::int64_t depth_index) const {
    return static_cast<T*>(data)[depth_contiguous<T> ? outer_index * stride + depth_index
                                                     : depth_index * stride + outer_index];
  }
};

/// A row-major part of C, in the type of the sums. A product may overwrite the padding of a row
/// up to a multiple of 16 bytes, and for a narrow type up to `padded_extent`.
struct Block {
  void* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t stride = 0;

  template <typename T>
  [[nodiscard]] HOST_DEVICE T& at(std::int64_t row, std::int64_t col) const {
    return static_cast<T*>(data)[row * stride + col];
  }
};

/// C = A B, or C += A B. No extent is zero.
struct Product {
  ElementType type = ElementType::f32;
  Panel a;
  Panel b;
  Block c;
  bool accumulate = false;
  int spare_units = 0;  ///< compute units that a kernel which would hold them all leaves free

  template <typename T>
  HOST_DEVICE void store(std::int64_t row, std::int64_t col, T sum) const {
    T& element = c.at<T>(row, col);
    element = accumulate ? element + sum : sum;
  }
};

/// A random operand as a function of the global index, seen from an origin inside it.
struct RandomOperand {
  std::uint64_t key = 0;
  std::int32_t integer_limit = 0;  ///< values are whole up to this; if it is 0, real below 1
  std::uint32_t zero_mask = 0;     ///< a whole value is 0 unless its random bits miss this mask
  std::int64_t first_outer = 0;
  std::int64_t first_depth = 0;
  float scale = 1;  ///< a power of two, for the types of floating-point numbers

  [[nodiscard]] HOST_DEVICE RandomOperand from(std::int64_t outer, std::int64_t depth) const {
    return {key, integer_limit, zero_mask, first_outer + outer, first_depth + depth, scale};
  }

  /// A value that T holds exactly, already widened.
  template <typename T>
  [[nodiscard]] HOST_DEVICE Sum<T> at(std::int64_t outer, std::int64_t depth) const {
    const auto index =
        static_cast<std::uint64_t>((first_outer + outer) << 32 | (first_depth + depth));
    const std::uint64_t bits = random_bits(key, index);
    const auto whole =
        static_cast<Sum<T>>((bits & zero_mask) == 0 ? uniform_integer(bits, integer_limit) : 0);
    if constexpr (std::is_integral_v<T>) {
      return whole;
    } else {
      return scale * (integer_limit == 0 ? uniform_real<Sum<T>, precision_of<T>()>(bits) : whole);
    }
  }
};

}  // namespace clusterbench
