#include "output/headlines.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "analysis/devices.hpp"
#include "analysis/links/classes.hpp"
#include "analysis/links/network_bound.hpp"
#include "base/checked.hpp"
#include "base/units.hpp"
#include "hardware/gpu_models.hpp"
#include "output/render.hpp"
#include "output/text/cells.hpp"

namespace clusterbench {
namespace {

constexpr std::array buyers_types{"bf16", "fp8", "f64"};
constexpr std::size_t most_other_headlines = 3;

struct HostDirection {
  const char* name;
  const char* title;
  double HostCopies::*rate;
};

constexpr std::array host_directions{
    HostDirection{"h2d", "host to device", &HostCopies::h2d_bytes_per_s},
    HostDirection{"d2h", "device to host", &HostCopies::d2h_bytes_per_s}};

std::optional<double> as_rate(std::optional<std::int64_t> rate) {
  return rate ? std::optional(static_cast<double>(*rate)) : std::nullopt;
}

std::optional<double> peak_of(const DeviceFacts& device, const Metric& metric) {
  if (metric.nominal) return std::nullopt;
  if (metric.bound == Bound::arithmetic) return peak_flop_per_s(device, metric.type.value_or(""));
  if (metric.bound == Bound::memory) return as_rate(device.memory_bytes_per_s);
  return metric.bound == Bound::host_link ? as_rate(device.host_link_bytes_per_s) : std::nullopt;
}

/// What a local case says something about, or "" if it says nothing that a buyer asks.
std::string subject_of(const Report& report, const Result& result, const Metric& metric) {
  if (result.description.on_host != (report.run.backend == "cpu")) return "";
  if (metric.bound == Bound::arithmetic)
    return result.benchmark + " in " + metric.type.value_or("");
  if (metric.bound == Bound::memory && !metric.nominal && !is_cached(result)) return "memory";
  if (!crosses_host_link(metric)) return is_survey(report) ? "" : result.benchmark;
  const auto* direction =
      std::ranges::find(host_directions, text_of(result.params, "direction"), &HostDirection::name);
  return direction != host_directions.end() && metric.bound == Bound::host_link ? direction->title
                                                                                : "";
}

/// A case that has an expected rate is large and has the device to itself, so it comes first.
std::pair<bool, double> standing(const Headline& headline) {
  return {headline.expected.has_value(), headline.rate};
}

/// The first screen of one model of device.
class ModelHeadlines {
 public:
  ModelHeadlines(const Report& report, std::string model)
      : report_(report), model_(std::move(model)) {
    for (const Result& result : report.results) {
      if (result.scope == Scope::local) add(result);
    }
    for (const HostDirection& direction : host_directions) add_brief_copies(direction);
  }

  [[nodiscard]] std::vector<Headline> in_order() const {
    std::vector<Headline> ordered;
    std::vector<Headline> rest = best_;
    const auto take = [&](const std::string& ending) {
      const auto found = std::ranges::find_if(
          rest, [&](const Headline& headline) { return headline.title.ends_with(ending); });
      if (found == rest.end()) return;
      ordered.push_back(*found);
      rest.erase(found);
    };
    for (const std::string type : buyers_types) take(" in " + type);
    const auto types = std::ssize(ordered);
    take("memory");
    for (const HostDirection& direction : host_directions) take(direction.title);
    rest.resize(types > 0 && is_survey(report_) ? 0 : std::min(rest.size(), most_other_headlines));
    ordered.insert(ordered.begin() + types, rest.begin(), rest.end());
    return ordered;
  }

 private:
  void add(const Result& result) {
    const Metric& metric = metric_with(result, &Metric::headline);
    const std::string title = subject_of(report_, result, metric);
    std::vector<const RankResult*> ranks = rated_ranks(result, metric);
    std::erase_if(ranks, [&](const RankResult* rank) {
      return at(report_.ranks, rank->rank).device.name != model_;
    });
    if (title.empty() || ranks.empty()) return;
    const RankResult& median = *median_rank(ranks, metric);
    const RankInfo& info = at(report_.ranks, median.rank);
    const auto expected =
        metric.name == main_metric(result).name ? expected_in(result, median, info) : std::nullopt;
    const Headline own{
        title,
        *rate_of(median.rates, metric),
        metric.unit,
        peak_of(info.device, metric),
        expected && !expected->is_floor ? std::optional(expected->expected) : std::nullopt,
        describe(result)};
    const auto known = std::ranges::find(best_, title, &Headline::title);
    if (known == best_.end()) {
      best_.push_back(own);
    } else if (standing(own) > standing(*known)) {
      *known = own;
    }
  }

