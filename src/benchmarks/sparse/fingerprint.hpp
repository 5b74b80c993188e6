#pragma once

#include "device/device.hpp"
#include "model/values.hpp"

namespace clusterbench {

/// Sums over y = A x, for the x of MakeSawtooth, which anyone can make. Those of the parts of y add
/// up.
struct Fingerprint {
  /// Waits for the device.
  static Fingerprint of(Device& device, ScalarType type, const DenseView& y);

  /// Makes y itself, from the A of a `multiply_vector`, with no transpose and no scaling.
  static Fingerprint by_kernel(Device& device, SparseKernel kernel, SparseCall call);

  void add(const Fingerprint& other);

  /// Empty if a sum overflows.
  [[nodiscard]] Fields fields() const;

  long double squares = 0;
  long double real = 0;
  long double imag = 0;
};

}  // namespace clusterbench
