#pragma once

#include "kernels/data/arithmetic.hpp"
#include "kernels/data/search.hpp"
#include "kernels/sparse/sweep/layout.hpp"
#include "kernels/sparse/untyped.hpp"

namespace clusterbench::sweep {

/// The entries of a slot: `count` of them, `stride` apart.
struct Slot {
  Mark mark;
  std::int64_t first;
  std::int64_t stride;
  int count;
};

/// A matrix in compressed rows, seen as slots.
struct Source : UntypedCsr {
  using UntypedCsr::UntypedCsr;

  HOST_DEVICE Mark end() const { return {first_slot_of(rows, nnz), rows, nnz}; }

  /// With the end.
  HOST_DEVICE std::int64_t mark_count() const { return ceil_div(end().slot, mark_spacing) + 1; }

  HOST_DEVICE std::int64_t first_slot(std::int64_t row) const {
    return first_slot_of(row, offsets[row]);
  }

  /// Its row is one of those from `low` to `high`, inclusive.
  HOST_DEVICE Slot slot(std::int64_t number, std::int64_t low, std::int64_t high) const {
    const std::int64_t row =
        first_where(low, high, [&](std::int64_t i) { return first_slot(i + 1) > number; });
    const std::int64_t begin = offsets[row];
    const auto length = static_cast<std::uint32_t>(offsets[row + 1] - begin);
    const auto slots = static_cast<std::uint32_t>(first_slot(row + 1) - first_slot(row));
    const auto index = static_cast<std::uint32_t>(number - first_slot(row));
    const std::uint32_t least = length / slots;
    const std::uint32_t fuller = length % slots;
    return {{number, row, begin + index * least + min_of(index, fuller)},
            begin + index,
            slots,
            static_cast<int>(least + (index < fuller ? 1 : 0))};
  }
};

}  // namespace clusterbench::sweep
