#include "harness/trial.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"
#include "harness/endurance.hpp"
#include "harness/memory_budget.hpp"

namespace clusterbench {

Trial::Trial(const Group& world, const DeviceContext& context, const Case& which,
             const Sampling& sampling, const RunListener& listener)
    : world_(world),
      context_(context),
      case_(which),
      sampling_(sampling),
      listener_(listener),
      attempts_(world, which) {
  sampling_.warmup_seconds = which.timing.warmup_seconds.value_or(sampling.warmup_seconds);
  sampling_.least_seconds = which.timing.least_seconds.value_or(sampling.least_seconds);
  sampling_.budget_seconds = which.timing.budget_seconds.value_or(sampling.budget_seconds);
}

bool Trial::fits_in_memory(std::int64_t reserved_bytes) {
  Device& device = *context_.bound.device;
  attempts_.enter("preparing");
  // Ranks that share memory must all have freed the last case.
  world_.barrier();
  MemoryBudget budget;
  attempts_.attempt([&] {
    bytes_needed_ = case_.bytes_needed(device);
    budget = memory_budget(device, context_.ranks_on_memory, context_.bound.node_turn.count);
    budget.reserved_bytes = reserved_bytes;
  });
  const auto most_free = static_cast<std::int64_t>(
      context_.same_model.max(static_cast<double>(budget.device.free_bytes)));
  attempts_.attempt([&] {
    // Hosts with the same processor need not have the same memory.
    if (!device.has_host_memory()) budget.check_against_peers(bytes_needed_, most_free);
    attempts_.outcome().reason = budget.shortage(bytes_needed_, case_.host_bytes);
  });
  return world_.all(attempts_.is_well() || outcome().status != Status::skipped);
}

void Trial::run(Fabric& fabric) {
  Device& device = *context_.bound.device;
  if (!attempts_.can_go_on()) return;
  if (case_.fetch_input) attempts_.communicate([&] { case_.fetch_input(world_); });
  attempts_.attempt([&] {
    workload_ = case_.make(device);
    device.queue().synchronize();
  });
  timer_.emplace(attempts_, context_.bound, fabric, workload_.get());
  if (!attempts_.can_go_on()) return;
  if (case_.communicates() && world_.all(attempts_.is_well())) {
    attempts_.enter("connecting for");
    attempts_.communicate([&] { dynamic_cast<Distributed&>(*workload_).connect(fabric); });
  }
  methods_ = context_.agree_on_methods(context_.same_model, device.methods().take_proposals());
  device.methods().adopt(methods_);
  if (warm_up() && measure()) verify();
}

void Trial::measure_again(const std::vector<RankPair>& pairs) {
  constexpr int runs = 3;
  attempts_.enter("measuring suspect links again in");
  auto& test = dynamic_cast<LinkTest&>(*workload_);
  test.narrow_to(pairs);
  LinkSamples samples;
  while (samples.size() < runs && timer_->time_once()) samples.push_back(test.links());
  if (samples.size() < runs) return;
  log_.links_again = std::move(samples);
  verify();
}

bool Trial::warm_up() {
  attempts_.enter("warming up");
  const Stopwatch watch;
  for (int runs = 0; world_.any(wants_more_warmup(sampling_, runs, watch.seconds())); ++runs) {
    if (!timer_->time_once()) return false;
  }
  return true;
}

bool Trial::measure() {
  attempts_.enter("timing");
  std::optional<Monitor> monitor;
  if (context_.sensors != nullptr && attempts_.is_well())
    monitor.emplace(*context_.sensors, context_.whole_card_works);
  const Stopwatch watch;
  const double busy_before = timer_->busy_seconds();
  const bool has_ended = case_.timing.duration_seconds
                             ? endure(attempts_, *timer_, workload_.get(), monitor, listener_)
                             : sample();
  const double busy_share = (timer_->busy_seconds() - busy_before) / watch.seconds();
  if (monitor) add_telemetry(monitor->finish(), busy_share);
  return has_ended;
}

bool Trial::sample() {
  const Stopwatch watch;
  while (world_.any(attempts_.is_well() &&
                    wants_more_samples(sampling_, run_seconds(), watch.seconds()))) {
    const std::optional<double> seconds = timer_->time_once();
    if (!seconds) return false;
    double own = *seconds;
    if (case_.scope == Scope::cluster) {
      slowest_seconds_.push_back(world_.max(own));
      // A rank that ends its part of a problem early waits for the last.
      if (case_.description.waiting_phase) own = slowest_seconds_.back();
      attempts_.attempt([&] { log_.add(dynamic_cast<Distributed&>(*workload_), own); });
    }
    if (attempts_.is_well()) attempts_.outcome().samples.push_back(own);
    listener_.on_progress(sampling_progress(sampling_, run_seconds(), watch.seconds()));
  }
  return attempts_.can_go_on();
}

void Trial::add_telemetry(Fields telemetry, double busy_share) {
  // The power of a device that mostly rests, or does other work too, is not that of this work.
  constexpr double least_busy_share = 0.7;
  const double watts = number_of(telemetry, "power_watts").value_or(0);
  const auto* self_timed = dynamic_cast<const SelfTimed*>(workload_.get());
  const bool does_other_work = self_timed != nullptr && !self_timed->other_rates().empty();
  if (attempts_.is_well() && watts > 0 && !does_other_work && busy_share > least_busy_share &&
      context_.bound.turn.count == 1) {
    const double seconds = summarize(outcome().samples).median;
    for (const auto& [name, rate] : rates_of(workload_->profile().work, seconds))
      telemetry.emplace_back(per_joule_name(name), rate / watts);
  }
  attempts_.outcome().telemetry = std::move(telemetry);
}

void Trial::verify() {
  attempts_.enter("verifying");
  RankResult& own = attempts_.outcome();
  const auto judge = [&](std::string fault) {
    own.status = fault.empty() ? Status::passed : Status::wrong;
    own.reason = std::move(fault);
  };
  attempts_.attempt([&] {
    Verification verification = workload_->verify();
    own.check = std::move(verification.evidence);
    own.wrong_from = std::move(verification.wrong_from);
    conclude();
    judge(std::move(verification.fault));
    if (verification.is_waived) own.status = Status::unverified;
  });
  if (case_.scope == Scope::cluster && world_.all(own.status == Status::passed)) {
    attempts_.communicate(
        [&] { judge(dynamic_cast<Distributed&>(*workload_).verify_together(world_)); });
  }
  if (!attempts_.is_well()) drop_rates(own);
}

void Trial::conclude() {
  RankResult& own = attempts_.outcome();
  log_.summarize_into(own, workload_->profile(), case_.description.main_metric());
  own.counters.emplace_back("device_bytes", bytes_needed_);
  if (methods_.size() == 1)
    own.counters.emplace_back("library_method", std::int64_t{methods_.begin()->second});
  if (case_.description.on_host)
    std::ranges::copy(host_load_.counters(), std::back_inserter(own.counters));
}

}  // namespace clusterbench
