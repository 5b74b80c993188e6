// The product by tiles of layout.hpp.
#include "kernels/portability/async_copy.hpp"
#include "kernels/portability/occupancy.hpp"
#include "kernels/portability/overlap.hpp"
#include "kernels/portability/streaming.hpp"
#include "kernels/sparse/launchers.hpp"
#include "kernels/sparse/scaled_rows.hpp"
#include "kernels/sparse/segments.hpp"

namespace clusterbench::tiles {
namespace {

using namespace kernels;

/// One of a thread's runs. Each step is taken for all of them before the next, so that their loads
/// are in flight together.
template <typename T, unsigned Stride>
class Run {
  using Group = tiles::Group<Stride>;

 public:
  __device__ void load(const Layout& layout, const Tile& tile, const T* values, unsigned index) {
    const std::int64_t place = std::int64_t{blockIdx.x} * most_runs + index;
    codes_ = load_once(layout.codes + place);
    if (tile.is_wide()) high_codes_ = load_once(layout.high_codes + place);
    breaks_ = load_once(layout.breaks_of<Stride>(blockIdx.x) + index / Stride);
    values += tile.first_entry;
    if constexpr (Stride == 1) {
      const auto* packs = reinterpret_cast<const Pack<T>*>(values + index * run_length);
#pragma unroll
      for (int i = 0; i < run_length / Pack<T>::size; ++i) values_[i] = load_once(packs + i);
    } else {
#pragma unroll
      for (unsigned i = 0; i < run_length; ++i)
        value(i) = load_once(values + min_of(Group::entry_of(index, i), tile.entries - 1U));
    }
  }

  __device__ void find_wide_columns() {
#pragma unroll
    for (int i = 0; i < run_length; ++i) columns_[i] = high_codes_[i] << 16 | codes_[i];
  }

  __device__ void find_columns(const std::uint32_t* windows) {
#pragma unroll
    for (int i = 0; i < run_length; ++i)
      columns_[i] = windows[codes_[i] / window_columns] + codes_[i] % window_columns;
  }

  __device__ void gather(const T* x) {
#pragma unroll
    for (int i = 0; i < run_length; ++i) factors_[i] = x[columns_[i]];
  }

  __device__ void leave_pieces(T* pieces, bool is_own) {
    const auto count_among = [](auto ends, unsigned entries) {
      const unsigned bits = static_cast<unsigned>(ends) & ((1U << entries) - 1);
      return Stride == 1 ? bits : static_cast<unsigned>(__popc(bits));
    };
    const unsigned place = threadIdx.x % Stride;
    auto ends = is_own ? breaks_ | Group::last_ends : 0;
    pieces += static_cast<unsigned>(breaks_ >> Group::break_bits) + count_among(ends, place);
    ends >>= place;
    T sum{};
#pragma unroll
    for (unsigned i = 0; i < run_length; ++i, ends >>= Stride) {
      sum += value(i) * factors_[i];
      if ((ends & 1) != 0) {
        *pieces = sum;
        sum = T{};
      }
      pieces += count_among(ends, Stride);
    }
  }

 private:
  __device__ T& value(unsigned i) { return values_[i / Pack<T>::size].values[i % Pack<T>::size]; }

  Codes codes_;
  Codes high_codes_;
  typename Group::Ends breaks_;
  Pack<T> values_[run_length / Pack<T>::size];
  std::uint32_t columns_[run_length];
  T factors_[run_length];
};

template <typename T, unsigned Stride>
__global__ void LAUNCH_BOUNDS(threads, blocks_to_hold(resident_tiles(sizeof(T)) * threads, threads))
    tile_kernel(Layout layout, const T* values, const T* x, ScaledRows<T> result, T* carries) {
  __shared__ std::uint32_t windows[most_windows];
  T* const pieces = dynamic_shared<T>();
  invite_next_kernel();
  const unsigned thread = threadIdx.x;
  const Tile tile = layout.tiles[blockIdx.x];
  const std::uint16_t* const bounds = layout.bounds_of(blockIdx.x, tile.first_row);

  static_assert(most_windows == threads);
  const std::uint32_t window =
      thread < tile.windows && !tile.is_wide()
          ? load_once(layout.windows + std::int64_t{blockIdx.x} * most_windows + thread)
          : 0;
  // Each 32 threads take a stretch of the tile. A run past its end repeats the last, so that no
  // branch comes between the loads.
  const unsigned run_count = Group<Stride>::count_for(tile.entries) * Stride;
  Run<T, Stride> runs[runs_per_thread];
  const auto for_each_run = [&,
                             first = thread / 32 * 32 * runs_per_thread + thread % 32](auto step) {
    if (first >= run_count) return;
#pragma unroll
    for (unsigned i = 0; i < runs_per_thread; ++i) step(runs[i], first + i * 32);
  };
  for_each_run([&](auto& run, unsigned index) {
    run.load(layout, tile, values, min_of<unsigned>(index, run_count - 1U));
  });
  // What would else be waited for later: the bounds, and the tile of a block that is yet to start.
  constexpr unsigned tiles_ahead = 2048;
  if (thread * 16 < tile.rows + 17U) prefetch(bounds + thread * 16);
  if (thread == 0 && blockIdx.x + tiles_ahead < gridDim.x)
    prefetch_line(layout.tiles + blockIdx.x + tiles_ahead);

  windows[thread] = window;
  __syncthreads();
  if (tile.is_wide()) {
    for_each_run([](auto& run, unsigned) { run.find_wide_columns(); });
  } else {
    for_each_run([&](auto& run, unsigned) { run.find_columns(windows); });
  }
  for_each_run([&](auto& run, unsigned) { run.gather(x); });
  for_each_run([&](auto& run, unsigned index) { run.leave_pieces(pieces, index < run_count); });
  __syncthreads();

  const int rows = tile.rows;
  sum_segments<threads>(
      pieces, rows + 1, tile.lane_bits, [&](int row) { return bounds[row]; },
      [&](int row, T sum) {
        if (row < rows) {
          result.finish_row(tile.first_row + row, sum);
        } else {
          carries[blockIdx.x] = sum;
        }
      });
}

}  // namespace
}  // namespace clusterbench::tiles

namespace clusterbench::kernels {

void multiply_csr_tiles(const CsrProduct& product, const tiles::Layout& layout,
                        const Carries& carries, hipStream_t stream) {
  with_scalar<DeviceComplex>(product.type, [&]<typename T>(T) {
    tiles::with_stride(layout.stride, [&](auto stride) {
      launch_with_shared(tiles::tile_kernel<T, stride>, layout.count, tiles::threads,
                         layout.most_pieces * int{sizeof(T)}, stream, layout,
                         static_cast<const T*>(product.values), static_cast<const T*>(product.x),
                         ScaledRows<T>(product), static_cast<T*>(carries.sums));
    });
  });
  add_carries(product, carries, stream);
}

}  // namespace clusterbench::kernels
