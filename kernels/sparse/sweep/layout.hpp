// A copy of a matrix for the sweep: a product for rows whose columns lie far apart.
//
// There, a product by rows fetches a line of the cache for every element of x. The sweep takes a
// block of many rows at once, keeps their sums in shared memory, and goes through their entries in
// the order of the columns. Neighbouring threads then share lines of x, and all blocks want the
// same part of x at about the same time.
//
// No two threads may add to one sum at once, and atomics would add in a different order every time.
// So a row's entries are dealt in turn to its slots, each with a sum of its own, and a block works
// in steps, in which a slot has at most one entry.
#pragma once

#include <cstdint>

#include "kernels/portability/host_device.hpp"

namespace clusterbench::sweep {

inline constexpr int steps = 64;
inline constexpr int most_slot_entries = 32;
inline constexpr int most_block_slots = 1 << 15;
inline constexpr int most_blocks = 1 << 16;

/// What the kernel keeps in shared memory beside the sums.
inline constexpr int other_shared_bytes = 1 << 10;

/// Of the row that starts at `offset`. Every row has a slot, and as many more as it needs.
HOST_DEVICE constexpr std::int64_t first_slot_of(std::int64_t row, std::int64_t offset) {
  return row + offset / most_slot_entries;
}

/// Where a slot begins, with the entries counted slot after slot.
struct Mark {
  std::int64_t slot;
  std::int64_t row;
  std::int64_t entry;
};

/// Blocks begin at multiples of this many slots.
inline constexpr int mark_spacing = 64;

struct Layout {
  std::int64_t blocks = 0;
  int block_slots = 0;                ///< the most in one block
  Mark* starts = nullptr;             ///< of each block, and the end
  std::int32_t* order = nullptr;      ///< in which the blocks start
  std::int32_t* step_ends = nullptr;  ///< `steps` for each block, counted from its first entry
  // The entries, by block, step and column.
  std::int32_t* columns = nullptr;
  std::uint16_t* slots = nullptr;  ///< counted from the block's first
  void* values = nullptr;
};

}  // namespace clusterbench::sweep
