#include "device/buffer.hpp"
#include "device/gpu/gpu_operations.hpp"
#include "device/gpu/runtime.hpp"
#include "device/gpu/sparse/library.hpp"
#include "kernels/sparse/launchers.hpp"

namespace clusterbench::gpu {
namespace {

class GpuSparse final : public SparseOperations {
 public:
  explicit GpuSparse(Device& device)
      : device_(device),
        stream_(stream_of(device.queue())),
        library_(open_sparse_library(stream_)) {}

  PreparedCall prepare(SparseKernel kernel, const SparseCall& call) override {
    if (kernel == SparseKernel::vendor) return prepare_with_library(library_.get(), device_, call);
    if (kernel == SparseKernel::cpu) throw failure("the cpu kernel does not run on a GPU");
    const CsrProduct product = call.as_csr_product();
    if (kernel == SparseKernel::naive) {
      return {[this, product] {
                kernels::multiply_csr_naive(product, stream_);
                check_launch();
              },
              0};
    }
    const Allocation plan = device_.allocate(kernels::csr_plan_bytes(product));
    kernels::plan_csr_tiles(product, plan.get(), stream_);
    check_launch();
    return {[this, product, plan] {
              kernels::multiply_csr_tuned(product, plan.get(), stream_);
              check_launch();
            },
            kernels::csr_plan_bytes(product)};
  }

  void pack(const Packing& packing) override {
    kernels::pack_entries(packing, stream_);
    check_launch();
  }

 private:
  Device& device_;
  hipStream_t stream_;
  Owned<hipsparseHandle_t> library_;
};

}  // namespace

std::unique_ptr<SparseOperations> make_sparse(Device& device) {
  return std::make_unique<GpuSparse>(device);
}

}  // namespace clusterbench::gpu
