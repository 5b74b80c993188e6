#include "analysis/study.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/scaling.hpp"
#include "base/checked.hpp"
#include "base/units.hpp"

namespace clusterbench {
namespace {

std::string models_of(const Report& report) {
  if (is_prediction(report) && !report.results.empty())
    return report.results.front().machine.value_or("");
  return fmt::format("{}", fmt::join(device_models(report), " and "));
}

/// The cluster cases, each with its rank count.
std::set<std::pair<std::string, int>> points_of(const Report& report) {
  std::set<std::pair<std::string, int>> points;
  for (const Series& series : series_of(report)) {
    for (const std::size_t i : series.results)
      points.emplace(describe(series), report.results[i].rank_count);
  }
  return points;
}

/// The first reason why two runs cannot lie on one curve, or "".
std::string difference(const Report& run, const Report& other) {
  const bool both_communicate = run.ranks.size() > 1 && other.ranks.size() > 1;
  const std::vector<std::array<std::string, 3>> traits{
      {"label", run.run.label.value_or("empty"), other.run.label.value_or("empty")},
      {"backend", run.run.backend, other.run.backend},
      {"device", models_of(run), models_of(other)},
      {"version", run.run.version, other.run.version},
      {"transport", run.run.transport, both_communicate ? other.run.transport : run.run.transport}};
  for (const auto& [trait, own, theirs] : traits) {
    if (own != theirs) return fmt::format("its {} is {}, not {}", trait, own, theirs);
  }
  if (run.run.label && !is_prediction(run)) return "";
  const auto theirs = points_of(other);
  const bool repeats = std::ranges::any_of(
      points_of(run), [&](const auto& point) { return theirs.contains(point); });
  return repeats ? "it repeats a case on as many ranks. Use --label to say which runs are repeats"
                 : "";
}

/// The runs that lie on the same curves.
struct MachineRuns {
  std::vector<SavedRun*> runs;
  std::string why_apart;  ///< a sentence, if its label does not say so

  [[nodiscard]] std::string plain_name() const {
    return runs.front()->report.run.label.value_or(models_of(runs.front()->report));
  }

