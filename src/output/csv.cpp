#include <algorithm>
#include <functional>

#include "base/checked.hpp"
#include "base/units.hpp"
#include "model/record_fields.hpp"
#include "output/render.hpp"
#include "output/table.hpp"

namespace clusterbench {
namespace {

Value cell(const std::string& text) { return text; }
Value cell(int number) { return std::int64_t{number}; }
Value cell(std::int64_t number) { return number; }
Value cell(double number) { return number; }
Value cell(bool flag) { return flag; }

template <typename T>
Value cell(const std::optional<T>& value) {
  return value ? cell(*value) : Value(std::string());
}

using Rows = std::vector<Fields>;

Rows inventory_rows(const Report& report) {
  Rows rows;
  for (const RankInfo& rank : report.ranks) {
    Fields row{{"rank", cell(rank.rank)},
               {"host", rank.host},
               {"local_rank", cell(rank.local_rank)},
               {"cores", format_runs(rank.cores)},
               {"numa_node", cell(rank.numa_node)},
               {"shared", rank.shared}};
    for_each_field(rank.device,
                   [&](const char* name, const auto& fact) { row.emplace_back(name, cell(fact)); });
    if (rank.host_copies) {
      for_each_field(*rank.host_copies,
                     [&](const char* name, double rate) { row.emplace_back(name, rate); });
    }
    rows.push_back(row);
  }
  return rows;
}

/// Every file has these, so that the files of different benchmarks can be read alike.
constexpr std::array common_rate_columns{"flop_per_s", "bytes_per_s", "keys_per_s"};

/// The columns that a result and each of its ranks have in common.
Fields measured_row(const Result& result, const auto& measured) {
  Fields row{{"benchmark", result.benchmark}, {"scope", name_of(result.scope)}};
  row.insert(row.end(), result.params.begin(), result.params.end());
  row.insert(row.end(), {{"rank_count", cell(result.rank_count)},
                         {"transport", result.transport},
                         {"status", name_of(measured.status)},
                         {"reason", measured.reason},
                         {"iterations", result.iterations}});
  const Summary seconds = measured.seconds.value_or(Summary{});
  for_each_field(seconds, [&](const char* name, double value) {
    row.emplace_back(std::string("seconds_") + name,
                     measured.seconds ? Value(value) : std::string());
  });
  const Numbers rates = measured.rates.value_or(Numbers{});
  for (const char* name : common_rate_columns) row.emplace_back(name, std::string());
  for (const auto& [name, rate] : rates) {
    const auto column = std::ranges::find(row, name, &Fields::value_type::first);
    (column == row.end() ? row.emplace_back(name, rate) : *column).second = rate;
  }
  if (result.rate_basis) row.emplace_back("rate_basis", *result.rate_basis);
  if (measured.share_of_peak) row.emplace_back("share_of_peak", *measured.share_of_peak);
  if (result.machine) row.emplace_back("label", *result.machine);
  for (const auto& [name, value] : measured.check) row.emplace_back("check_" + name, value);
  return row;
}

void add_phases(Fields& row, const Numbers& phases, std::optional<double> transfer_seconds) {
  for (const auto& [name, seconds] : phases) row.emplace_back("seconds_" + name, seconds);
  if (transfer_seconds) row.emplace_back("seconds_transfer", *transfer_seconds);
}

void add_scaling_columns(Fields& row, const Scaling& scaling) {
  row.insert(row.end(), {{"scaling_mode", name_of(scaling.mode)},
                         {"scaling_speedup", scaling.speedup},
                         {"scaling_efficiency", scaling.efficiency},
                         {"scaling_base_ranks", cell(scaling.base_ranks)},
                         {"scaling_nodes", cell(scaling.nodes)},
                         {"scaling_shared", scaling.shared},
                         {"scaling_wait_share", cell(scaling.wait_share)}});
}

Fields result_row(const Result& result) {
  Fields row = measured_row(result, result);
  row.insert(row.end(),
             {{"steady", cell(result.steady)}, {"fits_in_cache", cell(result.fits_in_cache)}});
  for (const auto& [name, rate] : result.total_rates.value_or(Numbers{}))
    row.emplace_back("total_" + name, rate);
  if (result.run_seconds) row.emplace_back("runs", std::ssize(*result.run_seconds));
  if (result.model) {
    row.insert(row.end(), {{"model_seconds", result.model->seconds},
                           {"model_share", cell(share_of_model(result))},
                           {"model_limited_by", name_of(result.model->limited_by)}});
  }
  if (result.scaling) {
    add_scaling_columns(row, *result.scaling);
    add_phases(row, result.scaling->phases.value_or(Numbers{}), result.scaling->transfer_seconds);
  }
  return row;
}

Fields rank_row(const Result& result, const RankResult& rank, const RankInfo& info) {
  Fields row = measured_row(result, rank);
  row.insert(row.end(), {{"rank", cell(rank.rank)},
                         {"host", info.host},
                         {"device", info.device.name},
                         {"uuid", info.device.uuid}});
  if (rank.group) row.emplace_back("group", *rank.group);
  add_phases(row, rank.phases, rank.transfer_seconds);
  if (rank.telemetry) row.insert(row.end(), rank.telemetry->begin(), rank.telemetry->end());
  row.insert(row.end(), rank.counters.begin(), rank.counters.end());
  if (result.scaling) add_scaling_columns(row, *result.scaling);
  return row;
}

Fields link_row(Fields row, const Link& link) {
  for_each_field(link, [&](const char* name, const auto& value, bool = false) {
    row.emplace_back(std::string("link_") + name, cell(value));
  });
  return row;
}

std::string model_names(const Report& report) {
  return fmt::format("{}", fmt::join(device_models(report), " and "));
}

void add_each_rank(const std::function<void(Fields)>& add_row, const Report& report,
                   const Result& result) {
  for (const RankResult& rank : result.per_rank) {
    const Fields row = rank_row(result, rank, at(report.ranks, rank.rank));
    if (!rank.links) add_row(row);
    for (const Link& link : rank.links.value_or(std::vector<Link>{})) add_row(link_row(row, link));
  }
}

}  // namespace

std::string render_csv(std::span<const Report> reports, Detail detail) {
  Table table;
  for (const Report& report : reports) {
    const RunInfo& run = report.run;
    const std::string models = model_names(report);
    const auto add_row = [&](Fields row) {
      // In a study of several machines, each row has its label, and the ranks are those of only
      // one.
      const bool has_label = !text_of(row, "label").empty();
      if (text_of(row, "device").empty()) row.emplace_back("device", has_label ? "" : models);
      row.insert(row.end(),
                 {{"started", run.started}, {"job", run.slurm ? run.slurm->job_id : ""}});
      if (!has_label) row.emplace_back("label", cell(run.label));
      table.add_row(row);
    };
    if (is_inventory(report)) std::ranges::for_each(inventory_rows(report), add_row);
    for (const Result& result : report.results) {
      if (detail == Detail::summary || result.per_rank.empty()) {
        add_row(result_row(result));
      } else {
        add_each_rank(add_row, report, result);
      }
    }
  }
  return table.csv();
}

}  // namespace clusterbench
