#include <map>

#include "device/buffer.hpp"
#include "device/gpu/blas/methods.hpp"
#include "device/gpu/gpu_operations.hpp"
#include "device/gpu/runtime.hpp"
#include "device/gpu/vendor.hpp"
#include "kernels/matmul/launchers.hpp"

namespace clusterbench::gpu {
namespace {

/// For partial sums: ours, or the library's. It is within the headroom of the memory budget.
constexpr std::int64_t scratch_bytes = 64 << 20;

class GpuDense final : public DenseOperations {
 public:
  GpuDense(Device& device, int shared_bytes)
      : device_(device),
        stream_(stream_of(device.queue())),
        architecture_(device.facts().architecture.value_or("")),
        scratch_(device, scratch_bytes),
        resources_{narrow<int>(device.facts().compute_units.value_or(1)), shared_bytes,
                   scratch_.data(), scratch_bytes} {
    // NVIDIA's initcheck misses stores through a tensor map, and would call their sums unwritten.
    // These bytes are NaN or -1, so a sum that no product has written yet makes the result wrong.
    device.queue().fill(scratch_.data(), std::byte{0xff}, scratch_bytes);
  }

  void fill(ElementType type, const Panel& panel, const RandomOperand& source) override {
    kernels::fill_panel(type, panel, source, stream_);
    check_launch();
  }

  void choose_method(MatmulKernel kernel, const Product& product) override {
    refuse_skip_reason(kernel, product.type);
    if (kernel == MatmulKernel::mma || kernel == MatmulKernel::tuned ||
        kernel == MatmulKernel::vendor)
      methods_of(kernel).find_fastest(product);
  }

  void multiply(MatmulKernel kernel, const Product& product) override {
    refuse_skip_reason(kernel, product.type);
    switch (kernel) {
      case MatmulKernel::rowwise: kernels::multiply_rowwise(product, stream_); break;
      case MatmulKernel::colwise: kernels::multiply_colwise(product, stream_); break;
      case MatmulKernel::naive: kernels::multiply_naive(product, stream_); break;
      case MatmulKernel::tiled: kernels::multiply_tiled(product, stream_); break;
      case MatmulKernel::mma:
      case MatmulKernel::tuned:
      case MatmulKernel::vendor: return methods_of(kernel).multiply(product);
      case MatmulKernel::cpu: throw failure("the cpu kernel does not run on a GPU");
    }
    check_launch();
  }

  void project(const StripCheck& check) override {
    kernels::project_strip(check, stream_);
    check_launch();
  }

  void find_residuals(const StripCheck& check) override {
    kernels::find_residuals(check, stream_);
    check_launch();
  }

 private:
  void refuse_skip_reason(MatmulKernel kernel, ElementType type) const {
    const std::string skip_reason = product_skip_reason(kernel, type, architecture_);
    if (!skip_reason.empty()) throw Unsupported(skip_reason);
  }

  [[nodiscard]] const kernels::ScheduledKernel& scheduled_kernel(MatmulKernel kernel,
                                                                 ElementType type) const {
    if (!product_skip_reason(MatmulKernel::mma, type, architecture_).empty())
      return kernels::register_product;
    const kernels::ScheduledKernel* special = vendor::special_product(architecture_);
    if (kernel == MatmulKernel::tuned && special != nullptr) return *special;
    if (kernels::is_mma_built(type)) return kernels::mma_product;
    if (kernel == MatmulKernel::tuned && !is_narrow_type(type)) return kernels::register_product;
    throw Unsupported(
        fmt::format("this build has no matrix instruction for {} on {}; build for that "
                    "architecture, and for fp8 with CUDA 12.4 or later",
                    name_of(type), architecture_));
  }

  std::vector<Method> own_methods(MatmulKernel kernel, const Product& product) {
    const kernels::ScheduledKernel& chosen = scheduled_kernel(kernel, product.type);
    // Without matrix cores, a unit's speed in any type follows that in f32.
    const ElementType paced_by =
        &chosen == &kernels::register_product ? ElementType::f32 : product.type;
    std::vector<Method> methods;
    for (const kernels::Schedule& schedule :
         chosen.plan(product, with_facts(resources_, device_.facts(), paced_by))) {
      methods.emplace_back([this, &chosen, schedule](const Product& given) {
        chosen.multiply(given, schedule, stream_);
        check_launch();
        return true;
      });
    }
    return methods;
  }

  ChosenMethods& methods_of(MatmulKernel kernel) {
    if (!methods_.contains(kernel)) {
      methods_.try_emplace(
          kernel, device_,
          kernel == MatmulKernel::vendor
              ? library_methods(device_, scratch_.span())
              : MethodSource{name_of(kernel), "",
                             std::bind_front(&GpuDense::own_methods, this, kernel)});
    }
    return methods_.at(kernel);
  }

  Device& device_;
  hipStream_t stream_;
  std::string architecture_;
  Buffer<std::byte> scratch_;
  kernels::Resources resources_;
  std::map<MatmulKernel, ChosenMethods> methods_;
};

}  // namespace

std::unique_ptr<DenseOperations> make_dense(Device& device, std::int64_t shared_bytes) {
  return std::make_unique<GpuDense>(device, narrow<int>(shared_bytes));
}

}  // namespace clusterbench::gpu
