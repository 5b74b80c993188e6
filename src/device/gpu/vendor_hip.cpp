// Gives GemmEx in ROCm 6 the types that it has in ROCm 7.
#define HIPBLAS_V2
#include <hipblas/hipblas.h>
#include <hipsparse/hipsparse.h>

#include <climits>
#include <cstring>
#include <filesystem>

#include "base/environment.hpp"
#include "device/gpu/runtime.hpp"
#include "device/gpu/vendor.hpp"
#include "kernels/data/arithmetic.hpp"

namespace clusterbench::gpu::vendor {
namespace {

std::string version_from(hipError_t (*query)(int*)) {
  int version = 0;
  check(query(&version), "reading the HIP version");
  return fmt::format("HIP {}.{}.{}", version / 10'000'000, version / 100'000 % 100,
                     version % 100'000);
}

}  // namespace

std::string platform() { return "hip"; }

bool means_no_gpu(hipError_t status) {
  return status == hipErrorNoDevice || !std::filesystem::exists("/dev/kfd");
}

// The bytes are already the hexadecimal digits that rocminfo prints.
std::string uuid(int index, const hipDeviceProp_t& /*properties*/) {
  hipUUID id{};
  check(hipDeviceGetUuid(&id, index), "reading a GPU's UUID");
  return "GPU-" + std::string(id.bytes, strnlen(id.bytes, sizeof id.bytes));
}

// Leaves out the feature flags of "gfx90a:sramecc+:xnack-".
std::string architecture(const hipDeviceProp_t& properties) {
  const std::string name = properties.gcnArchName;
  return name.substr(0, name.find(':'));
}

std::string driver_version() {
  const std::string module = first_line_of("/sys/module/amdgpu/version");
  return module.empty() ? version_from(hipDriverGetVersion) : module;
}

// HBM2 transfers twice in a cycle and HBM3 four times. For GDDR the factor varies by card.
std::optional<int> transfers_per_memory_clock(const hipDeviceProp_t& properties) {
  const std::string name = architecture(properties);
  if (name == "gfx906" || name == "gfx908" || name == "gfx90a") return 2;
  if (name.starts_with("gfx94") || name.starts_with("gfx95")) return 4;
  return std::nullopt;
}

void amend(DeviceFacts& facts, const hipDeviceProp_t& properties) {
  // The kernel grants this to an MI300A, and to an MI250X that is wired to the CPU's fabric.
  if (properties.directManagedMemAccessFromHost != 0) facts.host_interface = "Infinity Fabric";
  // ROCm answers "no" and 8 for every card.
  facts.ecc.reset();
  facts.copy_engines.reset();
}

// One engine moves about 50 GB/s, and the two dies of an MI250 have 200 between them.
bool copy_engine_fills_link() { return false; }

// hipBLAS has no such setting.
void limit_compute_units(hipblasHandle_t /*handle*/, int /*units*/) {}

const kernels::ScheduledKernel* special_product(std::string_view /*architecture*/) {
  return nullptr;
}

hipblasStatus_t narrow_gemm(ElementType type, hipblasHandle_t handle, hipblasOperation_t first_op,
                            hipblasOperation_t second_op, int m, int n, int k, const void* alpha,
                            const void* first, int first_stride, const void* second,
                            int second_stride, const void* beta, void* result, int result_stride) {
  const auto gemm = [&](auto operands, auto sums, auto compute) {
    return hipblasGemmEx(handle, first_op, second_op, m, n, k, alpha, first, operands, first_stride,
                         second, operands, second_stride, beta, result, sums, result_stride,
                         compute, HIPBLAS_GEMM_DEFAULT);
  };
  if (type == ElementType::tf32) {
#if hipblasVersionMajor * 100 + hipblasVersionMinor >= 201
    // rocBLAS refuses the compute type for tf32, and has a mode for it instead.
    hipblasStatus_t status = hipblasSetMathMode(handle, HIPBLAS_XF32_XDL_MATH);
    if (status == HIPBLAS_STATUS_SUCCESS) status = gemm(HIP_R_32F, HIP_R_32F, HIPBLAS_COMPUTE_32F);
    hipblasSetMathMode(handle, HIPBLAS_DEFAULT_MATH);
    return status;
#else
    throw Unsupported("tf32 needs ROCm 6.1 or later");
#endif
  }
#if hipblasVersionMajor >= 2
  if (type == ElementType::i8) return gemm(HIP_R_8I, HIP_R_32I, HIPBLAS_COMPUTE_32I);
  return gemm(type == ElementType::f16 ? HIP_R_16F : HIP_R_16BF, HIP_R_32F, HIPBLAS_COMPUTE_32F);
#else
  if (type == ElementType::i8) return gemm(HIPBLAS_R_8I, HIPBLAS_R_32I, HIPBLAS_R_32I);
  return gemm(type == ElementType::f16 ? HIPBLAS_R_16F : HIPBLAS_R_16B, HIPBLAS_R_32F,
              HIPBLAS_R_32F);
#endif
}

Versions library_versions() {
  return {{"driver", driver_version()},
          {"runtime", version_from(hipRuntimeGetVersion)},
          {"hipblas",
           fmt::format("{}.{}.{}", hipblasVersionMajor, hipblasVersionMinor, hipblasVersionPatch)},
          {"hipsparse", fmt::format("{}.{}.{}", hipsparseVersionMajor, hipsparseVersionMinor,
                                    hipsparseVersionPatch)}};
}

}  // namespace clusterbench::gpu::vendor
