// The floating-point inputs of matrix cores. Narrowing is only for values that the type holds.
#pragma once

#include <cstdint>

#include "kernels/portability/host_device.hpp"

namespace clusterbench {

/// `Precision` counts the significant bits, with the hidden one.
template <typename Bits, int Precision, int ExponentBits>
struct NarrowFloat {
  static constexpr int precision = Precision;
  Bits bits;

  NarrowFloat() = default;

  HOST_DEVICE explicit NarrowFloat(float value) {
    const float rebiased = value / bias_factor;
    std::uint32_t wide = 0;
    __builtin_memcpy(&wide, &rebiased, sizeof wide);
    bits = static_cast<Bits>((wide >> 31 << sign_position) | ((wide & 0x7fffffffU) >> shift));
  }

  HOST_DEVICE explicit operator float() const {
    const std::uint32_t own = bits;
    const std::uint32_t wide = (own >> sign_position << 31) | ((own & magnitude_mask) << shift);
    float rebiased = 0;
    __builtin_memcpy(&rebiased, &wide, sizeof wide);
    return rebiased * bias_factor;
  }

 private:
  static constexpr int sign_position = 8 * sizeof(Bits) - 1;
  static constexpr std::uint32_t magnitude_mask = (1U << sign_position) - 1;
  /// Lines the fraction up with an f32's.
  static constexpr int shift = 23 - (sign_position - ExponentBits);
  static constexpr float bias_factor = ExponentBits == 4   ? 0x1p120F
                                       : ExponentBits == 5 ? 0x1p112F
                                                           : 1;
};

using Tf32 = NarrowFloat<std::uint32_t, 11, 8>;
using F16 = NarrowFloat<std::uint16_t, 11, 5>;
using Bf16 = NarrowFloat<std::uint16_t, 8, 8>;
using Fp8 = NarrowFloat<std::uint8_t, 4, 4>;  ///< the Open Compute Project's E4M3

/// gfx942 has an E4M3 whose exponent's bias is larger by one, so it reads every Fp8 as half its
/// value. Its products are multiplied by this. Its NaN is our -0, which no input is.
inline constexpr float gfx942_fp8_scale = 4;

}  // namespace clusterbench