  /// Why `run` is not of this machine, or "".
  [[nodiscard]] std::string objection_to(const SavedRun& run) const {
    for (const SavedRun* other : runs) {
      if (const std::string why = difference(run.report, other->report); !why.empty())
        return fmt::format("{} is shown apart from {}, because {}.", run.name, other->name, why);
    }
    return "";
  }
};

/// Each run joins the first machine that it fits.
std::vector<MachineRuns> machines_of(std::vector<SavedRun>& runs) {
  // A run on one rank fits any transport, so it must not found a machine before the others have.
  std::ranges::stable_partition(runs,
                                [](const SavedRun& run) { return run.report.ranks.size() > 1; });
  std::vector<MachineRuns> machines;
  for (SavedRun& run : runs) {
    auto machine = std::ranges::find_if(
        machines, [&](const MachineRuns& known) { return known.objection_to(run).empty(); });
    if (machine == machines.end()) {
      const auto namesake = std::ranges::find_if(machines, [&](const MachineRuns& known) {
        const Report& other = known.runs.front()->report;
        return other.run.label == run.report.run.label && !is_prediction(other) &&
               !is_prediction(run.report);
      });
      machine = machines.insert(
          machine, {.why_apart = namesake == machines.end() ? "" : namesake->objection_to(run)});
    }
    machine->runs.push_back(&run);
  }
  return machines;
}

void name_results(const std::vector<MachineRuns>& machines) {
  for (const MachineRuns& machine : machines) {
    std::string name = machine.plain_name();
    if (std::ranges::count(machines, name, &MachineRuns::plain_name) > 1)
      name = machine.runs.front()->name;
    for (SavedRun* run : machine.runs) {
      for (Result& result : run->report.results) result.machine = result.machine.value_or(name);
    }
  }
}

/// The largest run of the measured machine that has the most.
SavedRun& reference_of(const std::vector<MachineRuns>& machines) {
  const auto most = std::ranges::max_element(machines, {}, [](const MachineRuns& machine) {
    return std::pair(!is_prediction(machine.runs.front()->report), machine.runs.size());
  });
  return *std::ranges::max(most->runs, {},
                           [](const SavedRun* run) { return run->report.ranks.size(); });
}

void take_results(Report& study, Report& run) {
  add_scaling(run);
  for (Result& result : run.results) {
    if (result.scope == Scope::local && result.reason.empty()) continue;
    result.per_rank.clear();
    study.results.push_back(std::move(result));
  }
}

std::vector<double> medians_of_runs(const Result& result) {
  return result.run_seconds.value_or(std::vector{result.seconds->median});
}

void pool(Result& kept, const Result& repeat) {
  std::vector<double> runs = medians_of_runs(kept);
  std::ranges::copy(medians_of_runs(repeat), std::back_inserter(runs));
  const Summary pooled = summarize(runs);
  const double gain = kept.seconds->median / pooled.median;
  for (auto& [name, rate] : *kept.rates) rate *= gain;
  if (kept.share_of_peak) *kept.share_of_peak *= gain;
  if (repeat.status == Status::unverified) kept.status = Status::unverified;
  kept.seconds = pooled;
  kept.run_seconds = std::move(runs);
}

/// A repeat that failed stays a result of its own.
void pool_repeats(Report& study) {
  std::set<std::size_t, std::greater<>> pooled;
  for (const Series& series : series_of(study)) {
    std::map<int, std::size_t> first_with_ranks;
    for (const std::size_t i : series.results) {
      if (!is_measured(study.results[i])) continue;
      const auto [first, is_new] = first_with_ranks.try_emplace(study.results[i].rank_count, i);
      if (is_new) continue;
      pool(study.results[first->second], study.results[i]);
      pooled.insert(i);
    }
  }
  for (const std::size_t i : pooled)
    study.results.erase(study.results.begin() + narrow<std::ptrdiff_t>(i));
}

bool spans_rank_counts(const Report& study, const Series& series) {
  return study.results[series.results.front()].rank_count !=
         study.results[series.results.back()].rank_count;
}

}  // namespace

Report merge_runs(std::vector<SavedRun> runs) {
  const std::vector<MachineRuns> machines = machines_of(runs);
  if (machines.size() > 1) name_results(machines);
  std::vector<std::string> doubts;
  for (const MachineRuns& machine : machines) {
    if (!machine.why_apart.empty()) doubts.push_back(machine.why_apart);
  }
  SavedRun& reference = reference_of(machines);
  Report study = std::move(reference.report);
  if (machines.size() > 1) study.run.label.reset();
  std::vector<std::string> merged{reference.name};
  bool is_complete = study.status != RunStatus::incomplete;
  for (auto& [name, run] : runs) {
    if (&run == &reference.report) continue;
    merged.push_back(name);
    is_complete = is_complete && run.status != RunStatus::incomplete;
    take_results(study, run);
    for (Fault& fault : run.faults) {
      // Its ranks are not the study's ranks, so they are named in words.
      for (const int rank : std::exchange(fault.ranks, {}))
        fault.evidence += ", on " + describe(at(run.ranks, rank));
      fault.evidence += ", in " + name;
      study.faults.push_back(std::move(fault));
    }
  }
  pool_repeats(study);
  add_scaling(study);
  study.status = is_complete ? final_status(study.results) : RunStatus::incomplete;

  bool has_curve = false;
  for (const Series& series : series_of(study)) {
    has_curve = has_curve || spans_rank_counts(study, series);
    if (spans_rank_counts(study, series)) continue;
    doubts.push_back(describe(series) + " is not comparable with any case at another rank count.");
  }
  if (!has_curve) {
    doubts.insert(doubts.begin(),
                  "no cluster case of these reports is comparable across rank counts");
    throw usage_error("{}", format_some(doubts, "\n  "));
  }
  study.run.notices.push_back(
      fmt::format("A study of {}. The hardware and the local results are those of {}.",
                  fmt::join(merged, ", "), reference.name));
  std::ranges::copy(doubts, std::back_inserter(study.run.notices));
  return study;
}

}  // namespace clusterbench
