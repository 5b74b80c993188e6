#pragma once

#include <cmath>

#include "kernels/data/arithmetic.hpp"
#include "kernels/data/random.hpp"

namespace clusterbench {

/// The random numbers of one seed.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : seed_(seed) {}

  double share() { return (uniform_real<double>(next()) + 1) / 2; }

  std::int64_t below(std::int64_t end) {
    return static_cast<std::int64_t>(next() % static_cast<std::uint64_t>(end));
  }

  /// Every factor of two in the range is equally likely.
  std::int64_t between(double low, double high, int multiple = 1) {
    return round_up(std::llround(low * std::pow(high / low, share())), multiple);
  }

 private:
  std::uint64_t next() { return random_bits(seed_, drawn_++); }

  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

}  // namespace clusterbench
