#include "benchmarks/burn/workload.hpp"

#include <span>

#include "benchmarks/burn/result_store.hpp"

namespace clusterbench {
namespace {

constexpr std::size_t least_turns_in_a_run = 8;

/// A turn repeats its work until storing one result costs little beside it. Copies alone would not
/// keep a GPU at its power limit.
constexpr double stored_bytes_per_s = 1e10;

/// A kind that takes longer, as `f64` does on some cards, gets fewer turns.
constexpr double longest_turn_seconds = 0.1;

/// A kind of work, with the inputs of the current lap.
struct Load {
  BurnKind kind;
  std::unique_ptr<Workload> workload;
  std::optional<std::uint64_t> checksum;  ///< of its first result, which was verified
  std::int64_t runs = 0;
  int rounds_to_skip = 0;
  double run_seconds = 0;  ///< in its last turn
};

class BurnWorkload final : public Workload, public SelfTimed, public LoadsLinks {
 public:
  BurnWorkload(Device& device, const std::vector<BurnKind>& kinds, std::int64_t store_bytes,
               std::unique_ptr<LinkLoad> links)
      : device_(device),
        store_(device, store_bytes),
        started_(device.make_event(EventUse::timing)),
        finished_(device.make_event(EventUse::timing)),
        links_(std::move(links)),
        turns_in_a_run_(std::max(kinds.size(), least_turns_in_a_run)),
        repeats_(!links_ || kinds.size() > 1) {
    for (const BurnKind& kind : kinds) {
      try {
        loads_.push_back({kind, kind.make(device, 0)});
      } catch (const Unsupported&) {
        if (loads_.empty()) throw;
      }
    }
    profile_ = {.work = loads_.front().workload->profile().work,
                .least_seconds = loads_.front().workload->profile().least_seconds};
  }

  void connect(Fabric& fabric) override { links_->connect(fabric); }
  void work_alone() override { links_->stop(); }

  // The first results come only now, because the ranks may have agreed on other methods.
  void reset() override {
    const auto lap = static_cast<std::uint64_t>(store_.laps());
    const bool is_new_lap = std::exchange(lap_, lap) != lap;
    for (Load& load : loads_) {
      if (is_new_lap) {
        load.workload.reset();
        load.workload = load.kind.make(device_, lap);
      }
      if (is_new_lap || !load.checksum) verify_first(load);
    }
  }

  // The other ranks wait for this one's messages, so a fault is thrown only once the run is over.
  void run() override {
    std::exception_ptr fault;
    const auto unless_failed = [&](const std::function<void()>& work) {
      try {
        if (!fault) work();
      } catch (const std::exception&) {
        fault = std::current_exception();
      }
    };
    for (std::size_t turn = 0; turn < turns_in_a_run_; ++turn) {
      Load& load = next_load();
      unless_failed([&] { start_run(load); });
      if (links_) links_->step();
      unless_failed([&] { finish_turn(load); });
    }
    if (fault) std::rethrow_exception(fault);
  }

  [[nodiscard]] std::optional<double> own_seconds() const override {
    return loads_.front().run_seconds;
  }

  [[nodiscard]] Numbers other_rates() const override {
    Numbers rates;
    for (const Load& load : std::span(loads_).subspan(1)) {
      rates[load.kind.name + "." + load.kind.metric] =
          load.workload->profile().work.at(load.kind.metric) / load.run_seconds;
    }
    return rates;
  }

  Verification verify() override {
    store_.check_all();
    Verification verification{"", {{"products", checked_runs_}, {"memory_laps", store_.laps()}}};
    if (links_) links_->add_to(verification);
    return verification;
  }

 private:
  /// Always in the same order, because a kind's rate depends on the clock that the last has left.
  Load& next_load() {
    for (;;) {
      Load& load = loads_[turns_++ % loads_.size()];
      if (load.rounds_to_skip == 0) return load;
      --load.rounds_to_skip;
    }
  }

  void start_run(Load& load) {
    ++load.runs;
    load.workload->reset();
    device_.queue().record(*started_);
    load.workload->run();
    device_.queue().record(*finished_);
  }

  /// A run shorter than the timer's tick must not give an infinite rate.
  double seconds_of_run() { return std::max(finished_->seconds_since(*started_), 1e-7); }

  static std::string name_of_run(const Load& load) {
    return fmt::format("run {} of {}", load.runs, load.kind.name);
  }

  void verify_first(Load& load) {
    start_run(load);
    load.checksum = store_.checksum_of(load.workload->output());
    load.run_seconds = seconds_of_run();
    if (const std::string fault = load.workload->verify().fault; !fault.empty())
      throw Error(ExitCode::wrong,
                  fmt::format("{}, the first of its lap, is wrong: {}", name_of_run(load), fault));
  }

  /// Of which the first run has been started.
  void finish_turn(Load& load) {
    double seconds = 0;
    int runs = 0;
    for (;; start_run(load)) {
      const Span<std::byte> output = load.workload->output();
      if (store_.checksum_of(output) != load.checksum)
        throw Error(ExitCode::wrong, name_of_run(load) + " differs from the first of its lap");
      seconds += seconds_of_run();
      ++runs;
      if (!repeats_ ||
          seconds * stored_bytes_per_s >= load.kind.share * static_cast<double>(output.size))
        break;
    }
    store_.add(load.workload->output(), load.checksum.value_or(0), name_of_run(load));
    checked_runs_ += runs;
    load.rounds_to_skip = static_cast<int>(seconds / longest_turn_seconds);
    load.run_seconds = seconds / runs;
  }

  Device& device_;
  ResultStore store_;
  std::unique_ptr<Event> started_;
  std::unique_ptr<Event> finished_;
  std::unique_ptr<LinkLoad> links_;
  std::size_t turns_in_a_run_;  ///< the same on every rank, since each turn has a message
  bool repeats_;
  std::vector<Load> loads_;
  std::size_t turns_ = 0;
  std::uint64_t lap_ = 0;
  std::int64_t checked_runs_ = 0;
};

}  // namespace

std::unique_ptr<Workload> make_burn_workload(Device& device, const std::vector<BurnKind>& kinds,
                                             std::int64_t store_bytes,
                                             std::unique_ptr<LinkLoad> links) {
  return std::make_unique<BurnWorkload>(device, kinds, store_bytes, std::move(links));
}

}  // namespace clusterbench
