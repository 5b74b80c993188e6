#include "hardware/expected_rates.hpp"

#include <algorithm>
#include <array>

#include "hardware/gpu_models.hpp"

namespace clusterbench {
namespace {

/// The shares of its peaks that a model reaches at its default power limit, with its maker's
/// libraries. Zero where no figure is known.
struct UsualShares {
  std::string_view model;
  double wide = 0;    ///< f64 and f32 products
  double narrow = 0;  ///< products of the other types
  double memory = 0;
  double host_link = 0;
  bool own_kernels_match = false;  ///< our tuned kernels have been measured on this chip
  int least_clock_mhz = 0;  ///< tells the full-power form from those that run cooler and slower
};

// The first row that fits counts.
// clang-format off
constexpr auto usual_shares = std::to_array<UsualShares>({
  // model   wide  narrow memory link  own    clock
  {"H100",   0.79, 0.68,  0.87,  0.80, true,  1900},
  {"H100",   0.45, 0.45,  0.80,  0.80},
  {"H200",   0.77, 0.68,  0.85,  0.80, true,  1900},
  {"H200",   0.70, 0.55,  0.80,  0.80},
  {"GH200",  0.75, 0.65,  0.80,  0,    true},
  {"A100",   0.75, 0.75,  0.80,  0.78},
  {"V100",   0.75, 0,     0.85,  0.70},
  {"L40S",   0,    0,     0.75,  0.70},
  {"B200",   0.65, 0.60,  0.70,  0.80},
  {"GB200",  0.65, 0.60,  0.70,  0},
  {"MI210",  0.62, 0,     0.70,  0.80},
  {"MI250",  0.62, 0,     0.70,  0.45},
  {"MI250X", 0.62, 0,     0.70,  0.45},
  {"MI300A", 0.49, 0,     0.55,  0},
  {"MI300X", 0.55, 0.45,  0.73,  0.78},
  {"MI325X", 0.55, 0.45,  0.65,  0.78},
  {"MI355X", 0,    0.50,  0,     0.78},
});
// clang-format on

/// A partition has its card's power and links in common with others, so it has no usual rates.
const UsualShares* usual_shares_of(const DeviceFacts& device) {
  const GpuModel* model = model_of(device);
  if (model == nullptr || device.partition) return nullptr;
  const auto* found = std::ranges::find_if(usual_shares, [&](const UsualShares& row) {
    return row.model == model->name &&
           device.clock_hz.value_or(0) / 1'000'000 >= row.least_clock_mhz;
  });
  return found == usual_shares.end() ? nullptr : found;
}

bool is_narrow_product(const Metric& metric) {
  return metric.bound == Bound::arithmetic && metric.type != "f64" && metric.type != "f32";
}

/// The share of a peak that any sound GPU reaches. Our portable kernel for matrix cores uses
/// instructions that newer GPUs run at a fraction of their peak, or only emulate.
double least_share(const Metric& metric, Tuning tuning, bool is_peak_known) {
  if (tuning == Tuning::library) return 0.2;
  return is_peak_known && is_narrow_product(metric) ? 0.03 : 0.1;
}

double share_for(const UsualShares& shares, const Metric& metric) {
  if (metric.bound == Bound::memory) return shares.memory;
  if (metric.bound == Bound::host_link) return shares.host_link;
  return is_narrow_product(metric) ? shares.narrow : shares.wide;
}

std::optional<double> peak_of(const DeviceFacts& device, const Metric& metric) {
  switch (metric.bound) {
    case Bound::arithmetic: return peak_flop_per_s(device, metric.type.value_or(""));
    case Bound::memory: return device.memory_bytes_per_s;
    case Bound::host_link: return device.host_link_bytes_per_s;
    case Bound::none:
    case Bound::host_staging:
    case Bound::network: break;
  }
  return std::nullopt;
}

/// Every GPU that we can run on has at least 64 lanes in a compute unit, and at least two of them
/// multiply and add f64 in a cycle. Whole numbers take longer on some.
double least_peak_of(const DeviceFacts& device, const Metric& metric) {
  if (metric.bound != Bound::arithmetic) return 0;
  const int operations = metric.type == "f64" ? 4 : metric.unit == "FLOP/s" ? 128 : 32;
  return operations * static_cast<double>(device.compute_units.value_or(0)) *
         static_cast<double>(device.clock_hz.value_or(0));
}

}  // namespace

std::optional<ExpectedRate> expected_rate(const DeviceFacts& device, const Metric& metric,
                                          Tuning tuning) {
  if (tuning == Tuning::none || (!device.architecture && !device.compute_units))
    return std::nullopt;
  const std::optional<double> known_peak = peak_of(device, metric);
  const double peak = known_peak.value_or(least_peak_of(device, metric));
  if (!(peak > 0)) return std::nullopt;

  const UsualShares* shares = usual_shares_of(device);
  const bool is_proven =
      shares != nullptr && (tuning == Tuning::library || shares->own_kernels_match);
  const double usual = is_proven && known_peak ? peak * share_for(*shares, metric) : 0;
  if (usual > 0 && metric.bound == Bound::host_link)
    return ExpectedRate{usual, 0.55 * usual, 0.4 * usual};
  if (usual > 0) return ExpectedRate{usual, 0.7 * usual, 0.6 * usual};
  const double floor = peak * least_share(metric, tuning, known_peak.has_value());
  return ExpectedRate{floor, floor, floor, true};
}

}  // namespace clusterbench
