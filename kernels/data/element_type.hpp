#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/data/narrow_floats.hpp"

namespace clusterbench {

/// The type of a product's operands. Those from tf32 on are narrow: their sums have a wider type.
enum class ElementType { f32, f64, i32, tf32, f16, bf16, i8, fp8 };

/// The type of the sums, and so of C.
template <typename T>
using Sum = std::conditional_t<std::is_class_v<T>, float,
                               std::conditional_t<std::is_same_v<T, std::int8_t>, std::int32_t, T>>;

template <typename T>
inline constexpr bool is_narrow = !std::is_same_v<T, Sum<T>>;

template <typename T>
HOST_DEVICE constexpr Sum<T> widen(T value) {
  return static_cast<Sum<T>>(value);
}

/// Significant bits, without the sign.
template <typename T>
HOST_DEVICE constexpr int precision_of() {
  if constexpr (std::is_class_v<T>) {
    return T::precision;
  } else {
    return std::numeric_limits<T>::digits;
  }
}

/// Calls `action` with a zero of the C++ type that `type` stands for.
template <typename Action>
constexpr auto with_type(ElementType type, Action&& action) {
  if (type == ElementType::f32) return action(float{});
  if (type == ElementType::f64) return action(double{});
  if (type == ElementType::i32) return action(std::int32_t{});
  if (type == ElementType::tf32) return action(Tf32{});
  if (type == ElementType::f16) return action(F16{});
  if (type == ElementType::bf16) return action(Bf16{});
  if (type == ElementType::fp8) return action(Fp8{});
  return action(std::int8_t{});
}

constexpr std::int64_t size_of(ElementType type) {
  return with_type(type, [](auto zero) { return std::int64_t{sizeof zero}; });
}

constexpr ElementType sum_type(ElementType type) {
  if (type == ElementType::i32 || type == ElementType::i8) return ElementType::i32;
  return type == ElementType::f64 ? type : ElementType::f32;
}

constexpr bool is_narrow_type(ElementType type) { return type != sum_type(type); }

}  // namespace clusterbench
