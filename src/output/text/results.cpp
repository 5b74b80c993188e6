#include <algorithm>
#include <span>

#include "base/checked.hpp"
#include "base/units.hpp"
#include "output/table.hpp"
#include "output/text/cells.hpp"
#include "output/text/links.hpp"

namespace clusterbench {
namespace {

/// Each result's speed-up over the first implementation that ran the same problem, if there are
/// several.
std::vector<std::string> speedups(const Section& section) {
  std::map<Fields, std::vector<std::size_t>> by_problem;
  for (std::size_t i = 0; i < section.size(); ++i) {
    const Fields problem =
        params_without(section[i], {ParameterRole::implementation, ParameterRole::chosen});
    if (is_timed(section[i])) by_problem[problem].push_back(i);
  }
  std::vector<std::string> texts(section.size());
  for (const auto& [problem, rivals] : by_problem) {
    if (rivals.size() == 1) continue;
    const double base = figures_of(section[rivals.front()]).seconds->median;
    for (const std::size_t i : rivals)
      texts[i] = fmt::format("{:.2f}x", base / figures_of(section[i]).seconds->median);
  }
  return texts;
}

Fields timing_cells(const Result& result, const auto& measured) {
  const bool timed = measured.rates && measured.seconds;
  Fields cells{{"time", timed ? format_seconds(measured.seconds->median) : ""},
               {"spread", timed ? fmt::format("{:.1f}%", 100 * measured.seconds->spread()) : ""}};
  append(cells, rate_cells(result, measured.rates));
  cells.emplace_back("peak", percent_text(measured.share_of_peak));
  return cells;
}

std::string main_table(const Section& section) {
  const std::vector<std::string> speedup = speedups(section);
  Table table;
  for (std::size_t i = 0; i < section.size(); ++i) {
    const Result& result = section[i];
    Fields row = case_cells(section, result);
    append(row, timing_cells(result, shown_figures(result)));
    append(row, {{"speed-up", speedup[i]},
                 {"all devices",
                  result.rank_count > 1 ? rate_text(result.total_rates, main_metric(result)) : ""},
                 {"status", name_of(result.status) + marks_of(result)}});
    table.add_row(row);
  }
  return table.text(2) + marks_legend(section);
}

/// For results whose precision is a measurement too.
Fields precision_cells(const Result& result) {
  Fields cells;
  for (const auto& [name, value] : result.check) {
    const auto* number = std::get_if<double>(&value);
    if (number == nullptr || (name != "max_error" && name != "error_bound")) continue;
    cells.emplace_back(name == "max_error" ? "largest error" : "bound",
                       fmt::format("{:.1e}", *number));
  }
  const std::vector<Metric>& metrics = result.description.metrics;
  const auto arithmetic = std::ranges::find(metrics, "FLOP/s", &Metric::unit);
  if (!cells.empty() && arithmetic != metrics.end())
    cells.insert(cells.begin(), {"arithmetic", rate_text(figures_of(result).rates, *arithmetic)});
  return cells;
}

std::string range_text(const std::vector<double>& values, const Scale& scale) {
  const auto [low, high] = std::ranges::minmax(values);
  return (scale.digits(low) == scale.digits(high) ? "" : scale.digits(low) + "-") +
         scale.text(high);
}

/// Time in each phase and bytes sent, from the lowest of `ranks` to the highest.
Fields phase_cells(std::span<const RankResult> ranks) {
  std::map<std::string, std::vector<double>> phases;
  std::vector<double> sent;
  for (const RankResult& rank : ranks) {
    for (const auto& [name, seconds] : rank.phases) phases[name].push_back(seconds);
    if (rank.transfer_seconds > 0) phases["transfer"].push_back(*rank.transfer_seconds);
    for (const auto& [name, value] : rank.counters) {
      const auto* count = std::get_if<std::int64_t>(&value);
      if (name == "bytes_sent" && count != nullptr) sent.push_back(static_cast<double>(*count));
    }
  }
  Fields cells;
  for (const auto& [name, values] : phases)
    cells.emplace_back(name, range_text(values, time_scale(std::ranges::max(values))));
  if (!sent.empty())
    cells.emplace_back("sent", range_text(sent, decimal_scale(std::ranges::max(sent), "B")));
  return cells;
}

/// From the lowest of the ranks to the highest.
Fields sensor_cells(const Result& result) {
  const std::string& rate = main_metric(result).name;
  const std::string& unit = main_metric(result).unit;
  const std::array<std::array<std::string, 3>, 4> columns{
      {{"power", "power_watts", "W"},
       {"clock", "clock_hz", "Hz"},
       {"temperature", "temperature_celsius", "C"},
       {"work per joule", per_joule_name(rate), unit.substr(0, unit.find('/')) + "/J"}}};
  Fields cells;
  for (const auto& [title, name, its_unit] : columns) {
    std::vector<double> values;
    for (const RankResult& rank : result.per_rank) {
      if (const auto value = rank.telemetry ? number_of(*rank.telemetry, name) : std::nullopt)
        values.push_back(*value);
    }
    if (!values.empty())
      cells.emplace_back(title,
                         range_text(values, decimal_scale(std::ranges::max(values), its_unit)));
  }
  return cells;
}

Fields lap_cells(const Result& result) {
  std::vector<double> laps;
  for (const RankResult& rank : result.per_rank) {
    if (const auto own = number_of(rank.check, "memory_laps")) laps.push_back(*own);
  }
  if (laps.empty()) return {};
  return {{"written and checked", range_text(laps, {.unit = "laps"})}};
}

/// Empty if no timed result has any `cells_of`.
std::string side_table(const Section& section, const std::string& title,
                       Fields (*cells_of)(const Result&)) {
  Table table;
  bool any = false;
  for (const Result& result : section) {
    const Fields cells = cells_of(result);
    if (cells.empty() || !is_timed(result)) continue;
    Fields row = case_cells(section, result);
    append(row, cells);
    table.add_row(row);
    any = true;
  }
  return any ? "\n  " + title + ":\n" + table.text(2) : "";
}

std::string rank_table(const Report& report, const Result& result) {
  if (result.per_rank.empty()) return "";
  Table table;
  for (const RankResult& rank : result.per_rank) {
    Fields row{{"rank", std::int64_t{rank.rank}}, {"host", at(report.ranks, rank.rank).host}};
    append(row, timing_cells(result, rank));
    append(row, phase_cells({&rank, 1}));
    row.emplace_back("status", name_of(rank.status));
    table.add_row(row);
  }
  return "\n" + wrapped(describe(result), 2) + table.text(4);
}

std::string title(const Result& first) {
  const std::string what =
      first.scope == Scope::local
          ? "each rank alone; time and rate are per device, of the median rank"
          : fmt::format("{} together; time and rate are for the cluster",
                        format_count(static_cast<std::size_t>(first.rank_count), "rank"));
  const std::string over = first.transport.empty() ? "" : ", over " + first.transport;
  return wrapped(
      fmt::format("{}, {} scope{}: {}", first.benchmark, name_of(first.scope), over, what), 0);
}

std::string subtitle(const Section& section) {
  const std::string common = common_text(section);
  const std::optional<std::string>& basis = section.front().rate_basis;
  return wrapped(common + (basis && !common.empty() ? "; " : "") + (basis ? "rate: " + *basis : ""),
                 2);
}

std::string section_text(const Report& report, const Section& section, Detail detail) {
  std::string text = "\n" + title(section.front()) + subtitle(section) + main_table(section);
  for (const Result& result : section) {
    if (!result.reason.empty()) {
      text +=
          wrapped(name_of(result.status) + ": " + describe(result), 2) + wrapped(result.reason, 4);
      if (const std::string survivors = survivors_text(result); !survivors.empty())
        text += wrapped("The time and rate are those of " + survivors + ".", 4);
    } else if (result.transport != section.front().transport) {
      text += wrapped(describe(result) + " ran over " + result.transport, 2);
    }
  }
  text += side_table(section, "Against the model", [](const Result& result) {
    return result.model && result.rank_count > 1 ? model_cells(result) : Fields{};
  });
  text += side_table(section, "Against double precision", precision_cells);
  text += side_table(section, "Memory, lowest to highest", lap_cells);
  text += side_table(section, "Sensors, lowest to highest", sensor_cells);
  if (detail == Detail::summary) {
    text += side_table(section, "Each rank's phases, lowest to highest (--per-rank lists them)",
                       [](const Result& result) { return phase_cells(result.per_rank); });
  }
  for (const Result& result : section) {
    if (detail == Detail::per_rank) text += rank_table(report, result);
    text += render_links(report, result, detail);
  }
  return text;
}

}  // namespace

std::string render_outcome(const Result& result) {
  if (!is_timed(result)) return name_of(result.status) + ": " + result.reason;
  const Figures figures = figures_of(result);
  return rate_text(figures.rates, main_metric(result)) + ", " +
         format_seconds(figures.seconds->median);
}

std::string render_results(const Report& report, Detail detail) {
  const auto differ = [](const Result& a, const Result& b) { return a.rate_basis != b.rate_basis; };
  std::string text;
  for (const Section& section : sections_of(report, differ)) {
    if (detail == Detail::summary && shows_as_scaling(report, section)) continue;
    text += section_text(report, section, detail);
  }
  return text;
}

}  // namespace clusterbench
