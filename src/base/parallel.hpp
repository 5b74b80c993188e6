#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <mutex>

#include "base/partition.hpp"

namespace clusterbench {

using RangeBody = std::function<void(Range)>;

/// Cuts [0, count) into a range for each thread, and calls `body` on all of them at once.
void in_parallel(int threads, std::int64_t count, const RangeBody& body);

/// The same for untimed work, on as many of this process's cores as pays. An item takes about as
/// long as `weight` additions.
void on_own_cores(std::int64_t count, const RangeBody& body, std::int64_t weight = 1);

template <typename Body>
void for_each_index(std::int64_t count, const Body& body, std::int64_t weight = 1) {
  on_own_cores(
      count,
      [&](Range range) {
        for (std::int64_t i = range.begin; i < range.end; ++i) body(i);
      },
      weight);
}

/// Of `value_of(i)` and 0. A NaN does not count.
template <typename ValueOf>
double largest_of(std::int64_t count, const ValueOf& value_of) {
  double largest = 0;
  std::mutex mutex;
  on_own_cores(count, [&](Range range) {
    double own = 0;
    for (std::int64_t i = range.begin; i < range.end; ++i) own = std::max(own, value_of(i));
    const std::scoped_lock lock(mutex);
    largest = std::max(largest, own);
  });
  return largest;
}

}  // namespace clusterbench
