#pragma once

#include "base/stopwatch.hpp"
#include "device/device.hpp"
#include "model/values.hpp"

namespace clusterbench {

/// What it took, outside the timing, to prepare some calls.
struct Analysis {
  double seconds = 0;
  std::optional<std::int64_t> bytes;

  /// Prepares one more.
  SparseTask prepare(Device& device, SparseKernel kernel, const SparseCall& call) {
    SparseOperations& operations = device.sparse();
    device.queue().synchronize();
    const Stopwatch watch;
    PreparedCall prepared = operations.prepare(kernel, call);
    device.queue().synchronize();
    seconds += watch.seconds();
    if (prepared.analysis_bytes) bytes = bytes.value_or(0) + *prepared.analysis_bytes;
    return std::move(prepared.task);
  }

  [[nodiscard]] Fields counters() const {
    return bytes ? Fields{{"analysis_bytes", *bytes}} : Fields{};
  }
};

}  // namespace clusterbench
