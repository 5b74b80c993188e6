// The report as plain data. Every output is a function of it. docs/report.md describes the fields.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/names.hpp"
#include "base/statistics.hpp"
#include "model/description.hpp"
#include "model/device_facts.hpp"
#include "model/fault.hpp"
#include "model/finding.hpp"
#include "model/health.hpp"
#include "model/limit.hpp"
#include "model/link.hpp"
#include "model/values.hpp"

namespace clusterbench {

inline constexpr int report_schema = 1;

enum class Scope { local, cluster };
enum class ScalingMode { strong, weak };
enum class Status { passed, unverified, wrong, error, skipped, predicted };
enum class RunStatus { passed, wrong, error, incomplete };
enum class Verdict { healthy, warning, incomplete, failed };
enum class Limiter { compute, memory, within_node, between_nodes, latency };

template <>
inline constexpr auto enum_names<Scope> = std::array{"local", "cluster"};
template <>
inline constexpr auto enum_names<ScalingMode> = std::array{"strong", "weak"};
template <>
inline constexpr auto enum_names<Status> =
    std::array{"passed", "unverified", "wrong", "error", "skipped", "predicted"};
template <>
inline constexpr auto enum_names<RunStatus> = std::array{"passed", "wrong", "error", "incomplete"};
template <>
inline constexpr auto enum_names<Verdict> =
    std::array{"healthy", "warning", "incomplete", "failed"};

template <>
inline constexpr auto enum_names<Limiter> =
    std::array{"compute", "memory", "within-node", "between-nodes", "latency"};

/// From the brief measurement at the start of a run.
struct HostCopies {
  double h2d_bytes_per_s = 0;
  double d2h_bytes_per_s = 0;
};

struct RankInfo {
  int rank = 0;
  std::string host;
  int local_rank = 0;
  std::vector<int> cores;
  std::optional<int> numa_node;
  bool shared = false;
  DeviceFacts device;
  std::optional<int> visible_gpus;
  /// If the rank sees no GPU, although no mask hides them: those on its node's bus.
  std::optional<std::vector<BusGpu>> unusable_gpus;
  std::optional<std::string> node;  ///< the scheduler's name for the host
  std::optional<DeviceState> before;
  std::optional<HostCopies> host_copies;
  std::optional<std::vector<Path>> paths;  ///< those that are known
  std::optional<NvlinkDomain> nvlink_domain;
  std::optional<std::string>
      ccl_network;  ///< as NCCL or RCCL names the one it used: "IB", "Socket"
  // Of ranks that share a GPU or a node, only the first has these.
  std::optional<GpuHealth> health;
  std::optional<NodeHealth> node_health;
};

struct RankResult {
  int rank = 0;
  Status status = Status::passed;
  std::string reason;
  std::optional<bool>
      host_error;  ///< its error did not come from a GPU, a driver or their libraries
  std::optional<Summary> seconds;
  std::vector<double> samples;
  std::optional<Numbers> rates;
  std::optional<double> share_of_peak;
  Numbers phases;
  std::optional<double> transfer_seconds;  ///< it overlaps the phases, and is not one of them
  Fields counters;
  Fields check;
  std::optional<std::vector<Link>> links;
  std::optional<Fields> telemetry;
  std::optional<std::vector<Numbers>> timeline;
  std::optional<std::vector<int>> wrong_from;  ///< the ranks whose messages arrived wrong
  std::optional<std::string> group;  ///< such as "node" or "rail 3", if groups are timed apart
};

/// How a cluster case's size came about. Cases that differ only in their rank count have the same.
struct Sizing {
  ScalingMode mode = ScalingMode::strong;  ///< weak if it grows with the rank count
  std::string size;                        ///< before that growth
};

struct Scaling {
  ScalingMode mode = ScalingMode::strong;
  double speedup = 0;
  double efficiency = 0;
  int base_ranks = 0;
  int nodes = 0;
  bool shared = false;
  std::optional<double> wait_share;
  // Means over the ranks.
  std::optional<Numbers> phases;
  std::optional<double> transfer_seconds;
};

/// What the model makes of a cluster case.
struct Modelled {
  double seconds = 0;
  Limiter limited_by = Limiter::compute;
  /// If transfers limit the case: a size at which they would not, or 0 if none fits in memory.
  std::optional<double> hiding_size;

  [[nodiscard]] bool is_limited_by_transfers() const { return limited_by > Limiter::memory; }
};

struct Result {
  std::string benchmark;
  Scope scope = Scope::local;
  Fields params;
  Description description;
  int rank_count = 0;
  std::string transport;
  Status status = Status::passed;
  std::string reason;
  std::optional<Summary> seconds;
  std::optional<Numbers> rates;
  std::optional<Numbers> total_rates;
  std::optional<std::string> rate_basis;
  std::optional<double> share_of_peak;
  std::int64_t iterations = 0;
  std::optional<bool> steady;
  std::optional<bool> fits_in_cache;
  std::optional<Sizing> sizing;
  std::optional<Scaling> scaling;
  std::optional<Modelled> model;
  std::optional<std::string> machine;  ///< in a study of several
  /// If it pools the repeats of a study: each one's median. `seconds` then summarises these.
  std::optional<std::vector<double>> run_seconds;
  Fields check;
  std::vector<RankResult> per_rank;
};

/// How far below its peers a rate must be for a finding, as shares of theirs.
struct Tolerances {
  static constexpr double usual_link = 0.3;
  /// Among links that are known to be built alike.
  static constexpr double usual_like_link = 0.15;
  /// Between host buffers a rate depends on the cores at the ends as much as on the link.
  static constexpr double usual_host_link = 0.85;

