#pragma once

#include <bit>
#include <cstdint>

#include "kernels/portability/host_device.hpp"

namespace clusterbench {

/// Divides by multiplying, which on a GPU takes a tenth of the time. Both numbers must be from 0 to
/// 2^31 - 1, and the divisor not 0.
class Divisor {
 public:
  constexpr explicit Divisor(int divisor = 1)
      : value_(divisor),
        shift_(31 + static_cast<int>(std::bit_width(static_cast<unsigned>(divisor - 1)))),
        reciprocal_(static_cast<std::uint32_t>(
            ((std::uint64_t{1} << shift_) - 1) / static_cast<unsigned>(divisor) + 1)) {}

  [[nodiscard]] HOST_DEVICE constexpr int value() const { return value_; }

  friend HOST_DEVICE constexpr int operator/(int number, Divisor divisor) {
    return static_cast<int>(std::uint64_t{static_cast<unsigned>(number)} * divisor.reciprocal_ >>
                            divisor.shift_);
  }
  friend HOST_DEVICE constexpr int operator%(int number, Divisor divisor) {
    return number - number / divisor * divisor.value_;
  }

 private:
  int value_;
  int shift_;
  std::uint32_t reciprocal_;
};

}  // namespace clusterbench
