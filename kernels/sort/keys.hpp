#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/portability/host_device.hpp"

namespace clusterbench {

enum class KeyType { u32, u64, f32 };
enum class Order { increasing, decreasing };

HOST_DEVICE constexpr std::int64_t size_of(KeyType type) { return type == KeyType::u64 ? 8 : 4; }

/// Calls `action` with a zero of the unsigned type that holds the bits of a key.
template <typename Action>
constexpr auto with_word(KeyType type, Action&& action) {
  if (type == KeyType::u64) return action(std::uint64_t{});
  return action(std::uint32_t{});
}

/// Maps the bits of keys to unsigned numbers that rise in the wanted order, so that one kernel
/// serves every type and both orders. It flips one of two sets of bits, by the key's top bit.
template <typename Word>
struct KeyCode {
  static constexpr Word top_bit = Word{1} << (8 * sizeof(Word) - 1);

  Word if_clear = 0;
  Word if_set = 0;

  HOST_DEVICE static constexpr KeyCode of(KeyType type, Order order) {
    const Word reversal = order == Order::decreasing ? ~Word{0} : 0;
    if (type != KeyType::f32) return {reversal, reversal};
    return {top_bit ^ reversal, ~reversal};
  }

  HOST_DEVICE constexpr Word operator()(Word bits) const {
    // A choice between the members themselves would keep them in scratch memory on AMD.
    const Word clear = if_clear;
    const Word set = if_set;
    return bits ^ ((bits & top_bit) != 0 ? set : clear);
  }

  [[nodiscard]] HOST_DEVICE constexpr bool changes_nothing() const {
    return (if_clear | if_set) == 0;
  }

  [[nodiscard]] HOST_DEVICE constexpr KeyCode inverse() const {
    return (if_clear & top_bit) != 0 ? KeyCode{if_set, if_clear} : *this;
  }
};

/// Keys in device memory, and the order that they have or are to get.
struct Keys {
  void* data = nullptr;
  std::int64_t size = 0;
  KeyType type = KeyType::u32;
  Order order = Order::increasing;

  template <typename Word>
  [[nodiscard]] HOST_DEVICE Word* words() const {
    return static_cast<Word*>(data);
  }

  template <typename Word>
  [[nodiscard]] HOST_DEVICE KeyCode<Word> code() const {
    return KeyCode<Word>::of(type, order);
  }

  /// The key as a number that rises in the wanted order.
  [[nodiscard]] HOST_DEVICE std::uint64_t ordinal(std::int64_t index) const {
    if (type == KeyType::u64) return code<std::uint64_t>()(words<std::uint64_t>()[index]);
    return code<std::uint32_t>()(words<std::uint32_t>()[index]);
  }

  [[nodiscard]] std::int64_t bytes() const { return size * size_of(type); }

  [[nodiscard]] Keys at(void* place) const { return {place, size, type, order}; }

  [[nodiscard]] Keys part(std::int64_t first, std::int64_t count) const {
    return {static_cast<std::byte*>(data) + first * size_of(type), count, type, order};
  }
};

}  // namespace clusterbench
