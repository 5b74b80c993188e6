// The sweep of layout.hpp.
#include "kernels/portability/occupancy.hpp"
#include "kernels/portability/overlap.hpp"
#include "kernels/portability/streaming.hpp"
#include "kernels/sparse/launchers.hpp"
#include "kernels/sparse/scaled_rows.hpp"
#include "kernels/sparse/segments.hpp"

namespace clusterbench::kernels {
namespace {

constexpr int threads = 1024;

/// Each one more is slower on Hopper.
constexpr int per_thread = 2;

/// Adds a block's entries to the sums of their slots, a chunk at a time. While it adds one chunk,
/// the values and the x of the next are on their way, and the columns of the one after that.
template <typename T>
__device__ void sweep_entries(const sweep::Layout& layout, std::int64_t first_entry, const T* x,
                              const int* step_ends, T* sums) {
  constexpr int chunk = threads * per_thread;
  const int entries = step_ends[sweep::steps - 1];
  const std::int32_t* own_columns = layout.columns + first_entry;
  const std::uint16_t* own_slots = layout.slots + first_entry;
  const T* own_values = static_cast<const T*>(layout.values) + first_entry;
  const auto for_own = [&](int first, auto action) {
#pragma unroll
    for (int i = 0; i < per_thread; ++i) action(i, first + i * threads + thread_in_block());
  };

  std::int32_t columns[per_thread]{};
  const auto load_columns = [&](int first) {
    for_own(first, [&](int i, int entry) {
      if (entry < entries) columns[i] = load_once(own_columns + entry);
    });
  };
  load_columns(0);
  T terms[per_thread]{};
  int slots[per_thread]{};
  int step = 0;
  int step_begin = 0;
  for (int first = -chunk; first < entries; first += chunk) {
    T factors[per_thread]{};
    T values[per_thread]{};
    int next_slots[per_thread]{};
    for_own(first + chunk, [&](int i, int entry) {
      if (entry >= entries) return;
      values[i] = load_once(own_values + entry);
      next_slots[i] = load_once(own_slots + entry);
    });
    for_own(first + chunk, [&](int i, int entry) {
      if (entry < entries) factors[i] = load_past_l1(x + columns[i]);
    });
    load_columns(first + 2 * chunk);
    for (;; step_begin = step_ends[step++]) {
      const int step_end = step_ends[step];
      for_own(first, [&](int i, int entry) {
        if (step_begin <= entry && entry < step_end) sums[slots[i]] += terms[i];
      });
      if (step_end >= min_of(first + chunk, entries)) break;
      __syncthreads();
    }
    for_own(first, [&](int i, int /*entry*/) {
      terms[i] = values[i] * factors[i];
      slots[i] = next_slots[i];
    });
  }
}

template <typename T>
__global__ void LAUNCH_BOUNDS(threads, 1)
    sweep_kernel(sweep::Layout layout, Indices offsets, const T* x, ScaledRows<T> result,
                 T* carries) {
  T* const sums = dynamic_shared<T>();
  __shared__ int step_ends[sweep::steps];
  static_assert(sizeof step_ends <= sweep::other_shared_bytes);

  const int thread = thread_in_block();
  const std::int64_t block = layout.order[blockIdx.x];
  const sweep::Mark start = layout.starts[block];
  const auto slots = static_cast<int>(layout.starts[block + 1].slot - start.slot);
  const auto rows = static_cast<int>(layout.starts[block + 1].row - start.row);
  for (int slot = thread; slot < slots; slot += threads) sums[slot] = T{};
  if (thread < sweep::steps) step_ends[thread] = layout.step_ends[block * sweep::steps + thread];
  __syncthreads();
  sweep_entries(layout, start.entry, x, step_ends, sums);
  invite_next_kernel();
  // No other block hides the wait for each round of the rows' offsets.
  const int offset_bytes = offsets.is_wide ? 8 : 4;
  for (int byte = 32 * thread; byte < rows * offset_bytes; byte += 32 * threads)
    prefetch(static_cast<const char*>(offsets.data) + start.row * offset_bytes + byte);
  __syncthreads();

  const auto first_slot = [&](int row) {
    if (row == 0 || row > rows) return row == 0 ? 0 : slots;
    return static_cast<int>(sweep::first_slot_of(start.row + row, offsets[start.row + row]) -
                            start.slot);
  };
  int lane_bits = 0;
  while (lane_bits < 3 && (rows + 1) << (lane_bits + 1) <= threads) ++lane_bits;
  sum_segments<threads>(sums, rows + 1, lane_bits, first_slot, [&](int row, T sum) {
    if (row < rows) {
      result.finish_row(start.row + row, sum);
    } else {
      carries[block] = sum;
    }
  });
}

}  // namespace

void multiply_csr_sweep(const CsrProduct& product, const sweep::Layout& layout,
                        const Carries& carries, hipStream_t stream) {
  with_scalar<DeviceComplex>(product.type, [&]<typename T>(T) {
    launch_with_shared(sweep_kernel<T>, layout.blocks, threads, layout.block_slots * int{sizeof(T)},
                       stream, layout, UntypedCsr(product).offsets,
                       static_cast<const T*>(product.x), ScaledRows<T>(product),
                       static_cast<T*>(carries.sums));
  });
  add_carries(product, carries, stream);
}

}  // namespace clusterbench::kernels
