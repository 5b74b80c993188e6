#include "harness/stopping_rule.hpp"

#include <algorithm>

#include "base/statistics.hpp"

namespace clusterbench {
namespace {

constexpr double least_seconds = 0.25;
constexpr int least_samples = 3;
constexpr int least_steady_samples = 5;
constexpr int most_samples = 1000;

}  // namespace

bool is_steady(const std::vector<double>& samples) {
  return std::ssize(samples) >= least_steady_samples && median_uncertainty(samples) <= 0.01;
}

bool wants_more_warmup(const Sampling& sampling, int runs, double elapsed_seconds) {
  if (sampling.warmup) return runs < *sampling.warmup;
  return runs == 0 || elapsed_seconds < sampling.warmup_seconds;
}

bool wants_more_samples(const Sampling& sampling, const std::vector<double>& samples,
                        double elapsed_seconds) {
  const auto count = std::ssize(samples);
  if (sampling.iterations) return count < *sampling.iterations;
  if (count < least_samples) return true;
  if (sampling.fills_budget)
    return count < max_iterations && elapsed_seconds < sampling.budget_seconds;
  if (count >= most_samples || elapsed_seconds >= sampling.budget_seconds) return false;
  return elapsed_seconds < least_seconds || !is_steady(samples);
}

double sampling_progress(const Sampling& sampling, const std::vector<double>& samples,
                         double elapsed_seconds) {
  const double by_count =
      static_cast<double>(samples.size()) / sampling.iterations.value_or(most_samples);
  return std::min(1.0, sampling.iterations
                           ? by_count
                           : std::max(by_count, elapsed_seconds / sampling.budget_seconds));
}

}  // namespace clusterbench
