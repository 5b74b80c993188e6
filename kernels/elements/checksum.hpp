#pragma once

#include "kernels/data/random.hpp"
#include "kernels/elements/tally.hpp"

namespace clusterbench {

/// A change within 8 aligned bytes always changes the hash. Any other goes unseen with a chance of
/// 2^-64. The hashes of a result's parts add up to that of the whole.
struct Checksum {
  static constexpr std::int64_t word_bytes = 16;

  const void* data = nullptr;  ///< at a multiple of `word_bytes`
  std::int64_t bytes = 0;
  std::int64_t offset = 0;  ///< of this part in the whole, and a multiple of `word_bytes` too

  HOST_DEVICE std::int64_t size() const { return (bytes + word_bytes - 1) / word_bytes; }

  HOST_DEVICE Tally operator()(std::int64_t i) const {
    struct alignas(word_bytes) Word {
      std::uint64_t low;
      std::uint64_t high;
    } word{};
    if (const std::int64_t left = bytes - i * word_bytes; left >= word_bytes) {
      word = static_cast<const Word*>(data)[i];
    } else {
      for (std::int64_t k = 0; k < left; ++k) {
        const std::uint64_t byte = static_cast<const std::uint8_t*>(data)[i * word_bytes + k];
        word.low |= k < 8 ? byte << 8 * k : 0;
        word.high |= k < 8 ? 0 : byte << 8 * (k - 8);
      }
    }
    const auto index = static_cast<std::uint64_t>(2 * (offset / word_bytes + i));
    return {.count = 1, .hash = random_bits(word.low, index) + random_bits(word.high, index + 1)};
  }
};

}  // namespace clusterbench
