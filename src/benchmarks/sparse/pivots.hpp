// For trying a solve or a factorisation on the host first. These throw Unsupported if it has no
// answer in its type, so a NaN from a device is the device's fault.
#pragma once

#include <algorithm>

#include "benchmarks/sparse/problem.hpp"
#include "benchmarks/sparse/range.hpp"

namespace clusterbench {

// Messages count rows from 1, as Matrix Market does.
inline void refuse_pivot(std::optional<std::int64_t> row, std::string_view cause) {
  if (row) throw Unsupported(fmt::format("row {} has {}", *row + 1, cause));
}

inline void check_diagonal(const Matrix& matrix, std::string_view remedy) {
  const auto columns = matrix.columns.begin();
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    if (!std::binary_search(columns + matrix.offsets[i], columns + matrix.offsets[i + 1], i)) {
      refuse_pivot(i, fmt::format("no diagonal entry{}", remedy));
    }
  }
}

/// Leaves room for other right sides, and for another order of operations.
inline void check_growth(double magnitude, std::string_view noun, ScalarType type) {
  if (magnitude < (is_single(type) ? 1e25 : 1e250)) return;
  throw Unsupported(fmt::format("the {} of this matrix overflows {}", noun, name_of(type)));
}

template <typename T, typename Source>
Array<T> values_as(std::int64_t count, Source source) {
  return Array<T>::of(
      count, [&](std::int64_t i) { return scalar_as<T>(source(i).real(), source(i).imag()); });
}

}  // namespace clusterbench
