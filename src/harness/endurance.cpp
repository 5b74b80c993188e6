#include "harness/endurance.hpp"

#include <atomic>
#include <limits>
#include <numeric>

#include "base/signals.hpp"
#include "base/stopwatch.hpp"
#include "base/units.hpp"
#include "harness/summary.hpp"

namespace clusterbench {
namespace {

/// How long after a signal the ranks have to agree on the end, and then to verify and report.
constexpr double agreeing_seconds = 5;
constexpr double closing_seconds = 20;

std::atomic<bool> signal_interrupts = false;

/// From now on a signal only asks for the end, which for an endless case is the planned one. After
/// `patience_seconds`, the signal stops the job as it does any other.
void end_in_order(double duration_seconds, double patience_seconds) {
  defer_signals(patience_seconds);
  signal_interrupts = !std::isinf(duration_seconds);
}

/// "90 of 600 s: 52.91 TFLOP/s at the slowest; rank 0 at 690 W, 1.98 GHz, 71 C"
std::string describe_interval(const Numbers& point, double duration_seconds, double slowest_rate,
                              const std::string& rate_unit) {
  std::string text =
      fmt::format("{:.0f}{} s: {} at the slowest", point.at("seconds"),
                  std::isinf(duration_seconds) ? "" : fmt::format(" of {:.0f}", duration_seconds),
                  format_decimal(slowest_rate, rate_unit));
  const char* separator = "; rank 0 at ";
  for (const auto& [name, unit] :
       {std::pair("power_watts", "W"), {"clock_hz", "Hz"}, {"temperature_celsius", "C"}}) {
    if (point.contains(name))
      text += std::exchange(separator, ", ") + format_decimal(point.at(name), unit);
  }
  return text;
}

/// Collective. Returns the line that tells the user of it.
std::string close_interval(Attempts& attempts, double mean_seconds, const Numbers& point) {
  const Metric& metric = attempts.which().description.main_metric();
  const bool is_well = attempts.is_well();
  const double slowest = -attempts.world().max(is_well ? -point.at(metric.name)
                                                       : std::numeric_limits<double>::lowest());
  if (RankResult& own = attempts.outcome(); is_well) {
    own.samples.push_back(mean_seconds);
    (own.timeline ? *own.timeline : own.timeline.emplace()).push_back(point);
  }
  return describe_interval(point, *attempts.which().timing.duration_seconds, slowest, metric.unit) +
         (attempts.world().all(is_well) ? "" : "; a rank has failed, and the others go on");
}

}  // namespace

bool endure(Attempts& attempts, RunTimer& timer, const Workload* workload,
            std::optional<Monitor>& monitor, const RunListener& listener) {
  const double duration = *attempts.which().timing.duration_seconds;
  end_in_order(duration, agreeing_seconds);
  const Stopwatch watch;
  const auto* self_timed = dynamic_cast<const SelfTimed*>(workload);
  std::vector<double> recent;
  Numbers other_sums;
  for (double interval_start = 0, last_elapsed = 0;;) {
    const std::optional<double> seconds = timer.time_once();
    if (!seconds) return false;
    recent.push_back(*seconds);
    if (self_timed != nullptr && attempts.is_well()) {
      for (const auto& [name, rate] : self_timed->other_rates()) other_sums[name] += rate;
    }
    const double elapsed = attempts.world().max(watch.seconds());
    const bool is_asked_to_end = attempts.world().any(has_signal());
    // An endless case has a result only if it ends in order, however slow its runs are.
    const double slack =
        std::isinf(duration) ? 2 * (elapsed - std::exchange(last_elapsed, elapsed)) : 0;
    end_in_order(duration, slack + (is_asked_to_end ? closing_seconds : agreeing_seconds));
    const bool is_over = is_asked_to_end || elapsed >= duration;
    listener.on_progress(std::min(1.0, elapsed / duration));
    if (!is_over && elapsed - interval_start < interval_seconds(duration, elapsed)) continue;

    const double mean =
        std::reduce(recent.begin(), recent.end()) / static_cast<double>(recent.size());
    Numbers point = attempts.is_well() ? rates_of(workload->profile().work, mean) : Numbers{};
    for (const auto& [name, sum] : std::exchange(other_sums, {}))
      point[name] = sum / static_cast<double>(recent.size());
    point["seconds"] = elapsed;
    if (monitor) point.merge(monitor->take_recent());
    listener.on_interval(close_interval(attempts, mean, point));
    if (is_over) return true;
    recent.clear();
    interval_start = elapsed;
  }
}

bool is_interrupted() { return signal_interrupts && has_signal(); }

}  // namespace clusterbench
