#pragma once

#include <set>

#include "harness/benchmark.hpp"

namespace clusterbench {

/// Checked messages that travel while the device works. From step to step each rank sends to
/// another, so that every link gets its turn.
class LinkLoad {
 public:
  static std::int64_t bytes_needed(std::int64_t message_bytes) { return 2 * message_bytes; }

  LinkLoad(Device& device, JobFacts job, std::int64_t message_bytes);

  void connect(Fabric& fabric);
  void stop() { comm_ = nullptr; }

  /// Collective. Comes after the work is queued. A rank cannot drop out in the middle of an
  /// exchange, so an error here ends the job.
  void step();

  /// Adds what was moved, and the first wrong message.
  void add_to(Verification& verification) const;

 private:
  [[nodiscard]] Payload payload_of(int sender, const Buffer<std::byte>& place) const;

  Device& device_;
  JobFacts job_;
  Buffer<std::byte> out_;
  Buffer<std::byte> in_;
  std::unique_ptr<Queue> transfer_;
  Communicator* comm_ = nullptr;
  std::int64_t steps_ = 0;
  std::string fault_;
  std::set<int> wrong_from_;
};

}  // namespace clusterbench
