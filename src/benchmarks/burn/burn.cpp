// From the options of `burn` to its kinds of work, and the memory that their results fill.
#include <limits>

#include "base/units.hpp"
#include "benchmarks/burn/result_store.hpp"
#include "benchmarks/burn/workload.hpp"
#include "benchmarks/catalog.hpp"
#include "benchmarks/matmul/workload.hpp"
#include "benchmarks/planning.hpp"
#include "harness/memory_budget.hpp"

namespace clusterbench {
namespace {

constexpr int max_side_exponent = 20;
constexpr std::int64_t least_default_side = 1024;

struct BurnSetting {
  std::optional<ElementType> type;     ///< if empty, all of them, and the other kernels too
  std::optional<MatmulKernel> kernel;  ///< if empty, the first that can run
  std::int64_t side = 0;
  bool may_halve = false;
  double duration_seconds = 0;
  double memory_share = 0;
  bool loads_links = false;
  JobFacts job;

  [[nodiscard]] MatmulSetting product(ElementType of) const {
    const MatmulKernel usual = !job.on_gpus ? MatmulKernel::cpu
                               : matmul_skip_reason(MatmulKernel::tuned, of, job).empty()
                                   ? MatmulKernel::tuned
                                   : MatmulKernel::vendor;
    return {Scope::local, kernel.value_or(usual), of, {side, side, side}, job};
  }
};

JobFacts in_lap(JobFacts job, std::uint64_t lap) {
  if (lap > 0) job.seed = random_bits(job.seed, lap);
  return job;
}

/// A burn's kinds of work, of which the first is timed, and what they need together.
struct Rotation {
  explicit Rotation(const BurnSetting& burn) {
    for (const ElementType type :
         burn.type ? std::vector{*burn.type} : given_or_all<ElementType>({}))
      add_products(burn.product(type));
    if (burn.type || products.empty()) return;
    // Their results are about as large as a product's.
    const std::int64_t elements = burn.side * burn.side;
    const bool on_host = products.front().kernel == MatmulKernel::cpu;
    const auto add = [&](const Benchmark& benchmark, const char* kernel, std::int64_t size,
                         Arguments arguments = {}) {
      arguments.insert({{"kernel", {on_host ? "cpu" : kernel}},
                        {"size", {std::to_string(size)}},
                        {"scope", {"local"}}});
      add_other(benchmark, arguments, burn.job);
    };
    add(sort_benchmark(), "radix", elements);
    add(math_benchmark(), "fast", elements, {{"repeat", {"8"}}});
    add(sparse_benchmark(), "tuned", ceil_div(elements, 4));
  }

  std::int64_t bytes_needed(Device& device) const {
    std::int64_t bytes = ResultStore::other_bytes;
    for (const MatmulSetting& product : products) bytes += matmul_bytes_needed(product);
    for (const Case& other : others) bytes += other.bytes_needed(device);
    return bytes;
  }

  std::vector<BurnKind> kinds;
  std::vector<MatmulSetting> products;
  std::vector<Case> others;
  std::int64_t largest_result = 0;
  std::int64_t host_bytes = 0;

 private:
  void add_products(const MatmulSetting& setting) {
    if (!matmul_skip_reason(setting.kernel, setting.type, setting.job).empty()) return;
    products.push_back(setting);
    largest_result =
        std::max(largest_result, block_bytes(setting.type, setting.shape.m, setting.shape.n));
    kinds.push_back(
        {name_of(setting.type), "flop_per_s", 1, [setting](Device& device, std::uint64_t lap) {
           MatmulSetting now = setting;
           now.job = in_lap(setting.job, lap);
           now.magnitude = lap == 0 ? 0 : uniform_real<double>(now.job.seed);
           return make_matmul_workload(device, now);
         }});
  }

