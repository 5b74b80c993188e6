#include "analysis/devices.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "analysis/rules/rule.hpp"
#include "base/checked.hpp"
#include "base/units.hpp"

namespace clusterbench {
namespace {

/// Only a product whose extents are multiples of this is regular.
constexpr double round_extent = 1024;

/// The smallest product, pass through memory and copy over a link that are judged.
constexpr double least_extent = 4096;
constexpr double least_memory_bytes = 500e6;
constexpr double least_link_bytes = 64e6;

bool all_extents_are(const Result& result, const std::function<bool(double)>& holds) {
  return std::ranges::all_of(result.description.parameters, [&](const Parameter& parameter) {
    return parameter.role != ParameterRole::extent ||
           holds(number_of(result.params, parameter.name).value_or(0));
  });
}

/// Tiles that hang over a product's edge cost a sound GPU a tenth of its rate. So can transfers
/// that run beside it, and other types that take turns with it at the power limit.
bool is_regular(const Result& result) {
  return !result.description.links_at_once && text_of(result.params, "type") != "all" &&
         all_extents_are(result,
                         [](double extent) { return std::fmod(extent, round_extent) == 0; });
}

/// A product must fill the GPU in every dimension, and a copy must outlast its own start.
bool is_large_enough(const Result& result, const RankResult& rank) {
  const Metric& metric = main_metric(result);
  if (metric.bound == Bound::arithmetic)
    return all_extents_are(result, [](double extent) { return extent >= least_extent; });
  const double moved = rate_of(rank.rates, metric).value_or(0) * rank.seconds->median;
  const Size size = size_of(result);
  const double bytes = std::max(moved, size.unit == bytes_unit ? size.value : 0);
  return bytes >= (metric.bound == Bound::memory ? least_memory_bytes : least_link_bytes);
}

/// The partitions of a card differ only in the function of their PCI address.
std::string card_of(const RankInfo& rank) {
  return rank.host + " " + rank.device.pci.substr(0, rank.device.pci.rfind('.'));
}

std::pair<bool, double> gravity(const Shortfall* shortfall) {
  return {shortfall->is_failure, shortfall->gap()};
}

Finding finding_of(const Report& report, FindingKind kind, const Shortfall& shortfall,
                   const std::vector<int>& ranks, const std::string& who,
                   const std::string& advice) {
  const Metric& metric = main_metric(*shortfall.result);
  // Cores differ by design, and have the host's other work to do.
  return make_finding(
      report, kind, shortfall.is_failure && report.run.backend != "cpu", ranks,
      fmt::format("{} runs at {} in {}, where {} {}. That is {:.0f}% of it. Check {}.", who,
                  format_decimal(shortfall.measured, metric.unit), describe(*shortfall.result),
                  shortfall.standard, format_decimal(shortfall.expected, metric.unit),
                  100 * shortfall.measured / shortfall.expected,
                  crosses_host_link(metric) ? "the PCIe width and speed, and the NUMA binding"
                                            : shortfall.advice.value_or(advice)),
      shortfall.measured, shortfall.expected);
}

}  // namespace

std::int64_t sample_count(const Result& result, const RankResult& rank) {
  return std::max(result.iterations, std::ssize(rank.samples));
}

std::vector<const Result*> device_cases(const Report& report) {
  std::vector<const Result*> cases;
  for (const Result& result : report.results) {
    const bool is_beside_the_gpu = result.description.on_host && report.run.backend != "cpu";
    if (result.scope != Scope::local || is_beside_the_gpu ||
        main_metric(result).bound == Bound::host_staging)
      continue;
    const RankResult* median = median_rank(result, main_metric(result));
    if (median != nullptr && median->seconds->median >= least_judged_seconds)
      cases.push_back(&result);
  }
  return cases;
}

std::vector<std::vector<const RankResult*>> peer_groups(const Report& report,
                                                        const Result& result) {
  const Metric& metric = main_metric(result);
  std::map<std::string, int> partitions_at_work;
  for (const RankInfo& info : report.ranks) {
    if (info.device.partition) ++partitions_at_work[card_of(info)];
  }
  // Partitions share their card's memory and power, so only those of equally busy cards are peers.
  // A slot may have fewer lanes by design, so copies have peers only behind a like path.
  std::map<std::tuple<std::string, std::int64_t, int, std::int64_t>,
           std::map<std::string, const RankResult*>>
      by_model;
  for (const RankResult* rank : rated_ranks(result, metric)) {
    if (sample_count(result, *rank) < least_samples) continue;
    const RankInfo& info = at(report.ranks, rank->rank);
    auto& devices =
        by_model[{info.device.name, info.device.compute_units.value_or(0),
                  info.device.partition ? partitions_at_work[card_of(info)] : 0,
                  crosses_host_link(metric) ? info.device.host_link_bytes_per_s.value_or(0) : 0}];
    const RankResult*& best = devices[device_identity(info.host, info.device)];
    if (best == nullptr || rate_of(best->rates, metric) < rate_of(rank->rates, metric)) best = rank;
  }
  std::vector<std::vector<const RankResult*>> groups;
  for (const auto& [model, devices] : by_model) {
    auto& group = groups.emplace_back();
    for (const auto& [device, rank] : devices) group.push_back(rank);
  }
  return groups;
}

// Cores have the host's other work to do, so one of two proves nothing.
bool are_enough_peers(const Report& report, std::size_t count) {
  return count >= (report.run.backend == "cpu" ? 3 : 2);
}

double power_share(const RankInfo& rank) {
  if (!rank.before || !(rank.before->power_limit_watts > 0) ||
      !(rank.before->default_power_limit_watts > 0))
    return 1;
  return std::min(1.0, *rank.before->power_limit_watts / *rank.before->default_power_limit_watts);
}

std::optional<ExpectedRate> expected_in(const Result& result, const RankResult& rank,
                                        const RankInfo& info) {
  const Metric& metric = main_metric(result);
  std::optional<ExpectedRate> rate = measured_rate(info.device, describe(result));
  if (!rate && is_large_enough(result, rank))
    rate = expected_rate(info.device, metric, result.description.tuning, is_regular(result));
  // A rate falls more slowly than the power does, so this errs on the GPU's side.
  if (rate && metric.bound != Bound::host_link) {
    for (double* figure : {&rate->expected, &rate->warning, &rate->failure})
      *figure *= power_share(info);
  }
  return rate;
}

std::vector<Finding> shortfall_findings(const Report& report, FindingKind kind,
                                        const std::vector<Shortfall>& shortfalls) {
  std::map<std::string, const Shortfall*> worst_by_device;
  for (const Shortfall& shortfall : shortfalls) {
    const RankInfo& info = at(report.ranks, shortfall.rank);
    const Shortfall*& worst = worst_by_device[device_identity(info.host, info.device)];
    if (worst == nullptr || gravity(worst) < gravity(&shortfall)) worst = &shortfall;
  }
  std::vector<Finding> findings;
  for (const auto& [host, host_ranks] : ranks_by_host(report)) {
    RanksBy devices;
    for (const int rank : host_ranks)
      devices[device_identity(host, at(report.ranks, rank).device)].push_back(rank);
    std::vector<const Shortfall*> slow;
    std::vector<Finding> each;
    for (const auto& [device, ranks] : devices) {
      if (!worst_by_device.contains(device)) continue;
      const Shortfall& own = *slow.emplace_back(worst_by_device.at(device));
      each.push_back(finding_of(report, kind, own, ranks, identify(at(report.ranks, own.rank)),
                                "its clocks, power limit and cooling, and other processes on it"));
    }
    if (slow.size() > 1 && slow.size() == devices.size()) {
      const Shortfall& worst = *std::ranges::max(slow, {}, gravity);
      each = {finding_of(report, kind, worst, host_ranks,
                         fmt::format("All {} devices of node {} are slow. The worst, {},",
                                     slow.size(), host, identify(at(report.ranks, worst.rank))),
                         "the node's cooling, power supply and settings")};
    }
    findings.insert(findings.end(), each.begin(), each.end());
  }
  return findings;
}

}  // namespace clusterbench