  double warning = 0.05;
  double failure = 0.15;
  std::optional<double> link;
};

struct SlurmJob {
  std::string job_id;
  std::string partition;
  std::string node_list;
};

struct BuildInfo {
  std::optional<std::string> commit;
  std::string compiler;
  std::vector<std::string> architectures;
};

/// The values of each option, by its name.
using OptionValues = std::map<std::string, std::vector<std::string>>;

struct RunInfo {
  std::vector<std::string> command;
  std::optional<OptionValues> config;  ///< the options that came from a configuration file
  std::string version;
  std::optional<BuildInfo> build;
  std::string started;
  std::optional<std::string> label;
  std::uint64_t seed = 0;
  std::string backend;
  std::optional<std::string> cpu_fallback;  ///< why the CPU was used, if it was not asked for
  std::string platform;
  std::string transport;
  std::map<std::string, std::string> libraries;
  std::map<std::string, std::string> environment;  ///< rank 0's settings of the transports
  std::optional<SlurmJob> slurm;
  std::optional<Tolerances> tolerances;  ///< if any was given
  std::vector<std::string> notices;
  std::optional<int> gpus_per_node;   ///< as the site expects it
  std::optional<int> ports_per_node;  ///< the same, for active network ports
};

struct Report {
  int schema = report_schema;
  RunStatus status = RunStatus::incomplete;
  RunInfo run;
  std::vector<RankInfo> ranks;
  std::vector<Result> results;
  std::vector<Fault> faults;
  std::vector<Limit> limits;

  // These follow from the rest.
  std::vector<Finding> findings;
  std::vector<std::string> not_judged;
  Verdict verdict = Verdict::incomplete;
};

/// "rank 3 on n1 (NVIDIA H200, 0000:1b:00.0)": how every message names a rank.
std::string describe(const RankInfo& rank);

/// "matmul cluster kernel=tuned type=f32 m=8192 n=8192 k=8192"
std::string describe(const Result& result);

/// The same, and in cluster scope " ranks=8".
std::string describe_with_ranks(const Result& result);

/// The path from one rank's GPU to another's, if it is known.
std::optional<Path> path_between(const RankInfo& from, const RankInfo& to);

/// The scheduler's name for a rank's node, or else its host's.
inline const std::string& node_of(const RankInfo& rank) {
  return rank.node ? *rank.node : rank.host;
}

/// The command that made the report, such as "all".
inline std::string command_of(const Report& report) {
  return report.run.command.size() > 1 ? report.run.command[1] : "";
}

/// The names of the ranks' devices.
inline std::set<std::string> device_models(const Report& report) {
  std::set<std::string> models;
  for (const RankInfo& rank : report.ranks) models.insert(rank.device.name);
  return models;
}

/// Whether the report comes from `predict`. It then has no ranks, and no verdict on any machine.
inline bool is_prediction(const Report& report) { return command_of(report) == "predict"; }

/// A predicted result is timed too, and must never be taken for a measurement.
bool is_timed(const Result& result);
inline bool is_measured(const Result& result) {
  return is_timed(result) && result.status != Status::predicted;
}

/// The share of the rate that the model allows, for a measured result that has one.
std::optional<double> share_of_model(const Result& result);

/// The parameters without those of some roles.
Fields params_without(const Result& result, std::initializer_list<ParameterRole> roles);

/// Shorter runs measure the host's launches more than the device.
inline constexpr double least_judged_seconds = 50e-6;

inline const Metric& main_metric(const Result& result) { return result.description.main_metric(); }

/// The measured metric that has `flag`, or else the main one.
const Metric& metric_with(const Result& result, bool Metric::*flag);

std::optional<double> rate_of(const std::optional<Numbers>& rates, const Metric& metric);

/// A case's size as one number. That of several extents is the side of a cube of their volume.
struct Size {
  double value = 0;
  std::string unit;
};

Size size_of(const Result& result);

/// The ranks that have a rate of `metric`.
std::vector<const RankResult*> rated_ranks(const Result& result, const Metric& metric);

/// The one whose rate is the median, which every output and rule shows. Of two in the middle it is
/// the faster, so that it is a healthy one even if half are slow. Null if there are no `ranks`.
const RankResult* median_rank(std::vector<const RankResult*> ranks, const Metric& metric);
const RankResult* median_rank(const Result& result, const Metric& metric);

/// Where ranks wait for each other, all take equally long, and the slowest is the one that waits
/// least. Null for other cases.
const RankResult* rank_that_waits_least(const Result& result);

/// What a table shows of a case: the figures of its median rank, or in cluster scope its own.
struct Figures {
  std::optional<Summary> seconds;
  std::optional<Numbers> rates;
  std::optional<double> share_of_peak;
};

Figures figures_of(const Result& result);

/// The status of a run whose every case has ended.
RunStatus final_status(const std::vector<Result>& results);

ExitCode exit_code_of(const Report& report, bool strict);

}  // namespace clusterbench
