// Describes a matrix to the tensor copy engine.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <stdexcept>
#include <string>

#include "kernels/matmul/hopper/layout.hpp"

namespace clusterbench::kernels::hopper {

template <typename T>
constexpr CUtensorMapDataType tensor_type() {
  // The engine adds to C in this type. Of an operand it needs only the size.
  if (std::is_same_v<T, float>) return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
  if (sizeof(T) == 8) return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
  if (sizeof(T) == 4) return CU_TENSOR_MAP_DATA_TYPE_INT32;
  return sizeof(T) == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16 : CU_TENSOR_MAP_DATA_TYPE_UINT8;
}

/// `lines` of `length` elements, `stride` apart, moved in boxes of `box_lines` swizzled lines of
/// `box_bytes`, which is a whole line or half of one.
template <typename T>
CUtensorMap tensor_map(void* data, std::int64_t lines, std::int64_t length, std::int64_t stride,
                       int box_lines, cuuint32_t box_bytes = line_bytes) {
  // Not linked, so that the program also starts where there is no driver.
  static const auto encode = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuTensorMapEncodeTiled"));
  const cuuint64_t extents[]{static_cast<cuuint64_t>(length), static_cast<cuuint64_t>(lines)};
  const cuuint64_t stride_bytes = static_cast<cuuint64_t>(stride) * sizeof(T);
  const cuuint32_t box[]{box_bytes / cuuint32_t{sizeof(T)}, static_cast<cuuint32_t>(box_lines)};
  const cuuint32_t every_element[]{1, 1};
  CUtensorMap map{};
  const CUresult status =
      encode == nullptr
          ? CUDA_ERROR_NOT_FOUND
          : encode(&map, tensor_type<T>(), 2, data, extents, &stride_bytes, box, every_element,
                   CU_TENSOR_MAP_INTERLEAVE_NONE,
                   box_bytes == line_bytes ? CU_TENSOR_MAP_SWIZZLE_128B : CU_TENSOR_MAP_SWIZZLE_64B,
                   CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (status != CUDA_SUCCESS) {
    throw std::runtime_error("cuTensorMapEncodeTiled failed with " + std::to_string(status));
  }
  return map;
}

}  // namespace clusterbench::kernels::hopper
