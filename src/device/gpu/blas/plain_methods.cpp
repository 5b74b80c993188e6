#include "device/gpu/blas/methods.hpp"
#include "device/gpu/runtime.hpp"
#include "device/gpu/vendor.hpp"

namespace clusterbench::gpu {
namespace {

class Blas final : public Library {
 public:
  explicit Blas(Device& device) : device_(device) {
    hipblasHandle_t handle = nullptr;
    check_blas(hipblasCreate(&handle), "starting the BLAS library");
    handle_ = {handle, hipblasDestroy};
    check_blas(hipblasSetStream(handle, stream_of(device.queue())), "starting the BLAS library");
  }

  std::vector<Method> methods_for(const Product& product) override {
    if (product.type == ElementType::fp8) return {};
    return {[this](const Product& p) { return is_accepted(multiply(p)); }};
  }

 private:
  hipblasStatus_t multiply(const Product& product) {
    vendor::limit_compute_units(handle_.get(), units_for(product, device_));
    if (product.type == ElementType::f32) return call_gemm<float>(hipblasSgemm, product);
    if (product.type == ElementType::f64) return call_gemm<double>(hipblasDgemm, product);
    const auto gemm = [&](auto... arguments) {
      return vendor::narrow_gemm(product.type, arguments...);
    };
    if (product.type == ElementType::i8) return call_gemm<std::int32_t>(gemm, product);
    return call_gemm<float>(gemm, product);
  }

  /// T is the type of the sums.
  template <typename T, typename Gemm>
  hipblasStatus_t call_gemm(Gemm gemm, const Product& p) {
    const BlasCall call(p);
    const T alpha = 1;
    const T beta = p.accumulate ? 1 : 0;
    return gemm(handle_.get(), operation(call.transpose_first), operation(call.transpose_second),
                call.m, call.n, call.k, &alpha, static_cast<const T*>(p.b.data), call.first_stride,
                static_cast<const T*>(p.a.data), call.second_stride, &beta,
                static_cast<T*>(p.c.data), call.result_stride);
  }

  Device& device_;
  std::shared_ptr<std::remove_pointer_t<hipblasHandle_t>> handle_;
};

}  // namespace

std::unique_ptr<Library> open_blas(Device& device) { return std::make_unique<Blas>(device); }

}  // namespace clusterbench::gpu
