// The operands of csrmv on a generated matrix, made and checked on the device.
#pragma once

#include "benchmarks/sparse/check.hpp"
#include "benchmarks/sparse/matrices/generators.hpp"
#include "benchmarks/sparse/operands.hpp"

namespace clusterbench {

/// Which rows of a source go among the rows of another matrix, and where.
struct Insertion {
  Range rows;
  std::int64_t before_row = 0;
  std::int64_t first_column = 0;  ///< of the source, which becomes column 0
};

/// In `csr`. Unless no rows are inserted, the source must have a formula.
DeviceMatrix with_generated_rows(Device& device, const SparseOptions& options, const Matrix& others,
                                 const MatrixSource& source, const Insertion& insertion);

/// Elements `range` of the request's random vector.
DeviceDense generated_vector(Device& device, const SparseRequest& request, Role role, Range range);

/// Checks `rows` of the product, which `y` holds. Throws Unsupported if the type cannot hold it.
SparseVerdict check_generated_product(Device& device, const SparseRequest& request,
                                      const MatrixSource& source, Range rows, const DenseView& y);

}  // namespace clusterbench
