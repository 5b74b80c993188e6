#pragma once

#include <deque>
#include <string>

#include "device/buffer.hpp"

namespace clusterbench {

/// Fills memory with copies of results, lap after lap. Each is checked before it is overwritten.
class ResultStore {
 public:
  static constexpr std::int64_t other_bytes = max_tallies * sizeof(Tally);

  /// No result may be larger than `bytes`, which is a multiple of `Checksum::word_bytes`.
  ResultStore(Device& device, std::int64_t bytes);

  /// Waits for the device.
  std::uint64_t checksum_of(Span<std::byte> result, std::int64_t offset = 0);

  /// Both throw if a copy no longer has its checksum, and then call it by its name.
  void add(Span<std::byte> result, std::uint64_t checksum, std::string name);
  void check_all();

  [[nodiscard]] double laps() const {
    return static_cast<double>(end_) / static_cast<double>(ring_.span().size);
  }

 private:
  /// Tiny results are checked sooner than they must be, so that their list stays short.
  static constexpr std::size_t most_copies = 1 << 16;

  struct Copy {
    std::int64_t start;  ///< counted over all laps
    std::int64_t bytes;
    std::uint64_t checksum;
    std::string name;
  };

  /// The second is empty unless the copy passes the end of the ring.
  [[nodiscard]] std::pair<Span<std::byte>, Span<std::byte>> parts_of(const Copy& copy) const;
  void check_oldest();

  Device& device_;
  Buffer<std::byte> ring_;
  Buffer<Tally> tallies_;
  std::deque<Copy> copies_;
  std::int64_t end_ = 0;
};

}  // namespace clusterbench
