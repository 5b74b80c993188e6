// What the product by tiles knows of a matrix's pattern. The values stay where they are.
//
// Think of one list that holds each row's entries and then a mark for its end: the merge path of
// Merrill and Garland. A tile is about a fixed length of that list, so all have the same work,
// however the entries are spread over the rows. A thread takes runs of four entries, and sums them
// in its registers. Where a run ends, or a row, it leaves the sum in shared memory as a piece. The
// block then adds up the pieces of each row.
//
// A tile's columns mostly lie in a few windows of x. A byte for the window and one for the place in
// it then stand for a column.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/data/arithmetic.hpp"

namespace clusterbench::tiles {

inline constexpr int threads = 256;
inline constexpr int runs_per_thread = 2;
inline constexpr int run_length = 4;
inline constexpr int most_runs = threads * runs_per_thread;
inline constexpr int most_entries = most_runs * run_length;

inline constexpr int window_columns = 256;
inline constexpr int most_windows = 256;

/// This many ends of rows count as much as one entry.
inline constexpr int rows_per_entry = 8;

/// Of the list. The rest of a tile is room for starting at a whole run, and for its slack.
inline constexpr int least_length = most_entries / 2;
inline constexpr int most_length = most_entries - run_length - 128;
/// No GPU works on more tiles at once.
inline constexpr int most_at_once = 4096;

/// A tile leaves a row to the next if it would have no more than this many of its entries.
HOST_DEVICE constexpr int slack_for(int length) { return most_entries - run_length - length; }

/// On a compute unit. More would spill registers, or leave less of the L1 cache to x.
constexpr int resident_tiles(std::int64_t value_bytes) {
  return value_bytes == 4 ? 6 : value_bytes == 8 ? 5 : 3;
}

constexpr std::int64_t count_for(std::int64_t rows, std::int64_t nnz, int length) {
  return (nnz + rows / rows_per_entry) / length + 1;
}

/// A last wave of few tiles would leave the GPU idle, so the tiles are shortened to fill it.
constexpr int length_for(std::int64_t rows, std::int64_t nnz, std::int64_t at_once) {
  const std::int64_t count =
      round_up(count_for(rows, nnz, most_length), min_of<std::int64_t>(at_once, most_at_once));
  return max_of(static_cast<int>((nnz + rows / rows_per_entry) / count) + 1, least_length);
}

/// Where a tile begins.
struct Cut {
  std::int64_t entry;
  std::int32_t row;
  std::int32_t splits_row;
};

struct Tile {
  std::int64_t first_entry;  ///< a multiple of `run_length`
  std::int32_t first_row;
  std::int32_t pieces;
  std::uint16_t rows;  ///< that end in it
  std::uint16_t entries;
  std::uint16_t windows;
  std::uint16_t lane_bits;  ///< for `sum_segments`

  /// Its columns then take 32 bits each.
  [[nodiscard]] HOST_DEVICE bool is_wide() const { return windows > most_windows; }
};

/// 16 bits for each entry of a run.
struct alignas(8) Codes {
  std::uint32_t pairs[run_length / 2];

  HOST_DEVICE std::uint32_t operator[](int i) const { return pairs[i / 2] >> i % 2 * 16 & 0xffffU; }
};

/// A run's entries lie this far apart in a matrix of long rows. Neighbouring threads then need the
/// same lines of x. In short rows that would make too many pieces, so there they are neighbours.
inline constexpr int long_stride = 16;

constexpr int stride_for(std::int64_t rows, std::int64_t nnz) {
  return nnz >= 36 * rows ? long_stride : 1;
}

/// Calls `action` with the stride as a constant.
template <typename Action>
void with_stride(int stride, Action action) {
  if (stride == 1) return action(std::integral_constant<unsigned, 1>{});
  action(std::integral_constant<unsigned, long_stride>{});
}

/// `Stride` neighbouring runs, which take their entries in turn. Their pieces are numbered in the
/// order of the entries that end them, so those of a row stay together.
template <unsigned Stride>
struct Group {
  static constexpr unsigned length = Stride * run_length;
  /// A bit for each entry that ends a piece.
  using Ends = std::conditional_t<Stride == 1, std::uint32_t, unsigned long long>;
  /// The number of the first piece, and below it the ends of all but each run's last entry.
  using Breaks = std::conditional_t<Stride == 1, std::uint16_t, Ends>;
  static constexpr unsigned break_bits = length - Stride;
  static constexpr Ends last_ends = ((Ends{1} << Stride) - 1) << break_bits;

  HOST_DEVICE static constexpr unsigned count_for(unsigned entries) {
    return (entries + length - 1) / length;
  }

  HOST_DEVICE static constexpr unsigned entry_of(unsigned run, unsigned i) {
    return run / Stride * length + run % Stride + i * Stride;
  }
};

struct Layout {
  std::int64_t count = 0;
  int stride = 1;
  int most_pieces = 0;  ///< in one tile
  Tile* tiles = nullptr;
  /// The first column of each, with room for `most_windows` a tile.
  std::uint32_t* windows = nullptr;
  // These have room for `most_runs` a tile.
  Codes* codes = nullptr;           ///< in a wide tile, the lower halves of the columns
  Codes* high_codes = nullptr;      ///< and their upper halves, if any tile is wide
  std::uint16_t* breaks = nullptr;  ///< see `breaks_of`
  /// The first piece of each of a tile's rows, then that of its carry, and then the end.
  std::uint16_t* bounds = nullptr;

  template <unsigned Stride>
  [[nodiscard]] HOST_DEVICE auto* breaks_of(std::int64_t tile) const {
    return reinterpret_cast<typename Group<Stride>::Breaks*>(breaks + tile * most_runs);
  }

  [[nodiscard]] HOST_DEVICE std::uint16_t* bounds_of(std::int64_t tile,
                                                     std::int64_t first_row) const {
    return bounds + first_row + 2 * tile;
  }
};

/// At most, with what the analysis needs only for a while.
constexpr std::int64_t layout_bytes(std::int64_t rows, std::int64_t nnz) {
  const std::int64_t count =
      min_of(count_for(rows, nnz, least_length), count_for(rows, nnz, most_length) + most_at_once);
  return 2 * rows + count * (4 * most_windows + 18 * most_runs + 96);
}

}  // namespace clusterbench::tiles
