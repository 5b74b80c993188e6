// The products, as the host makes them in complex double precision.
#pragma once

#include "device/sparse/matrix.hpp"

namespace clusterbench {

/// Sums, each with the sum of its terms' magnitudes, to which rounding errors are proportional.
struct Reference {
  Array<Complex> values;
  Array<double> magnitudes;
  std::int64_t most_terms = 1;  ///< 0 if the values are only copied
};

struct SparseReference {
  Matrix pattern;  ///< without values
  Reference sums;
};

/// A X, column after column.
Reference reference_product(const Matrix& a, const Dense& x);

/// The entries of X W that `pattern` has.
Reference reference_samples(const Matrix& pattern, const Dense& x, const Dense& w);

SparseReference reference_product(const Matrix& a, const Matrix& b);
SparseReference reference_sum(Complex alpha, const Matrix& a, Complex beta, const Matrix& b);

}  // namespace clusterbench
