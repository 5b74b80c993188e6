#pragma once

#include <memory>

#include "benchmarks/matmul/summa_plan.hpp"
#include "harness/benchmark.hpp"

namespace clusterbench {

struct MatmulSetting {
  Scope scope = Scope::local;
  MatmulKernel kernel = MatmulKernel::tuned;
  ElementType type = ElementType::f32;
  Shape shape;
  JobFacts job;
  // In cluster scope, if the user gave them.
  std::optional<Grid> grid;
  std::optional<std::int64_t> panel_depth;
  double magnitude = 0;  ///< for `ProductInputs`
};

GridLayout layout_of(const MatmulSetting& setting);
std::int64_t panel_depth_of(const MatmulSetting& setting);

/// Why some rank of the job cannot run a product, or "".
std::string matmul_skip_reason(MatmulKernel kernel, ElementType type, const JobFacts& job);

Fields matmul_params(const MatmulSetting& setting);
Description describe_matmul(const MatmulSetting& setting);

/// A multiplication and an addition count as two operations, for integers too.
Numbers matmul_work(const Shape& shape);

/// How long a product takes at the device's theoretical peak, where that is known.
Profile matmul_profile(const Device& device, ElementType type, const Shape& shape);

std::int64_t matmul_bytes_needed(const MatmulSetting& setting);
Script matmul_script(const MatmulSetting& setting);
std::unique_ptr<Workload> make_matmul_workload(Device& device, const MatmulSetting& setting);

}  // namespace clusterbench
