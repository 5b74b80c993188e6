#include "analysis/rules/rule.hpp"
#include "analysis/rules/timelines.hpp"
#include "base/checked.hpp"
#include "base/units.hpp"

namespace clusterbench {
namespace {

/// A healthy GPU loses a few percent as it warms up at its power limit.
constexpr double warning_loss = 0.15;
constexpr double failure_loss = 0.25;

/// The deepest fall of one of a timeline's rates.
struct Fall {
  std::string rate;
  double from = 1;
  double to = 1;

  [[nodiscard]] double loss() const { return 1 - to / from; }
};

/// Each kind of work is held against its own best.
Fall deepest_fall(const RankResult& rank) {
  Fall deepest;
  if (!rank.timeline || rank.timeline->empty()) return deepest;
  for (const auto& [name, value] : rank.timeline->front()) {
    if (!name.ends_with("_per_s")) continue;
    double best = 0;
    for (const double rate : smoothed(rank, name)) {
      best = std::max(best, rate);
      if (best > 0 && 1 - rate / best > deepest.loss()) deepest = {name, best, rate};
    }
  }
  return deepest;
}

std::string words_for(const Fall& fall, const Metric& metric) {
  if (fall.rate != metric.name)
    return fmt::format("lost {:.0f}% of its rate in {}", 100 * fall.loss(),
                       fall.rate.substr(0, fall.rate.find('.')));
  return fmt::format("fell from {} to {}", format_decimal(fall.from, metric.unit),
                     format_decimal(fall.to, metric.unit));
}

}  // namespace

std::vector<Finding> find_sagging_devices(const Report& report) {
  std::vector<Finding> findings;
  for (const Result& result : report.results) {
    if (result.description.on_host) continue;
    for (const RankResult& rank : result.per_rank) {
      const Fall fall = deepest_fall(rank);
      if (fall.loss() < warning_loss) continue;
      const std::vector<double> temperatures = smoothed(rank, "temperature_celsius");
      findings.push_back(make_finding(
          report, FindingKind::sagging_device, fall.loss() >= failure_loss, {rank.rank},
          fmt::format("{} {} during {}{}. Check its cooling and its power supply.",
                      identify(at(report.ranks, rank.rank)), words_for(fall, main_metric(result)),
                      describe(result),
                      temperatures.empty()
                          ? ""
                          : fmt::format(", and reached {:.0f} C", std::ranges::max(temperatures))),
          fall.to, fall.from));
    }
  }
  return findings;
}

}  // namespace clusterbench
