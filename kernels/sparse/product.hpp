#pragma once

#include "kernels/data/arithmetic.hpp"
#include "kernels/sparse/scalar.hpp"

namespace clusterbench {

/// y = alpha A x + beta y, for A in compressed rows. If beta is 0, y is not read.
struct CsrProduct {
  ScalarType type;
  IndexType index;
  int base;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  const void* offsets;
  const void* columns;
  const void* values;  ///< they start at a multiple of 16 bytes, and can be read up to one of 64
  const void* x;
  void* y;
  DeviceComplex<double> alpha;
  DeviceComplex<double> beta;
};

/// to[i] = from[indices[i]]
struct Packing {
  ScalarType type;
  std::int64_t count;
  const std::int32_t* indices;
  const void* from;
  void* to;
};

}  // namespace clusterbench
