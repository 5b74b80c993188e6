#include "benchmarks/matmul/workload.hpp"

#include <algorithm>
#include <cmath>

#include "benchmarks/matmul/check.hpp"
#include "benchmarks/matmul/summa.hpp"
#include "benchmarks/planning.hpp"
#include "hardware/gpu_models.hpp"

namespace clusterbench {
namespace {

SummaPlan plan_of(const MatmulSetting& setting) {
  const JobFacts job = setting.job.in(setting.scope);
  return plan_summa(setting.shape, setting.type, panel_depth_of(setting), layout_of(setting),
                    job.rank_map(), job.rank);
}

/// The bytes of all rounds that go out, or that come in.
std::int64_t bytes_in_all(const SummaPlan& plan, std::vector<PanelPiece> SummaRound::*pieces) {
  std::int64_t bytes = 0;
  for (std::int64_t round = 0; round < plan.rounds(); ++round) {
    for (const Transfer& transfer : plan.transfers_of(plan.round(round).*pieces))
      bytes += transfer.bytes;
  }
  return bytes;
}

class LocalMatmul : public Workload {
 public:
  LocalMatmul(Device& device, const MatmulSetting& setting)
      : device_(device),
        kernel_(setting.kernel),
        inputs_(setting.type, setting.shape.k, setting.job.seed, panel_depth_of(setting),
                setting.magnitude),
        blocks_(device, plan_of(setting), inputs_) {
    // A library that refuses a step must do so here, while the ranks can still agree to skip.
    blocks_.poison();
    blocks_.prepare(kernel_);
    const auto [rows, cols] = blocks_.plan().block;
    profile_ = matmul_profile(device, inputs_.type, {rows.size(), cols.size(), setting.shape.k});
    // The host takes as long to queue a small product as the GPU takes to make it. Before a large
    // one, the pause would only let the GPU cool.
    profile_.hides_queueing = profile_.work.at("flop_per_s") < 1e11;
  }

  void reset() override { blocks_.poison(); }
  void run() override { blocks_.multiply(kernel_, 0); }

  [[nodiscard]] Span<std::byte> output() const override {
    const Block& c = blocks_.c();
    return {static_cast<std::byte*>(c.data), block_bytes(inputs_.type, c.rows, c.cols)};
  }

  Verification verify() override {
    const ProductVerdict verdict = check_product(device_, inputs_, blocks_);
    const bool finite = std::isfinite(verdict.residual);
    Verification verification;
    if (finite) verification.evidence.emplace_back("residual", verdict.residual);
    verification.evidence.emplace_back("tolerance", verdict.tolerance);
    if (!verdict.is_right()) {
      verification.fault = fmt::format("C is wrong in row {}, within columns {} to {}: {}",
                                       verdict.row, verdict.cols.begin, verdict.cols.end - 1,
                                       finite ? fmt::format("residual {:.3g}, tolerance {:.3g}",
                                                            verdict.residual, verdict.tolerance)
                                              : "an element is not finite, or was never written");
    }
    return verification;
  }

 protected:
  Device& device_;
  MatmulKernel kernel_;
  ProductInputs inputs_;
  ProductBlocks blocks_;
};

class ClusterMatmul final : public LocalMatmul, public Distributed {
 public:
  ClusterMatmul(Device& device, const MatmulSetting& setting)
      : LocalMatmul(device, setting), summa_(device, blocks_, kernel_, setting.job.maps_one_gpu) {}

  void connect(Fabric& fabric) override {
    summa_.connect(fabric.connect_all(Purpose::beside_kernels));
  }

  void run() override { summa_.run(); }

  [[nodiscard]] Breakdown breakdown(double seconds) const override {
    const double compute = summa_.compute_seconds();
    return {{{"compute", compute}, {"wait", std::max(0.0, seconds - compute)}},
            summa_.transfer_seconds(),
            {{"bytes_sent", bytes_sent_},
             {"bytes_received", bytes_received_},
             {"spare_units", std::int64_t{summa_.spare_units()}}}};
  }

