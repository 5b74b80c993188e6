#include "benchmarks/matmul/inputs.hpp"

#include <algorithm>
#include <cmath>

namespace clusterbench {
namespace {

/// Real inputs are used while the tolerance is at most this share of a typical element.
constexpr double most_tolerance = 0.1;
/// Exact sums leave only the check's own rounding, which is far below this.
constexpr double exact_tolerance = 0x1p-10;
/// No sum is further from zero than this many of its standard deviations.
constexpr double deviations = 8;
/// Whole sums below these are exact: in `f32`, with two bits to spare, and in the 14 bits that the
/// matrix cores of Ada and Hopper keep for `fp8`.
constexpr double exact_sum = 0x1p22;
constexpr double exact_fp8_sum = 0x1p14;

int precision(ElementType type) {
  return with_type(type, []<typename T>(T) { return precision_of<T>(); });
}

/// Matrix cores cut a sum off where other units round it, and do so for every four terms or more.
/// Those errors follow the sum's sign, and so add up faster. The sums of the steps are added with
/// rounding. In units of the roundoff.
double truncation_noise(ElementType type, double k, double step_depth) {
  if (!is_narrow_type(type)) return 0;
  const double largest_exact_sum = std::ldexp(1.0, precision_of<float>() - 2 * precision(type));
  const double largest_likely_sum = 2 * std::sqrt(step_depth);
  return largest_likely_sum <= largest_exact_sum ? 0 : step_depth * std::sqrt(k / 27) / 4;
}

/// The largest limit of whole inputs that an integer type's sums take without overflowing.
std::int32_t limit_without_overflow(ElementType type, double k) {
  const auto limit =
      static_cast<std::int32_t>(std::sqrt(std::numeric_limits<std::int32_t>::max() / k));
  return type == ElementType::i8 ? std::min(limit, 127) : limit;
}

/// Inputs that are scaled by two to this power, or its negative, stay normal numbers, and so do
/// their sums.
int widest_exponent(ElementType type) {
  if (sum_type(type) == ElementType::i32) return 0;
  return type == ElementType::f16 || type == ElementType::fp8 ? 3 : 32;
}

/// Makes the inputs whole, with at most the given variance.
void bound_variance(RandomOperand& operand, ElementType type, double variance) {
  // Values up to L have the variance L (L + 1) / 3.
  const double limit = (std::sqrt(1 + 12 * variance) - 1) / 2;
  operand.integer_limit =
      static_cast<std::int32_t>(std::clamp(limit, 1.0, std::ldexp(1.0, precision(type))));
  while (2.0 / 3 / (operand.zero_mask + 1) > variance)
    operand.zero_mask = 2 * operand.zero_mask + 1;
}

}  // namespace

ProductInputs::ProductInputs(ElementType element_type, std::int64_t k, std::uint64_t seed,
                             std::int64_t step_depth, double magnitude)
    : type(element_type),
      weight_key(random_bits(seed, 2)),
      k_(static_cast<double>(k)),
      step_depth_(static_cast<double>(std::min(k, step_depth))) {
  const double typical_element = std::sqrt(k_) / 3;
  if (sum_type(type) == ElementType::i32) {
    a.integer_limit = static_cast<std::int32_t>(
        std::pow(limit_without_overflow(type, k_), 1 - std::abs(magnitude) / 2));
  } else if (type == ElementType::fp8 ||
             tolerance(strip_width) > most_tolerance * typical_element) {
    // The standard deviation of a sum of n products is sqrt(n) times the inputs' variance.
    const double of_step =
        (type == ElementType::fp8 ? exact_fp8_sum : exact_sum) / std::sqrt(step_depth_);
    bound_variance(a, type, std::min(of_step, exact_sum / std::sqrt(k_)) / deviations);
  }
  a.scale = std::ldexp(1.0F, static_cast<int>(std::lround(magnitude * widest_exponent(type))));
  b = a;
  a.key = random_bits(seed, 0);
  b.key = random_bits(seed, 1);
}

double ProductInputs::tolerance(std::int64_t width) const {
  const double scale = double{a.scale} * a.scale;
  if (a.integer_limit > 0) return sum_type(type) == ElementType::i32 ? 0 : scale * exact_tolerance;
  const double roundoff = std::ldexp(1.0, -precision(sum_type(type)));
  const double element_noise =
      roundoff * ((k_ + 2) / std::sqrt(54.0) + truncation_noise(type, k_, step_depth_));
  return scale * element_noise * (13 * std::sqrt(static_cast<double>(width)) + 64);
}

}  // namespace clusterbench
