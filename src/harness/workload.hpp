#pragma once

#include <optional>
#include <string>
#include <vector>

#include "comm/transports/fabric.hpp"
#include "device/buffer.hpp"
#include "model/report.hpp"

namespace clusterbench {

struct Verification {
  std::string fault;       ///< empty if the result is right
  Fields evidence;         ///< finite numbers only
  bool is_waived = false;  ///< the user asked for no check, so the result is unverified
  /// With a fault, if the check can tell: the job's numbers for the ranks whose data came straight
  /// from them and arrived wrong. Empty if no other rank can be the cause.
  std::optional<std::vector<int>> wrong_from;
};

/// What stays the same over all runs of a workload.
struct Profile {
  Numbers work;  ///< of this rank in one operation, under the name of the rate that it makes
  std::optional<double> least_seconds;  ///< that the work takes at the hardware's theoretical peak
  int operations = 1;                   ///< in one run; the reported time is that of one
  bool hides_queueing = false;       ///< in local scope: the device starts once all work is queued
  std::optional<std::string> group;  ///< this rank's, if the ranks work in groups, each timed apart
  Numbers setup_seconds;             ///< phases that came once, before the runs
  Fields counters;
};

/// How long `bytes` take at a rate that may be unknown.
inline std::optional<double> seconds_at(std::int64_t bytes,
                                        std::optional<std::int64_t> per_second) {
  if (!per_second) return std::nullopt;
  return static_cast<double>(bytes) / static_cast<double>(*per_second);
}

/// One rank's part of a prepared case. Its constructor allocates and fills in `profile_`, but does
/// not communicate. A workload that needs more also derives from the interfaces below.
class Workload {
 public:
  virtual ~Workload() = default;

  /// Comes before every run, outside the timing. Restores inputs and poisons outputs.
  virtual void reset() = 0;

  /// The timed work. It is complete once the device's main queue is.
  virtual void run() = 0;

  /// Checks the last run.
  virtual Verification verify() = 0;

  /// What the last run has left, for a workload that gives the same bits in every run.
  [[nodiscard]] virtual Span<std::byte> output() const { return {}; }

  [[nodiscard]] const Profile& profile() const { return profile_; }

 protected:
  Profile profile_;
};

/// For a workload of which only a part counts, which it times itself.
class SelfTimed {
 public:
  virtual ~SelfTimed() = default;

  /// Of one operation in the last run. Empty if the whole run counts after all.
  [[nodiscard]] virtual std::optional<double> own_seconds() const = 0;

  /// The latest rates of other work in its runs, under names such as "bf16.flop_per_s".
  [[nodiscard]] virtual Numbers other_rates() const { return {}; }
};

/// Where the time of one distributed run went.
struct Breakdown {
  Numbers phases;
  std::optional<double> transfer_seconds;  ///< whether or not kernels ran meanwhile
  Fields traffic;
};

/// For a case that communicates. Only `connect`, `run` and `verify_together` may do so.
class Distributed {
 public:
  virtual ~Distributed() = default;

  virtual void connect(Fabric& fabric) = 0;

  /// What no rank can check alone. Called once `verify` has passed on all. Returns the fault.
  virtual std::string verify_together(const Group& /*world*/) { return ""; }

  /// Of the last run, which took `seconds`.
  [[nodiscard]] virtual Breakdown breakdown(double /*seconds*/) const { return {}; }
};

/// For Teamwork::measures_links.
class LinkTest : public Distributed {
 public:
  /// As the last run measured them, always in the same order.
  [[nodiscard]] virtual std::vector<Link> links() const = 0;

  /// Later runs need to measure only the links between these ranks.
  virtual void narrow_to(const std::vector<RankPair>& pairs) = 0;
};

/// For Teamwork::loads_links.
class LoadsLinks : public Distributed {
 public:
  /// Another rank has dropped out, and no longer communicates.
  virtual void work_alone() = 0;
};

}  // namespace clusterbench