 private:
  Summa summa_;
  std::int64_t bytes_sent_ = bytes_in_all(blocks_.plan(), &SummaRound::outs);
  std::int64_t bytes_received_ = bytes_in_all(blocks_.plan(), &SummaRound::ins);
};

}  // namespace

GridLayout layout_of(const MatmulSetting& setting) {
  return choose_layout(setting.shape, setting.job.in(setting.scope).rank_map(), setting.grid);
}

std::int64_t panel_depth_of(const MatmulSetting& setting) {
  const JobFacts job = setting.job.in(setting.scope);
  // Ranks that multiply in turn overlap nothing, so they have less use for shallow panels.
  const std::int64_t usual =
      job.rank_count == 1
          ? setting.shape.k
          : (job.maps_one_gpu ? 2 : 1) * default_panel_depth(setting.shape, setting.type);
  return std::min(setting.panel_depth.value_or(usual), setting.shape.k);
}

std::string matmul_skip_reason(MatmulKernel kernel, ElementType type, const JobFacts& job) {
  if (!job.on_gpus) return backend_skip_reason(name_of(kernel), job);
  for (const std::string& architecture : job.architectures) {
    std::string skip_reason = product_skip_reason(kernel, type, architecture);
    if (!skip_reason.empty()) return skip_reason;
  }
  return "";
}

Fields matmul_params(const MatmulSetting& setting) {
  return {{"kernel", name_of(setting.kernel)},
          {"type", name_of(setting.type)},
          {"m", setting.shape.m},
          {"n", setting.shape.n},
          {"k", setting.shape.k}};
}

Description describe_matmul(const MatmulSetting& setting) {
  using enum ParameterRole;
  const bool is_integer = setting.type == ElementType::i32 || setting.type == ElementType::i8;
  return {.parameters = {kernel_parameter(),
                         {"m", extent, "side"},
                         {"n", extent, "side"},
                         {"k", extent, "side"}},
          .metrics = {{"flop_per_s", is_integer ? "OP/s" : "FLOP/s", Bound::arithmetic,
                       name_of(setting.type)}},
          .on_host = setting.kernel == MatmulKernel::cpu,
          .tuning = setting.kernel == MatmulKernel::vendor  ? Tuning::library
                    : setting.kernel == MatmulKernel::tuned ? Tuning::own
                                                            : Tuning::none,
          .waiting_phase = phase_in_cluster(setting.scope, "wait")};
}

Numbers matmul_work(const Shape& shape) {
  return {
      {"flop_per_s", 2 * static_cast<double>(shape.m * shape.n) * static_cast<double>(shape.k)}};
}

Profile matmul_profile(const Device& device, ElementType type, const Shape& shape) {
  Profile profile{.work = matmul_work(shape)};
  if (const std::optional<double> peak = peak_flop_per_s(device.facts(), name_of(type)))
    profile.least_seconds = profile.work.at("flop_per_s") / *peak;
  return profile;
}

std::int64_t matmul_bytes_needed(const MatmulSetting& setting) {
  const SummaPlan plan = plan_of(setting);
  return ProductBlocks::bytes_needed(plan) + check_bytes_needed(plan);
}

Script matmul_script(const MatmulSetting& setting) {
  return [setting](const StageSink& take) {
    const RankMap ranks = setting.job.rank_map();
    const GridLayout layout = layout_of(setting);
    const std::int64_t depth = panel_depth_of(setting);
    const std::string type = name_of(setting.type);
    Work products{.rate = rate_key("matmul", name_of(setting.kernel), type)};
    if (setting.kernel == MatmulKernel::vendor)
      products.otherwise = rate_key("matmul", "tuned", type);
    for (int rank = 0; rank < ranks.size(); ++rank)
      take(rank, stages_of(plan_summa(setting.shape, setting.type, depth, layout, ranks, rank),
                           products));
  };
}

std::unique_ptr<Workload> make_matmul_workload(Device& device, const MatmulSetting& setting) {
  if (setting.scope == Scope::local) return std::make_unique<LocalMatmul>(device, setting);
  return std::make_unique<ClusterMatmul>(device, setting);
}

}  // namespace clusterbench
