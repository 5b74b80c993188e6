// Makes the layout of the product by tiles.
#include "kernels/data/search.hpp"
#include "kernels/portability/launch.hpp"
#include "kernels/sparse/launchers.hpp"

namespace clusterbench::tiles {
namespace {

using namespace kernels;

__global__ void cut_kernel(UntypedCsr matrix, Cut* cuts, std::int64_t count) {
  const std::int64_t tile = thread_in_grid();
  if (tile > count) return;
  const std::int64_t place = tile * length;
  const std::int64_t row = first_where<std::int64_t>(
      0, tile == 0 ? 0 : matrix.rows,
      [&](std::int64_t i) { return matrix.offsets[i + 1] + (i + 1) / rows_per_entry > place; });
  const std::int64_t entry = place - row / rows_per_entry;
  const bool splits_row = row < matrix.rows && entry - matrix.offsets[row] > slack;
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
        entries(static_cast<int>(end.entry - first)),
        runs((entries + run_length - 1) / run_length) {}

  Cut begin;
  Cut end;
  std::int64_t first;
  int entries;
  int runs;
};

/// Returns the number of windows.
__device__ std::uint32_t write_codes(const UntypedCsr& matrix, const Stretch& tile,
                                     const Layout& layout) {
  __shared__ WindowSet set;
  std::uint32_t* const first_columns = layout.windows + std::int64_t{blockIdx.x} * most_windows;
  set.clear();
  __syncthreads();

  constexpr int own_entries = runs_per_thread * run_length;
  std::uint32_t columns[own_entries]{};
  std::uint32_t slots[own_entries]{};
  const auto run_of = [](int i) { return thread_in_block() + i / run_length * threads; };
#pragma unroll
  for (int i = 0; i < own_entries; ++i) {
    if (run_of(i) >= tile.runs) continue;
    const int entry = min_of(run_of(i) * run_length + i % run_length, tile.entries - 1);
    columns[i] = static_cast<std::uint32_t>(matrix.columns[tile.first + entry]);
    slots[i] = set.add(columns[i], first_columns);
  }
  __syncthreads();

  const bool is_wide = set.count > most_windows;
  const auto code_of = [&](int i) {
    return is_wide ? columns[i] & 0xffffU
                   : set.numbers[slots[i]] * std::uint32_t{window_columns} +
                         columns[i] % window_columns;
  };
#pragma unroll
  for (int i = 0; i < own_entries; i += 2) {
    if (run_of(i) >= tile.runs) continue;
    const std::int64_t place = std::int64_t{blockIdx.x} * most_runs + run_of(i);
    const int pair = i % run_length / 2;
    layout.codes[place].pairs[pair] = code_of(i) | code_of(i + 1) << 16;
    if (layout.high_codes != nullptr)
      layout.high_codes[place].pairs[pair] = columns[i] >> 16 | columns[i + 1] >> 16 << 16;
  }
  return set.count;
}

/// Returns the number of pieces.
__device__ int write_breaks(const UntypedCsr& matrix, const Stretch& tile, const Layout& layout) {
  __shared__ std::uint32_t ends[most_runs + 1];  // a bit for each entry that ends a piece
  __shared__ std::uint32_t pieces_before[most_runs + 1];
  const int thread = thread_in_block();
  const auto for_each_bound = [&](auto action) {
    const int rows = tile.end.row - tile.begin.row;
    for (int i = thread; i <= rows + 1; i += threads) {
      const std::int64_t entry = i == 0     ? tile.begin.entry
                                 : i > rows ? tile.end.entry
                                            : matrix.offsets[tile.begin.row + i];
      action(i, static_cast<int>(entry - tile.first));
    }
  };
  constexpr std::uint32_t last_bit = 1U << (run_length - 1);
  for (int run = thread; run <= most_runs; run += threads) ends[run] = last_bit;
  __syncthreads();
  for_each_bound([&](int, int entry) {
    if (entry > 0) atomicOr(ends + (entry - 1) / run_length, 1U << (entry - 1) % run_length);
  });
  __syncthreads();
  if (thread == 0) {
    std::uint32_t pieces = 0;
    for (int run = 0; run <= tile.runs; pieces += static_cast<std::uint32_t>(__popc(ends[run++])))
      pieces_before[run] = pieces;
  }
  __syncthreads();

  for (int run = thread; run < tile.runs; run += threads) {
    layout.breaks[std::int64_t{blockIdx.x} * most_runs + run] =
        static_cast<Breaks>(pieces_before[run] * last_bit + ends[run] % last_bit);
  }
  for_each_bound([&](int i, int entry) {
    const auto in_run =
        static_cast<std::uint32_t>(__popc(ends[entry / run_length] % (1U << entry % run_length)));
    layout.bounds_of(blockIdx.x, tile.begin.row)[i] =
        static_cast<std::uint16_t>(pieces_before[entry / run_length] + in_run);
  });
  return static_cast<int>(pieces_before[tile.runs]);
}

__global__ void __launch_bounds__(threads)
    describe_kernel(UntypedCsr matrix, const Cut* cuts, Layout layout) {
  const Stretch tile(cuts);
  const std::uint32_t windows = write_codes(matrix, tile, layout);
  const int pieces = write_breaks(matrix, tile, layout);
  if (threadIdx.x != 0) return;
  // Further lanes for a row cost instructions, so each gets about this many pieces.
  constexpr int lane_pieces = 8;
  const int rows = tile.end.row - tile.begin.row;
  int bits = 0;
  while (bits < 5 && (rows + 1) * lane_pieces << bits < pieces) ++bits;
  const auto small = [](auto count) { return static_cast<std::uint16_t>(count); };
  layout.tiles[blockIdx.x] = {tile.first / run_length, tile.begin.row, pieces,     small(rows),
                              small(tile.runs),        small(windows), small(bits)};
}

}  // namespace
}  // namespace clusterbench::tiles

namespace clusterbench::kernels {

void cut_into_tiles(const CsrProduct& product, tiles::Cut* cuts, hipStream_t stream) {
  const std::int64_t count = tiles::count_for(product.rows, product.nnz);
  launch(tiles::cut_kernel, ceil_div(count + 1, tiles::threads), tiles::threads, stream,
         UntypedCsr(product), cuts, count);
}

void describe_tiles(const CsrProduct& product, const tiles::Cut* cuts, const tiles::Layout& layout,
                    hipStream_t stream) {
  launch(tiles::describe_kernel, layout.count, tiles::threads, stream, UntypedCsr(product), cuts,
         layout);
}

}  // namespace clusterbench::kernels
