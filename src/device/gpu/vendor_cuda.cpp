#include <cublas_v2.h>
#include <cusparse.h>

#include <array>
#include <bit>
#include <span>

#include "base/environment.hpp"
#include "device/gpu/runtime.hpp"
#include "device/gpu/vendor.hpp"

namespace clusterbench::gpu::vendor {
namespace {

int version_from(cudaError_t (*query)(int*)) {
  int version = 0;
  return query(&version) == cudaSuccess ? version : 0;
}

std::string dotted(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

template <typename Query>
std::string library_version(Query query) {
  std::array<int, 3> parts{};
  query(MAJOR_VERSION, &parts[0]);
  query(MINOR_VERSION, &parts[1]);
  query(PATCH_LEVEL, &parts[2]);
  return fmt::format("{}", fmt::join(parts, "."));
}

}  // namespace

std::string platform() { return "cuda"; }

// A missing driver and an outdated one give the same status, but only the first has version 0.
bool means_no_gpu(hipError_t status) {
  return status == cudaErrorNoDevice || status == cudaErrorStubLibrary ||
         (status == cudaErrorInsufficientDriver && version_from(cudaDriverGetVersion) == 0);
}

std::string uuid(int /*index*/, const hipDeviceProp_t& properties) {
  const auto bytes = std::bit_cast<std::array<unsigned char, 16>>(properties.uuid);
  const auto hex = [&](std::size_t first, std::size_t count) {
    return fmt::format("{:02x}", fmt::join(std::span(bytes).subspan(first, count), ""));
  };
  return fmt::format("GPU-{}-{}-{}-{}-{}", hex(0, 4), hex(4, 2), hex(6, 2), hex(8, 2), hex(10, 6));
}

std::string architecture(const hipDeviceProp_t& properties) {
  return fmt::format("sm_{}{}", properties.major, properties.minor);
}

std::string driver_version() {
  const std::string module = first_line_of("/sys/module/nvidia/version");
  return module.empty() ? "CUDA " + dotted(version_from(cudaDriverGetVersion)) : module;
}

std::optional<int> transfers_per_memory_clock(const hipDeviceProp_t& /*properties*/) { return 2; }

// A GPU walks the host's page tables only beside a Grace or POWER9 CPU, or on the CPU's own chip.
void amend(DeviceFacts& facts, const hipDeviceProp_t& properties) {
  if (properties.pageableMemoryAccessUsesHostPageTables != 0) facts.host_interface = "NVLink";
}

bool copy_engine_fills_link() { return true; }

void limit_compute_units(hipblasHandle_t handle, int units) {
  cublasSetSmCountTarget(handle, units);
}

const kernels::ScheduledKernel* special_product(std::string_view architecture) {
  return architecture == hopper_architecture ? &kernels::hopper_product : nullptr;
}

hipblasStatus_t narrow_gemm(ElementType type, hipblasHandle_t handle, hipblasOperation_t first_op,
                            hipblasOperation_t second_op, int m, int n, int k, const void* alpha,
                            const void* first, int first_stride, const void* second,
                            int second_stride, const void* beta, void* result, int result_stride) {
  const auto gemm = [&](cudaDataType operands, cudaDataType sums, cublasComputeType_t compute) {
    return cublasGemmEx(handle, first_op, second_op, m, n, k, alpha, first, operands, first_stride,
                        second, operands, second_stride, beta, result, sums, result_stride, compute,
                        CUBLAS_GEMM_DEFAULT);
  };
  if (type == ElementType::i8) return gemm(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  if (type == ElementType::tf32) return gemm(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
  // For a small C it may split K into parts that are not `safe_parts`, and cannot be told others.
  if (std::int64_t{m} * n < 1 << 20) return CUBLAS_STATUS_NOT_SUPPORTED;
  return gemm(type == ElementType::f16 ? CUDA_R_16F : CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F);
}

Versions library_versions() {
  return {{"driver", driver_version()},
          {"runtime", "CUDA " + dotted(version_from(cudaRuntimeGetVersion))},
          {"cublas", library_version(cublasGetProperty)},
          {"cusparse", library_version(cusparseGetProperty)}};
}

}  // namespace clusterbench::gpu::vendor
