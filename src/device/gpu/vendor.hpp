// All that the host code does differently for AMD and NVIDIA, version guards included.
// vendor_hip.cpp and vendor_cuda.cpp each define it. The sparse libraries have their own, in
// sparse/.
#pragma once

#include <hip/hip_runtime_api.h>
#include <hipblas/hipblas.h>

#include <optional>
#include <string>

#include "device/backends.hpp"
#include "kernels/matmul/launchers.hpp"

namespace clusterbench::gpu::vendor {

std::string platform();

/// Whether a failure to count GPUs only means that this host has none.
bool means_no_gpu(hipError_t status);

std::string uuid(int index, const hipDeviceProp_t& properties);
std::string architecture(const hipDeviceProp_t& properties);

/// The kernel module's version, or else the driver interface's.
std::string driver_version();

/// Transfers in each cycle of the memory clock that the runtime reports, where that is known.
std::optional<int> transfers_per_memory_clock(const hipDeviceProp_t& properties);

/// Names a host link that is not PCIe, and removes the facts that the runtime only makes up.
void amend(DeviceFacts& facts, const hipDeviceProp_t& properties);

/// Whether the runtime's copy between two GPUs is as fast as their link allows.
bool copy_engine_fills_link();

/// Has the BLAS use only so many compute units, or all if it is 0, where it can be told that.
void limit_compute_units(hipblasHandle_t handle, int units);

/// Our kernel that needs just this architecture, or null.
const kernels::ScheduledKernel* special_product(std::string_view architecture);

/// BLAS's gemm for operands of a narrow type. The scalars have the type of the sums.
hipblasStatus_t narrow_gemm(ElementType type, hipblasHandle_t handle, hipblasOperation_t first_op,
                            hipblasOperation_t second_op, int m, int n, int k, const void* alpha,
                            const void* first, int first_stride, const void* second,
                            int second_stride, const void* beta, void* result, int result_stride);

Versions library_versions();

}  // namespace clusterbench::gpu::vendor
