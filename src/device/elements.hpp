#pragma once

#include "kernels/elements/jobs.hpp"

namespace clusterbench {

class Device;

/// Makes inputs and checks outputs where they lie, on the device's main queue.
class ElementOperations {
 public:
  virtual ~ElementOperations() = default;

  virtual void generate(const Generation& job) = 0;

  /// `tallies` start empty, and then add up to the job's. Their count is a multiple of 8.
  virtual void inspect(const Inspection& job, Tally* tallies, int tally_count) = 0;
};

/// Runs the job and waits for it. Throws if it did not reach every element, so that a check that
/// did not run cannot pass. A caller that has `room` for `max_tallies` saves an allocation.
Tally tally_of(Device& device, const Inspection& job, Tally* room = nullptr);

}  // namespace clusterbench
