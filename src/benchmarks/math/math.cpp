#include "base/units.hpp"
#include "benchmarks/catalog.hpp"
#include "benchmarks/planning.hpp"

namespace clusterbench {
namespace {

constexpr int max_exponent = 48;
constexpr int max_repeat_exponent = 20;
constexpr std::int64_t least_default_size = 1 << 12;
constexpr int operations_per_element = 6;

struct MathSetting {
  MathKernel kernel = MathKernel::tuned;
  RealType type = RealType::f32;
  std::int64_t size = 0;
  int repeat = 1;
  JobFacts job;

  [[nodiscard]] std::int64_t array_bytes() const { return size * size_of(type); }

  [[nodiscard]] Numbers work() const {
    return {{"bytes_per_s", 2 * static_cast<double>(array_bytes())},
            {"flop_per_s", static_cast<double>(size) * operations_per_element * repeat}};
  }
};

class MathWorkload final : public Workload {
 public:
  MathWorkload(Device& device, const MathSetting& setting)
      : device_(device),
        setting_(setting),
        x_(device, setting.array_bytes()),
        y_(device, setting.array_bytes()),
        mapping_{setting.type, x_.data(), y_.data(), setting.size, setting.repeat} {
    device.elements().generate(MakeMathInput{mapping_, setting.job.seed});
    profile_ = {.work = setting.work(), .hides_queueing = true};
    if (setting.repeat == 1) {
      profile_.least_seconds =
          seconds_at(2 * setting.array_bytes(), device.facts().memory_bytes_per_s);
    }
  }

  void reset() override { device_.queue().fill(y_.data(), std::byte{0xff}, y_.span().size); }
  void run() override { device_.math().map(setting_.kernel, mapping_); }
  [[nodiscard]] Span<std::byte> output() const override { return y_.span(); }

  Verification verify() override {
    const double bound = error_bound(setting_.kernel, setting_.type, setting_.repeat);
    const Tally tally = tally_of(device_, CheckMapping{mapping_, setting_.job.seed, bound});
    Verification verification{"", {{"max_error", tally.worst_error}, {"error_bound", bound}}};
    if (tally.faults > 0) {
      verification.fault = fmt::format(
          "{} off by more than {:.2g}, or never written; the last is at index {}",
          format_count(static_cast<std::size_t>(tally.faults), "element"), bound, tally.last_fault);
    }
    return verification;
  }

 private:
  Device& device_;
  MathSetting setting_;
  Buffer<std::byte> x_;
  Buffer<std::byte> y_;
  Mapping mapping_;
};

std::string skip_reason(MathKernel kernel, RealType type, const JobFacts& job) {
  if (job.on_gpus && kernel == MathKernel::fast && type != RealType::f32) {
    return "the intrinsics of the fast kernel exist only for f32";
  }
  return backend_skip_reason(name_of(kernel), job);
}

Description describe_math(const MathSetting& setting) {
  const bool is_bound_by_memory =
      (setting.kernel == MathKernel::tuned || setting.kernel == MathKernel::fast) &&
      setting.type == RealType::f32 && setting.repeat == 1;
  return {.parameters = {kernel_parameter(), {"size", ParameterRole::size, "elements"}},
          .metrics = {{"bytes_per_s", "B/s", Bound::memory}, {"flop_per_s", "FLOP/s"}},
          .on_host = setting.kernel == MathKernel::cpu,
          .tuning = is_bound_by_memory ? Tuning::own : Tuning::none};
}

Case make_case(const MathSetting& setting) {
  return {.benchmark = "math",
          .params = {{"kernel", name_of(setting.kernel)},
                     {"type", name_of(setting.type)},
                     {"size", setting.size},
                     {"repeat", std::int64_t{setting.repeat}}},
          .description = describe_math(setting),
          .unavailable = skip_reason(setting.kernel, setting.type, setting.job),
          .rate_basis = "read+write",
          .bytes_needed = [setting](Device&) { return 2 * setting.array_bytes(); },
          .make = [setting](
                      Device& device) { return std::make_unique<MathWorkload>(device, setting); }};
}

std::vector<Case> plan(const Arguments& arguments, const JobFacts& job) {
  const std::vector<std::int64_t> given = parse_size_list(arguments.at("size"), max_exponent);
  std::vector<std::int64_t> repeats =
      parse_size_list(arguments.at("repeat"), max_repeat_exponent, "repeat count");
  if (repeats.empty()) repeats = {1};
  std::vector<Case> cases;
  for (const RealType type : from_names(arguments.at("type"), {RealType::f32})) {
    const auto kernels = choose_kernels<MathKernel>(
        arguments, {MathKernel::naive, MathKernel::tuned, MathKernel::fast}, job,
        [&](MathKernel kernel) { return skip_reason(kernel, type, job); });
    const std::int64_t default_size =
        1 << (std::ranges::count(kernels, MathKernel::cpu) > 0 ? 22 : 28);
    for (const std::int64_t size : given.empty() ? std::vector{default_size} : given) {
      for (const std::int64_t repeat : repeats) {
        for (const MathKernel kernel : kernels) {
          const MathSetting setting{kernel, type, size, narrow<int>(repeat), job};
          add_case(cases, given.empty() ? halving_case(make_case, setting, least_default_size)
                                        : make_case(setting));
        }
      }
    }
  }
  return cases;
}

std::vector<PresetRun> runs_of(Preset preset, const JobFacts& job) {
  if (preset == Preset::quick) return {{Arguments{{"kernel", {our_kernel(job)}}}}};
  return {PresetRun{}, {Arguments{{"kernel", {our_kernel(job)}}, {"type", {"f64"}}}}};
}

}  // namespace

Benchmark math_benchmark() {
  return {.name = "math",
          .summary = "Sine, cosine and square root of each element, on each device",
          .options = {{"size", "Elements, or a range: 1e6, 64M, 2^28, 1K:1G:x4"},
                      {"type", "Element types (default: f32)", names_of<RealType>()},
                      {"repeat", "Times to apply the function in registers (default: 1)"},
                      kernel_option<MathKernel>("naive,tuned,fast"),
                      only_scope(Scope::local)},
          .plan = plan,
          .runs_of = runs_of};
}

}  // namespace clusterbench