  /// A case has measured it better, unless its copies were too small to reach the rate.
  void add_brief_copies(const HostDirection& direction) {
    std::vector<double> rates;
    std::optional<double> peak;
    for (const RankInfo& rank : report_.ranks) {
      if (rank.device.name != model_ || !rank.host_copies) continue;
      rates.push_back((*rank.host_copies).*direction.rate);
      peak = as_rate(rank.device.host_link_bytes_per_s);
    }
    const auto is_its = [&](const Headline& known) { return known.title == direction.title; };
    if (rates.empty() || std::ranges::any_of(best_, [&](const Headline& known) {
          return is_its(known) && known.expected;
        }))
      return;
    std::erase_if(best_, is_its);
    best_.push_back({direction.title, summarize(rates).median, "B/s", peak, std::nullopt,
                     "a brief copy at the start"});
  }

  const Report& report_;
  std::string model_;
  std::vector<Headline> best_;
};

bool is_of_the_whole_job(const Report& report, const Result& result) {
  return result.scope == Scope::cluster && is_measured(result) && !result.per_rank.empty() &&
         result.rank_count == std::ssize(report.ranks) && !repeats_a_local_case(report, result);
}

void add_link_headlines(std::vector<Headline>& headlines, const Report& report) {
  const Result* test = judged_pair_test(report);
  if (test == nullptr) return;
  for (const LinkClass& kind : link_classes(report, *test)) {
    std::vector<double> rates(kind.links.size());
    std::ranges::transform(kind.links, rates.begin(), &DirectedLink::bytes_per_s);
    headlines.push_back({"links " + kind.name, summarize(rates).median, "B/s",
                         kind.links.front().peak_bytes_per_s, std::nullopt, describe(*test)});
  }
}

/// The best case of each kind of work that all ranks did together. Of a survey, the all-reduce.
void add_cluster_headlines(std::vector<Headline>& headlines, const Report& report) {
  const std::optional<NetworkBound> bound = network_bound(report);
  std::map<std::string, Headline> best;
  for (const Result& result : report.results) {
    if (!is_of_the_whole_job(report, result) || result.per_rank.front().links ||
        result.per_rank.front().group)
      continue;
    const std::string pattern = text_of(result.params, "pattern");
    if (is_survey(report) && pattern != "allreduce") continue;
    const Metric& metric = metric_with(result, &Metric::headline);
    const std::string title =
        fmt::format("{} on {}{}", pattern.empty() ? result.benchmark : pattern,
                    format_count(report.ranks.size(), "rank"),
                    metric.label ? ", " + *metric.label + " rate" : "");
    const double rate = rate_of(result.rates, metric).value_or(0);
    if (rate <= 0 || (best.contains(title) && rate <= best[title].rate)) continue;
    best[title] = {
        title,
        rate,
        metric.unit,
        bound && bound->result == &result ? std::optional(bound->bus_bytes_per_s) : std::nullopt,
        std::nullopt,
        describe(result)};
  }
  for (const auto& [title, headline] : best | std::views::take(most_other_headlines))
    headlines.push_back(headline);
}

}  // namespace

std::vector<Headline> headlines_of(const Report& report) {
  const std::set<std::string> models = device_models(report);
  std::vector<Headline> headlines;
  for (const std::string& model : models) {
    for (Headline& headline : ModelHeadlines(report, model).in_order()) {
      if (models.size() > 1) headline.title += ", " + model;
      headlines.push_back(std::move(headline));
    }
  }
  add_link_headlines(headlines, report);
  add_cluster_headlines(headlines, report);
  // A rate above its peak shows that the peak is not known after all.
  for (Headline& headline : headlines) {
    if (headline.peak < headline.rate) headline.peak.reset();
  }
  return headlines;
}

}  // namespace clusterbench
