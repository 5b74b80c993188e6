// The inputs of a product, and how far its result may be off. docs/internals/verification.md
// derives both.
#pragma once

#include <cstdint>
#include <limits>

#include "kernels/matmul/operands.hpp"

namespace clusterbench {

/// The rounding noise of a row grows with its length, and would hide small errors in a long one.
/// So a row is checked in strips.
inline constexpr std::int64_t strip_width = 1024;

/// The inputs are functions of the seed and the global index. They are real numbers where rounding
/// cannot hide a wrong element. Elsewhere they are whole, and as large as they can be while every
/// sum stays exact.
class ProductInputs {
 public:
  /// No kernel is given more than `step_depth` of K at once. A `magnitude` from -1 to 1 scales the
  /// inputs by a power of two, from the least that the type allows to the most.
  ProductInputs(ElementType element_type, std::int64_t k, std::uint64_t seed,
                std::int64_t step_depth = std::numeric_limits<std::int64_t>::max(),
                double magnitude = 0);

  /// The largest residual in a row of `width` columns of a right product. Zero for integer types.
  [[nodiscard]] double tolerance(std::int64_t width) const;

  ElementType type;
  RandomOperand a;
  RandomOperand b;
  std::uint64_t weight_key;

 private:
  double k_;
  double step_depth_;
};

}  // namespace clusterbench
