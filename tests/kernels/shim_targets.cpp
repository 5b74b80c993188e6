// A device whose operations are the real kernels, run by the shim.
#include <hip/hip_runtime.h>

#include <cstdlib>

#include "device/cpu/host_queue.hpp"
#include "device/gpu/sparse/own_products.hpp"
#include "kernels/contract.hpp"
#include "kernels/elements/launchers.hpp"
#include "kernels/math/launchers.hpp"
#include "kernels/matmul/launchers.hpp"
#include "kernels/sort/launchers.hpp"
#include "kernels/sparse/launchers.hpp"
#include "support/deferred_device.hpp"
#include "support/device_decorator.hpp"

namespace clusterbench::test {
namespace {

class ShimDevice final : public DeviceDecorator,
                         DenseOperations,
                         ElementOperations,
                         MathOperations,
                         SortOperations,
                         SparseOperations {
 public:
  explicit ShimDevice(int warp_width) : DeviceDecorator(make_deferred_device()) {
    warpSize = warp_width;
    facts_.architecture = warp_width == 64 ? "gfx942" : "sm_75";
  }

  [[nodiscard]] const DeviceFacts& facts() const override { return facts_; }

  // From the heap, where AddressSanitizer knows the bounds.
  Allocation allocate(std::int64_t bytes) override {
    return {std::malloc(static_cast<std::size_t>(bytes)), [this](void* memory) {
              queue().synchronize();
              std::free(memory);
            }};
  }

  DenseOperations& dense() override { return *this; }
  ElementOperations& elements() override { return *this; }
  MathOperations& math() override { return *this; }
  SortOperations& sorting() override { return *this; }
  SparseOperations& sparse() override { return *this; }

 private:
  template <typename Launcher, typename... Arguments>
  void submit(Launcher launcher, const Arguments&... arguments) {
    dynamic_cast<HostQueue&>(queue()).submit(
        [=, call = std::move(launcher)] { std::invoke(call, arguments..., nullptr); });
  }

  void fill(ElementType type, const Panel& panel, const RandomOperand& source) override {
    submit(kernels::fill_panel, type, panel, source);
  }

  void multiply(MatmulKernel kernel, const Product& product) override {
    const std::array ladder{kernels::multiply_rowwise, kernels::multiply_colwise,
                            kernels::multiply_naive, kernels::multiply_tiled};
    if (kernel < MatmulKernel::mma)
      return submit(ladder.at(static_cast<std::size_t>(kernel)), product);
    const bool uses_mma = kernel == MatmulKernel::mma || is_narrow_type(product.type);
    const auto& scheduled = uses_mma ? kernels::mma_product : kernels::register_product;
    const kernels::Resources resources{.units = 5,
                                       .shared_bytes = 64 << 10,
                                       .scratch = scratch_.data(),
                                       .scratch_bytes = std::ssize(scratch_),
                                       .dies = 2};
    submit(&kernels::ScheduledKernel::multiply, scheduled, product,
           scheduled.plan(product, resources).front());
  }

  void project(const StripCheck& check) override { submit(kernels::project_strip, check); }
  void find_residuals(const StripCheck& check) override { submit(kernels::find_residuals, check); }

  void generate(const Generation& job) override { submit(kernels::generate, job); }
  void inspect(const Inspection& job, Tally* tallies, int tally_count) override {
    submit(kernels::inspect, job, tallies, tally_count);
  }

  void map(MathKernel kernel, const Mapping& mapping) override {
    const std::array launchers{kernels::map_naive, kernels::map_tuned, kernels::map_fast};
    submit(launchers.at(static_cast<std::size_t>(kernel)), mapping);
  }

  static kernels::radix::Shape radix_shape(const Keys& keys) {
    return kernels::radix::choose_shape(keys.size, size_of(keys.type), 64 << 10);
  }

  std::int64_t scratch_bytes(SortKernel kernel, const Keys& keys) override {
    return kernel == SortKernel::radix ? kernels::radix::scratch_bytes(keys.size, radix_shape(keys))
                                       : 0;
  }

  Sorter prepare(SortKernel kernel, const Keys& keys, void* scratch) override {
    return [this, kernel, keys, scratch](void* data, void* spare) {
      const TileShape shape = choose_tile_shape(keys.size, size_of(keys.type), 64 << 10);
      if (kernel == SortKernel::naive) {
        submit(kernels::sort_naive, keys.at(data));
      } else if (kernel == SortKernel::radix) {
        submit(kernels::sort_radix, keys.at(data), spare, scratch, radix_shape(keys));
      } else {
        submit(kernels::sort_tuned, keys.at(data), shape, plan_passes(keys.size, shape));
      }
      return data;
    };
  }

  void merge(const Merges& merges) override { submit(kernels::merge_runs, merges); }

  PreparedCall prepare(SparseKernel kernel, const SparseCall& call) override {
    // A device this small takes the sweep for a few thousand entries.
    const gpu::KernelTarget target{*this, shim_sparse_units, 5 << 10,
                                   [this](const auto& launcher) { submit(launcher); }};
    return gpu::prepare_own_product(target, kernel, call.as_csr_product());
  }

  void pack(const Packing& packing) override { submit(kernels::pack_entries, packing); }

  DeviceFacts facts_ = DeviceDecorator::facts();
  std::vector<std::byte> scratch_{1 << 20, std::byte{0xff}};
};

}  // namespace

std::vector<Target> targets() {
  return {{"warp32", Engine::shim, [] { return std::make_unique<ShimDevice>(32); }},
          {"warp64", Engine::shim, [] { return std::make_unique<ShimDevice>(64); }}};
}

}  // namespace clusterbench::test
