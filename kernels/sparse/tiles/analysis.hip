// Makes the layout of the product by tiles.
#include "kernels/data/search.hpp"
#include "kernels/portability/launch.hpp"
#include "kernels/sparse/launchers.hpp"

namespace clusterbench::tiles {
namespace {

using namespace kernels;

__global__ void cut_kernel(UntypedCsr matrix, int length, Cut* cuts, std::int64_t count) {
  const std::int64_t tile = thread_in_grid();
  if (tile > count) return;
  const std::int64_t place = tile * length;
  const std::int64_t row = first_where<std::int64_t>(
      0, tile == 0 ? 0 : matrix.rows,
      [&](std::int64_t i) { return matrix.offsets[i + 1] + (i + 1) / rows_per_entry > place; });
  const std::int64_t entry = place - row / rows_per_entry;
  const bool splits_row = row < matrix.rows && entry - matrix.offsets[row] > slack_for(length);
  cuts[tile] = {splits_row ? entry : matrix.offsets[row], static_cast<std::int32_t>(row),
                splits_row ? 1 : 0};
}

/// Numbers the windows that a tile's columns lie in, by way of a hash table.
struct WindowSet {
  static constexpr std::uint32_t slots = 2 * most_entries;
  static constexpr std::uint32_t unused = ~0U;

  std::uint32_t windows[slots];
  std::uint16_t numbers[slots];
  std::uint32_t count;

  __device__ void clear() {
    for (std::uint32_t i = threadIdx.x; i < slots; i += threads) windows[i] = unused;
    if (threadIdx.x == 0) count = 0;
  }

  /// Returns the slot whose number is the window's after the next barrier.
  __device__ std::uint32_t add(std::uint32_t column, std::uint32_t* first_columns) {
    const std::uint32_t window = column / window_columns;
    for (std::uint32_t slot = (window * 0x9e3779b1U >> 16) % slots;; slot = (slot + 1) % slots) {
      const std::uint32_t held = atomicCAS(windows + slot, unused, window);
      if (held == unused) {
        const std::uint32_t number = atomicAdd(&count, 1U);
        numbers[slot] = static_cast<std::uint16_t>(number);
        if (number < most_windows) first_columns[number] = window * window_columns;
      }
      if (held == unused || held == window) return slot;
    }
  }
};

/// A tile's entries, from the start of its first run.
struct Stretch {
  __device__ explicit Stretch(const Cut* cuts)
      : begin(cuts[blockIdx.x]),
        end(cuts[blockIdx.x + 1]),
        first(begin.entry == end.entry ? begin.entry : begin.entry / run_length * run_length),
        entries(static_cast<unsigned>(end.entry - first)) {}

