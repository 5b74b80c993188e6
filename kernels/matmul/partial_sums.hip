// Adds up the partial sums of the tiles whose K was split.
#include "kernels/matmul/launchers.hpp"
#include "kernels/matmul/store.hpp"
#include "kernels/portability/overlap.hpp"
#include "kernels/portability/warp.hpp"

namespace clusterbench::kernels {
namespace {

constexpr int threads = 256;
/// Each thread has this many loads in flight.
constexpr int batch = 8;
constexpr int most_ways = 16;

/// `ways` neighbouring lanes share a run of C, and each takes every `ways`-th slot. The kernel is
/// so short that plain divisions would be a good part of it.
template <typename S>
__global__ void __launch_bounds__(threads)
    partial_sums_kernel(Block c, bool accumulate, Schedule schedule, Divisor by_ways,
                        Divisor blocks_per_tile, Divisor tile_cols) {
  constexpr int size = 16 / sizeof(S);
  const int ways = by_ways.value();
  const auto tile = static_cast<int>(blockIdx.x) / blocks_per_tile;
  const int index = static_cast<int>(blockIdx.x) % blocks_per_tile * threads + thread_in_block();
  const int element = index / by_ways * size;
  const int row = element / tile_cols;
  const int col = element % tile_cols;
  const Block part = schedule.sums_of<S>(c, schedule.whole(schedule.whole_tiles + tile));
  const int end = row < part.rows && col < part.cols ? schedule.last_slot(tile) + 1 : 0;
  const auto* const runs =
      static_cast<const Run<S, size>*>(schedule.partial_sums) + index / by_ways;
  const int runs_in_tile = schedule.tile.rows * schedule.tile.cols / size;
  int first = schedule.first_slot(tile) + index % by_ways;

  await_previous_kernel();
  Run<S, size> sums[1][1]{};
  Run<S, size>& sum = sums[0][0];
  for (; first < end; first += batch * ways) {
    Run<S, size> terms[batch]{};
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const int slot = first + i * ways;
      if (slot < end) terms[i] = runs[slot * runs_in_tile];
    }
#pragma unroll
    for (const Run<S, size>& term : terms) {
#pragma unroll
      for (int i = 0; i < size; ++i) sum.values[i] += term.values[i];
    }
  }
  for (int mask = ways / 2; mask > 0; mask /= 2) {
#pragma unroll
    for (S& value : sum.values) value += shuffle_xor(value, mask);
  }
  if (index % by_ways == 0)
    store_runs(
        part, accumulate, [=](int) { return row; }, col, size, sums);
}

}  // namespace

void add_partial_sums(const Product& product, const Schedule& schedule, hipStream_t stream) {
  if (schedule.stream_k_jobs == 0) return;
  int ways = 1;
  while (ways < most_ways && ways * batch * schedule.shared_tiles() < schedule.stream_k_jobs)
    ways *= 2;
  with_type(product.type, [&]<typename T>(T) {
    using S = Wrapping<Sum<T>>;
    const std::int64_t rows = min_of<std::int64_t>(schedule.tile.rows, product.c.rows);
    const std::int64_t runs = rows * schedule.tile.cols * std::int64_t{sizeof(S)} / 16;
    const std::int64_t blocks_per_tile = ceil_div(runs * ways, threads);
    launch_early<partial_sums_kernel<S>>({blocks_per_tile * schedule.shared_tiles(), threads},
                                         stream, product.c, product.accumulate, schedule,
                                         Divisor(ways), Divisor(static_cast<int>(blocks_per_tile)),
                                         Divisor(schedule.tile.cols));
  });
}

}  // namespace clusterbench::kernels
