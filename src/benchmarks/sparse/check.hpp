// What the checks of all routines are made of.
#pragma once

#include <string>

#include "benchmarks/sparse/problem.hpp"
#include "benchmarks/sparse/reference.hpp"
#include "model/values.hpp"

namespace clusterbench {

/// What a call left in its output: Y, or C, or C and then Y. The indices are C's, counting from 0.
struct SparseAnswer {
  Array<Complex> values;
  Array<std::int64_t> major;
  Array<std::int64_t> minor;
};

struct SparseVerdict {
  std::string fault;            ///< empty if the answer is right
  double error_over_bound = 0;  ///< the largest that is finite
};

Array<Complex> values_of(const Matrix& matrix);

/// The answer, in the shape of the problem's Y.
Dense y_of(const SparseProblem& problem, const SparseAnswer& answer);

/// With no magnitudes, there is no tolerance.
Reference exactly(Array<Complex> values);

/// alpha times the sums, plus beta times what the output held. Throws Unsupported if the type
/// cannot hold them, in whichever order a kernel multiplies.
Reference combined(Reference sums, const SparseOptions& options, const Array<Complex>& before);

/// The first of the answer's indices that differs from these, or "".
std::string pattern_fault(const SparseAnswer& answer, const Array<std::int64_t>& major,
                          const Array<std::int32_t>& minor);

/// Holds every element to the rounding error that the problem's type allows.
SparseVerdict compare(const SparseProblem& problem, const Array<Complex>& got,
                      const Reference& wanted, std::string_view noun = "result");

/// The same for a result in compressed rows, whose indices must be those of `pattern`.
SparseVerdict compare(const SparseProblem& problem, const SparseAnswer& answer,
                      const Matrix& pattern, const Reference& wanted);

}  // namespace clusterbench
