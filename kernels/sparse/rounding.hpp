// What a type can hold, and how far off its sums may be.
#pragma once

#include <cmath>

#include "kernels/sparse/scalar.hpp"

namespace clusterbench {

struct TypeRange {
  double epsilon;
  double least;  ///< of the normal numbers
  double most;

  /// Values below this have lost digits to underflow when they are summed.
  [[nodiscard]] double least_precise() const { return least / epsilon; }
};

constexpr TypeRange range_of(ScalarType type) {
  return is_single(type) ? TypeRange{0x1p-23, 0x1p-126, 0x1.fffffep127}
                         : TypeRange{0x1p-52, 0x1p-1022, 0x1.fffffffffffffp1023};
}

/// For a sum whose terms' magnitudes add up to `magnitude`. Rounding errors of either sign grow
/// with the root of their number. A term that underflows is later multiplied by at most `gain`.
HOST_DEVICE inline double rounding_bound(ScalarType type, std::int64_t terms, double magnitude,
                                         double gain) {
  const TypeRange range = range_of(type);
  const auto count = static_cast<double>(terms);
  return (16 + 4 * sqrt(count)) * (range.epsilon * magnitude + range.least * count * gain);
}

}  // namespace clusterbench
