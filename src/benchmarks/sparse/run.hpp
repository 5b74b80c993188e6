#pragma once

#include <algorithm>

#include "benchmarks/sparse/analysis.hpp"
#include "benchmarks/sparse/operands.hpp"
#include "benchmarks/sparse/routines/routines.hpp"

namespace clusterbench {

/// Puts an output back before each run: as it was, if the operation reads it, or else as poison.
class Output {
 public:
  Output(Device& device, Span<std::byte> bytes, bool is_read);
  void reset() const;
  [[nodiscard]] bool is_restored() const { return saved_.data() != nullptr; }

 private:
  Queue& queue_;
  Span<std::byte> bytes_;
  Buffer<std::byte> saved_;
};

/// A problem on one device.
class SparseRun {
 public:
  SparseRun(Device& device, SparseKernel kernel, const SparseProblem& problem);

  /// With operands that are on the device already, and only A, X and Y.
  SparseRun(Device& device, SparseKernel kernel, const SparseRequest& request, DeviceMatrix a,
            DeviceDense x, DeviceDense y);

  void reset() const;
  [[nodiscard]] bool restores_outputs() const {
    return std::ranges::any_of(outputs_, &Output::is_restored);
  }
  void run() const { task_(); }
  [[nodiscard]] SparseAnswer answer() const;

  [[nodiscard]] const SparseCall& call() const { return call_; }
  [[nodiscard]] const Analysis& analysis() const { return analysis_; }

 private:
  /// Only the backend can read or write the `hyb` format.
  void convert(const SparseView& from, const SparseView& to) const;
  void prepare(const Method& method);
  void list_outputs(const Method& method);

  Device& device_;
  SparseKernel kernel_;
  Writes writes_;
  SparseCall call_;
  DeviceMatrix a_, b_, c_;
  DeviceDense x_, w_, y_;
  std::vector<Output> outputs_;
  SparseTask task_;
  Analysis analysis_;
};

}  // namespace clusterbench
