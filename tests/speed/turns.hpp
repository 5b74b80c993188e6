// Times our kernels and the vendor's in turns. At the power limit, a kernel that has the card to
// itself first looks faster than it is.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "base/statistics.hpp"
#include "base/stopwatch.hpp"
#include "device/device.hpp"

namespace clusterbench {

/// The median time of each of `runs`, over at least `seconds`. `reset` comes before every run.
inline std::vector<double> times_in_turns(Device& device, const std::function<void()>& reset,
                                          const std::vector<std::function<void()>>& runs,
                                          double seconds) {
  constexpr int least_turns = 4;
  std::array<std::pair<std::unique_ptr<Event>, std::unique_ptr<Event>>, 5> events;
  for (auto& pair : events)
    pair = {device.make_event(EventUse::timing), device.make_event(EventUse::timing)};
  std::vector<std::vector<double>> times(runs.size());
  const Stopwatch watch;
  for (int turn = 0; turn < least_turns || watch.seconds() < seconds; ++turn) {
    for (std::size_t place = 0; place < runs.size(); ++place) {
      // Back and forth, so that a clock that sinks or rises favours none.
      const std::size_t i = turn % 2 == 0 ? place : runs.size() - 1 - place;
      // The whole turn is queued before it starts, so the host's time does not count for any.
      device.queue().pause();
      for (const auto& [start, stop] : events) {
        reset();
        device.queue().record(*start);
        runs[i]();
        device.queue().record(*stop);
      }
      for (const auto& [start, stop] : events) times[i].push_back(stop->seconds_since(*start));
    }
  }
  std::vector<double> medians;
  medians.reserve(times.size());
  for (const std::vector<double>& own : times) medians.push_back(summarize(own).median);
  return medians;
}

inline void print_spread(std::string_view name, const std::vector<double>& ratios) {
  double logs = 0;
  for (const double ratio : ratios) logs += std::log(ratio);
  fmt::print("{}, {} cases: geometric mean {:.3f}, worst {:.3f}\n", name, ratios.size(),
             std::exp(logs / static_cast<double>(ratios.size())), std::ranges::min(ratios));
}

}  // namespace clusterbench