  void add_other(const Benchmark& benchmark, Arguments arguments, const JobFacts& job) {
    for (const ListOption& option : benchmark.options) arguments.try_emplace(option.name);
    const auto case_in = [arguments, job, plan = benchmark.plan](std::uint64_t lap) {
      return plan(arguments, in_lap(job, lap)).front();
    };
    const Case first = case_in(0);
    if (!first.unavailable.empty()) return;
    others.push_back(first);
    host_bytes += first.host_bytes;
    // These draw less power than products do.
    kinds.push_back(
        {benchmark.name, first.description.main_metric().name, 0.5,
         [case_in](Device& device, std::uint64_t lap) { return case_in(lap).make(device); }});
  }
};

Case make_case(const BurnSetting& burn) {
  const auto rotation = std::make_shared<const Rotation>(burn);
  const MatmulSetting timed = rotation->products.empty()
                                  ? burn.product(burn.type.value_or(ElementType::f32))
                                  : rotation->products.front();
  const JobFacts& job = burn.job;
  Fields params = matmul_params(timed);
  Description description = describe_matmul(timed);
  if (!burn.type) std::ranges::find(params, "type", &Fields::value_type::first)->second = "all";
  if (burn.loads_links) params.emplace_back("links", true);
  description.links_at_once = burn.loads_links;
  // As large as a product's result, so that neither of the two is over long before the other.
  const std::int64_t message_bytes = block_bytes(timed.type, burn.side, burn.side);
  // Counted while the ranks that share a GPU have all allocated nothing. Other jobs need the
  // host's.
  const auto store_bytes = std::make_shared<std::int64_t>(2 * rotation->largest_result);
  Case made{
      .benchmark = "burn",
      .params = params,
      .description = description,
      .teamwork = burn.loads_links ? Teamwork::loads_links : Teamwork::usual,
      .unavailable = burn.loads_links && job.rank_count < 2
                         ? "--links needs at least 2 ranks; start the program with mpirun or srun"
                         : matmul_skip_reason(timed.kernel, timed.type, job),
      .timing = {.duration_seconds = burn.duration_seconds},
      .host_bytes = rotation->host_bytes,
      .bytes_needed =
          [=](Device& device) {
            const std::int64_t fixed =
                rotation->bytes_needed(device) +
                (burn.loads_links ? LinkLoad::bytes_needed(message_bytes) : 0);
            MemoryBudget budget = memory_budget(device, job.ranks_on_device, job.most_on_a_node);
            if (burn.loads_links) budget.reserved_bytes = ccl_buffer_bytes(job.most_on_a_node);
            const std::int64_t most =
                std::min(static_cast<std::int64_t>(burn.memory_share *
                                                   static_cast<double>(budget.device_share())),
                         budget.most_device_bytes());
            if (timed.kernel != MatmulKernel::cpu)
              *store_bytes = std::max(rotation->largest_result,
                                      (most - fixed) / Checksum::word_bytes * Checksum::word_bytes);
            return fixed + *store_bytes;
          },
      .make =
          [=](Device& device) {
            return make_burn_workload(device, rotation->kinds, *store_bytes,
                                      burn.loads_links
                                          ? std::make_unique<LinkLoad>(device, job, message_bytes)
                                          : nullptr);
          }};
  if (!burn.type) {
    BurnSetting smaller = burn;
    if (burn.may_halve && burn.side > least_default_side) {
      smaller.side /= 2;
    } else {
      smaller.type = timed.type;
    }
    made.smaller = [smaller] { return make_case(smaller); };
  }
  return made;
}

/// The values of an option, or else one empty value. So is "all".
template <typename Enum>
std::vector<std::optional<Enum>> optional_values(const std::vector<std::string>& names) {
  std::vector<std::optional<Enum>> values;
  for (const std::string& name : names.empty() ? std::vector<std::string>{"all"} : names)
    values.push_back(name == "all" ? std::nullopt : std::optional(from_name<Enum>(name)));
  return values;
}

std::vector<Case> plan(const Arguments& arguments, const JobFacts& job) {
  const std::string duration = single_value(arguments, "duration").value_or("10m");
  const bool is_endless = duration == "forever";
  const double seconds =
      is_endless ? std::numeric_limits<double>::infinity() : parse_duration(duration);
  const double memory_share =
      parse_percentage("--memory", single_value(arguments, "memory").value_or("85"));
  const auto given = parse_size_list(arguments.at("size"), max_side_exponent);
  std::vector<Case> cases;
  for (const auto type : optional_values<ElementType>(arguments.at("type"))) {
    for (const auto kernel : optional_values<MatmulKernel>(arguments.at("kernel"))) {
      const std::int64_t usual = !job.on_gpus || kernel == MatmulKernel::cpu ? 1024 : 8192;
      for (const std::int64_t side : given.empty() ? std::vector{usual} : given) {
        add_case(cases, make_case({type, kernel, side, given.empty(), seconds, memory_share,
                                   !arguments.at("links").empty(), job}));
      }
    }
  }
  if (is_endless && cases.size() > 1)
    throw usage_error(
        "--duration forever takes one size, type and kernel, because no second would start");
  return cases;
}

}  // namespace

Benchmark burn_benchmark() {
  std::vector<std::string> types = names_of<ElementType>();
  types.emplace_back("all");
  return {.name = "burn",
          .summary = "Sustained work of every kind, each result checked",
          .options = {{"duration", "For each case: 90s, 10m, 2h, 3d or forever (default: 10m)"},
                      {"memory", "The percentage of a GPU's free memory to fill (default: 85)"},
                      {.name = "links",
                       .help = "Send checked messages between the ranks meanwhile",
                       .is_flag = true},
                      {"size", "The side of the matrices (default: 8192; without a GPU, 1024)"},
                      {"type", "Element types (default: all, in turns with sort, math and sparse)",
                       types},
                      {"kernel",
                       "Implementations (default: the first of these that can run)",
                       {"tuned", "vendor", "cpu", "mma"}},
                      only_scope(Scope::local)},
          .open_parameters = {"m", "n", "k", "links"},
          .plan = plan};
}

}  // namespace clusterbench
