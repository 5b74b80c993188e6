#include "device/buffer.hpp"
#include "device/gpu/gpu_operations.hpp"
#include "device/gpu/runtime.hpp"
#include "device/gpu/sparse/library.hpp"
#include "device/gpu/sparse/own_products.hpp"
#include "kernels/sparse/launchers.hpp"

namespace clusterbench::gpu {
namespace {

class GpuSparse final : public SparseOperations {
 public:
  GpuSparse(Device& device, std::int64_t shared_bytes)
      : stream_(stream_of(device.queue())),
        target_{device, device.facts().compute_units.value_or(1), shared_bytes,
                [this](const auto& launcher) {
                  launcher(stream_);
                  check_launch();
                }},
        library_(open_sparse_library(stream_)) {}

  PreparedCall prepare(SparseKernel kernel, const SparseCall& call) override {
    if (kernel == SparseKernel::vendor)
      return prepare_with_library(library_.get(), target_.device, call);
    if (kernel == SparseKernel::cpu) throw failure("the cpu kernel does not run on a GPU");
    return prepare_own_product(target_, kernel, call.as_csr_product());
  }

  void pack(const Packing& packing) override {
    kernels::pack_entries(packing, stream_);
    check_launch();
  }

 private:
  hipStream_t stream_;
  KernelTarget target_;
  Owned<hipsparseHandle_t> library_;
};

}  // namespace

std::unique_ptr<SparseOperations> make_sparse(Device& device, std::int64_t shared_bytes) {
  return std::make_unique<GpuSparse>(device, shared_bytes);
}

}  // namespace clusterbench::gpu