  Cut begin;
  Cut end;
  std::int64_t first;
  unsigned entries;
};

/// Returns the number of windows.
template <unsigned Stride>
__device__ std::uint32_t write_codes(const UntypedCsr& matrix, const Stretch& tile,
                                     const Layout& layout) {
  __shared__ WindowSet set;
  std::uint32_t* const first_columns = layout.windows + std::int64_t{blockIdx.x} * most_windows;
  set.clear();
  __syncthreads();

  constexpr int own_entries = runs_per_thread * run_length;
  std::uint32_t columns[own_entries]{};
  std::uint32_t slots[own_entries]{};
  const unsigned runs = Group<Stride>::count_for(tile.entries) * Stride;
  const auto run_of = [](unsigned i) { return threadIdx.x + i / run_length * threads; };
#pragma unroll
  for (unsigned i = 0; i < own_entries; ++i) {
    if (run_of(i) >= runs) continue;
    const unsigned entry =
        min_of(Group<Stride>::entry_of(run_of(i), i % run_length), tile.entries - 1);
    columns[i] = static_cast<std::uint32_t>(matrix.columns[tile.first + entry]);
    slots[i] = set.add(columns[i], first_columns);
  }
  __syncthreads();

  const bool is_wide = set.count > most_windows;
  const auto code_of = [&](unsigned i) {
    return is_wide ? columns[i] & 0xffffU
                   : set.numbers[slots[i]] * std::uint32_t{window_columns} +
                         columns[i] % window_columns;
  };
#pragma unroll
  for (unsigned i = 0; i < own_entries; i += 2) {
    if (run_of(i) >= runs) continue;
    const std::int64_t place = std::int64_t{blockIdx.x} * most_runs + run_of(i);
    const unsigned pair = i % run_length / 2;
    layout.codes[place].pairs[pair] = code_of(i) | code_of(i + 1) << 16;
    if (layout.high_codes != nullptr)
      layout.high_codes[place].pairs[pair] = columns[i] >> 16 | columns[i + 1] >> 16 << 16;
  }
  return set.count;
}

/// Returns the number of pieces.
template <unsigned Stride>
__device__ int write_breaks(const UntypedCsr& matrix, const Stretch& tile, const Layout& layout) {
  using Group = Group<Stride>;
  constexpr unsigned most_groups = most_runs / Stride;
  __shared__ typename Group::Ends ends[most_groups + 1];
  __shared__ std::uint32_t pieces_before[most_groups + 1];
  const unsigned groups = Group::count_for(tile.entries);
  const auto for_each_bound = [&](auto action) {
    const int rows = tile.end.row - tile.begin.row;
    for (int i = thread_in_block(); i <= rows + 1; i += threads) {
      const std::int64_t entry = i == 0     ? tile.begin.entry
                                 : i > rows ? tile.end.entry
                                            : matrix.offsets[tile.begin.row + i];
      action(i, static_cast<unsigned>(entry - tile.first));
    }
  };
  const auto count_of = [](auto bits) { return static_cast<std::uint32_t>(__popcll(bits)); };
  for (unsigned group = threadIdx.x; group <= most_groups; group += threads)
    ends[group] = Group::last_ends;
  __syncthreads();
  // Each run's last entry before a bound ends a piece.
  for_each_bound([&](int, unsigned entry) {
    if (const unsigned before = entry % Group::length; before > 0)
      atomicOr(ends + entry / Group::length, Group::last_ends >> (Group::length - before));
  });
  __syncthreads();
  if (threadIdx.x == 0) {
    std::uint32_t pieces = 0;
    for (unsigned group = 0; group <= groups; pieces += count_of(ends[group++]))
      pieces_before[group] = pieces;
  }
  __syncthreads();

  for (unsigned group = threadIdx.x; group < groups; group += threads) {
    layout.breaks_of<Stride>(blockIdx.x)[group] = static_cast<typename Group::Breaks>(
        std::uint64_t{pieces_before[group]} << Group::break_bits |
        (ends[group] ^ Group::last_ends));
  }
  for_each_bound([&](int i, unsigned entry) {
    const unsigned group = entry / Group::length;
    layout.bounds_of(blockIdx.x, tile.begin.row)[i] = static_cast<std::uint16_t>(
        pieces_before[group] + count_of(ends[group] % (1ULL << entry % Group::length)));
  });
  return static_cast<int>(pieces_before[groups]);
}

template <unsigned Stride>
__global__ void __launch_bounds__(threads)
    describe_kernel(UntypedCsr matrix, const Cut* cuts, Layout layout) {
  const Stretch tile(cuts);
  const std::uint32_t windows = write_codes<Stride>(matrix, tile, layout);
  const int pieces = write_breaks<Stride>(matrix, tile, layout);
  if (threadIdx.x != 0) return;
  // Further lanes for a row cost instructions, so each gets about this many pieces, or more if
  // the block would else need another round.
  constexpr int lane_pieces = 8;
  const int rows = tile.end.row - tile.begin.row;
  int bits = 0;
  while (bits < 5 && (rows + 1) * lane_pieces << bits < pieces && (rows + 1) * 2 << bits <= threads)
    ++bits;
  const auto small = [](auto count) { return static_cast<std::uint16_t>(count); };
  layout.tiles[blockIdx.x] = {tile.first,          tile.begin.row, pieces,     small(rows),
                              small(tile.entries), small(windows), small(bits)};
}

}  // namespace
}  // namespace clusterbench::tiles

namespace clusterbench::kernels {

void cut_into_tiles(const CsrProduct& product, int length, tiles::Cut* cuts, hipStream_t stream) {
  const std::int64_t count = tiles::count_for(product.rows, product.nnz, length);
  launch(tiles::cut_kernel, ceil_div(count + 1, tiles::threads), tiles::threads, stream,
         UntypedCsr(product), length, cuts, count);
}

void describe_tiles(const CsrProduct& product, const tiles::Cut* cuts, const tiles::Layout& layout,
                    hipStream_t stream) {
  tiles::with_stride(layout.stride, [&](auto stride) {
    launch(tiles::describe_kernel<stride>, layout.count, tiles::threads, stream,
           UntypedCsr(product), cuts, layout);
  });
}

}  // namespace clusterbench::kernels
