#pragma once

#include <cstring>

using hipStream_t = struct ShimStream*;
using hipError_t = int;

inline constexpr hipError_t hipSuccess = 0;

inline hipError_t hipMemsetAsync(void* to, int value, std::size_t bytes, hipStream_t /*stream*/) {
  std::memset(to, value, bytes);
  return hipSuccess;
}
