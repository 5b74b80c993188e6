#include "benchmarks/sparse/range.hpp"

#include <cmath>

namespace clusterbench {

void round_to(ScalarType type, Matrix& matrix, double largest_elsewhere) {
  const TypeRange range = range_of(type);
  const double largest = std::max(largest_value(matrix), largest_elsewhere);
  if (largest > range.most)
    throw Unsupported(fmt::format("the value {} is too large for {}", largest, name_of(type)));
  if (largest > 0 && largest < range.least)
    throw Unsupported(
        fmt::format("the largest value, {}, is too small for {}", largest, name_of(type)));
  for (Array<double>* part : {&matrix.real, &matrix.imag}) {
    for_each_index(part->count(), [&](std::int64_t k) {
      double& value = (*part)[k];
      value = std::abs(value) < range.least ? 0
              : is_single(type)             ? static_cast<float>(value)
                                            : value;
    });
  }
}

void check_magnitude(ScalarType type, double largest, std::string_view noun) {
  const TypeRange range = range_of(type);
  if (largest < range.most / 4 && (largest == 0 || largest >= range.least_precise())) return;
  throw Unsupported(fmt::format("the {} of this matrix {}flows {}", noun,
                                largest < 1 ? "under" : "over", name_of(type)));
}

void check_divisor(ScalarType type, Complex divisor, std::string_view noun) {
  const double size = std::abs(divisor);
  check_magnitude(type, is_complex(type) ? std::max(size * size, range_of(type).least) : size,
                  noun);
}

}  // namespace clusterbench
