// Each launcher queues its kernel and returns. A fault shows in hipGetLastError().
#pragma once

#include <hip/hip_runtime_api.h>

#include "kernels/matmul/operands.hpp"
#include "kernels/matmul/strip_check.hpp"
#include "kernels/matmul/tile_options.hpp"

namespace clusterbench::kernels {

void multiply_rowwise(const Product& product, hipStream_t stream);
void multiply_colwise(const Product& product, hipStream_t stream);
void multiply_naive(const Product& product, hipStream_t stream);
void multiply_tiled(const Product& product, hipStream_t stream);

/// Uses no matrix cores, and takes no narrow type.
void multiply_in_registers(const Product& product, const Schedule& schedule, hipStream_t stream);

/// Takes the types for which the GPU has `mma.sync` or MFMA.
void multiply_with_mma(const Product& product, const Schedule& schedule, hipStream_t stream);
std::vector<TileOption> mma_options(ElementType type, int shared_bytes);

/// False if the current GPU runs code that was built for an older one, which lacks the instruction.
bool is_mma_built(ElementType type);

/// Takes `f64` and the narrow types. Only in the CUDA build, and only for compute capability 9.0.
void multiply_on_hopper(const Product& product, const Schedule& schedule, hipStream_t stream);

/// Completes a product of those three.
void add_partial_sums(const Product& product, const Schedule& schedule, hipStream_t stream);

/// A kernel that follows a schedule.
struct ScheduledKernel {
  std::vector<TileOption> (*options)(ElementType type, int shared_bytes);
  void (*launch)(const Product& product, const Schedule& schedule, hipStream_t stream);

  /// It can take a millisecond, so it belongs outside the timing.
  [[nodiscard]] std::vector<Schedule> plan(const Product& product,
                                           const Resources& resources) const {
    return promising_schedules(options(product.type, resources.shared_bytes), product, resources);
  }

  void multiply(const Product& product, const Schedule& schedule, hipStream_t stream) const {
    launch(product, schedule, stream);
    add_partial_sums(product, schedule, stream);
  }
};

inline constexpr ScheduledKernel register_product{register_options, multiply_in_registers};
inline constexpr ScheduledKernel mma_product{mma_options, multiply_with_mma};
inline constexpr ScheduledKernel hopper_product{hopper_options, multiply_on_hopper};

void fill_panel(ElementType type, const Panel& panel, const RandomOperand& source,
                hipStream_t stream);

void project_strip(const StripCheck& check, hipStream_t stream);
void find_residuals(const StripCheck& check, hipStream_t stream);

}  // namespace clusterbench::kernels
