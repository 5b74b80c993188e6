// Makes the sweep's copy of a matrix: a key for each entry, which the caller sorts, and then the
// entries in the order of their keys.
#include "kernels/data/random.hpp"
#include "kernels/portability/launch.hpp"
#include "kernels/sparse/launchers.hpp"

namespace clusterbench::kernels {
namespace {

using sweep::Layout;
using sweep::Mark;
using sweep::Slot;
using sweep::Source;

constexpr int threads = 256;

/// An entry's place in the copy, and then where it came from. The highest field comes first.
struct EntryKey {
  static constexpr std::uint64_t column_ranges = 1 << 21;
  static constexpr std::uint64_t per_slot = sweep::most_slot_entries;
  static constexpr std::uint64_t per_range = per_slot * sweep::most_block_slots;
  static constexpr std::uint64_t per_step = per_range * column_ranges;
  static constexpr std::uint64_t per_block = per_step * sweep::steps;
  static_assert(~std::uint64_t{0} / per_block >= sweep::most_blocks - 1);

  __device__ static EntryKey of(std::int64_t block, std::int64_t step, std::int64_t range,
                                std::int64_t slot, std::int64_t place) {
    const auto times = [](std::int64_t field, std::uint64_t unit) {
      return static_cast<std::uint64_t>(field) * unit;
    };
    return {times(block, per_block) + times(step, per_step) + times(range, per_range) +
            times(slot, per_slot) + times(place, 1)};
  }

  [[nodiscard]] __device__ int block() const { return static_cast<int>(bits / per_block); }
  [[nodiscard]] __device__ int step() const {
    return static_cast<int>(bits % per_block / per_step);
  }
  [[nodiscard]] __device__ int slot() const {
    return static_cast<int>(bits % per_range / per_slot);
  }
  [[nodiscard]] __device__ int place() const { return static_cast<int>(bits % per_slot); }

  std::uint64_t bits;
};

__global__ void sample_kernel(Source source, int line_columns, std::uint8_t* is_new, int samples) {
  // About as many entries as a product by rows has in hand at once.
  constexpr int window = 1024;
  const std::int64_t sample = thread_in_grid();
  if (sample >= samples) return;
  const auto entry = static_cast<std::int64_t>(random_bits(0, static_cast<std::uint64_t>(sample)) %
                                               static_cast<std::uint64_t>(source.nnz));
  const std::int64_t line = source.columns[entry] / line_columns * line_columns;
  int earlier = 0;
  for (std::int64_t k = max_of<std::int64_t>(entry - window, 0); k < entry; ++k) {
    const std::int64_t column = source.columns[k];
    if (line <= column && column < line + line_columns) ++earlier;
  }
  is_new[sample] = earlier == 0 ? 1 : 0;
}

__global__ void mark_kernel(Source source, Mark* marks) {
  const std::int64_t i = thread_in_grid();
  if (i >= source.mark_count()) return;
  marks[i] = i + 1 == source.mark_count()
                 ? source.end()
                 : source.slot(i * sweep::mark_spacing, 0, source.rows).mark;
}

/// An entry's step is that of its column, unless the slot's other entries push it aside.
__global__ void key_kernel(Source source, Layout layout, EntryKey* keys) {
  for (std::int64_t i = thread_in_grid(); i < source.end().slot; i += threads_in_grid()) {
    const std::int64_t block = first_where<std::int64_t>(
        0, layout.blocks, [&](std::int64_t b) { return layout.starts[b + 1].slot > i; });
    const Mark start = layout.starts[block];
    const Slot slot = source.slot(i, start.row, layout.starts[block + 1].row);
    std::int64_t step = -1;
    for (int place = 0; place < slot.count; ++place) {
      constexpr std::int64_t ranges = EntryKey::column_ranges;
      const std::int64_t range =
          source.columns[slot.first + place * slot.stride] * ranges / source.cols;
      step = min_of<std::int64_t>(max_of(range * sweep::steps / ranges, step + 1),
                                  sweep::steps - slot.count + place);
      keys[slot.mark.entry + place] = EntryKey::of(block, step, range, i - start.slot, place);
    }
  }
}

__global__ void entry_kernel(Source source, Layout layout, const EntryKey* keys) {
  for (std::int64_t i = thread_in_grid(); i < source.nnz; i += threads_in_grid()) {
    const EntryKey key = keys[i];
    const Mark start = layout.starts[key.block()];
    const Slot slot =
        source.slot(start.slot + key.slot(), start.row, layout.starts[key.block() + 1].row);
    const std::int64_t entry = slot.first + key.place() * slot.stride;
    layout.columns[i] = static_cast<std::int32_t>(source.columns[entry]);
    layout.slots[i] = static_cast<std::uint16_t>(key.slot());
    Scalars{source.values.type, layout.values}.set(i, source.values[entry]);
  }
}

/// A thread for each step of each block.
__global__ void step_kernel(Layout layout, const EntryKey* keys) {
  const std::int64_t block = blockIdx.x;
  const int step = thread_in_block();
  const Mark start = layout.starts[block];
  const std::int64_t end = first_where(start.entry, layout.starts[block + 1].entry,
                                       [&](std::int64_t i) { return keys[i].step() > step; });
  layout.step_ends[block * sweep::steps + step] = static_cast<std::int32_t>(end - start.entry);
}

}  // namespace

void sample_new_lines(const CsrProduct& product, std::uint8_t* is_new, int samples,
                      hipStream_t stream) {
  constexpr int line_bytes = 128;
  launch(sample_kernel, ceil_div(samples, threads), threads, stream, Source(product),
         static_cast<int>(line_bytes / size_of(product.type)), is_new, samples);
}

void mark_slots(const CsrProduct& product, Mark* marks, hipStream_t stream) {
  const Source source(product);
  launch(mark_kernel, ceil_div(source.mark_count(), threads), threads, stream, source, marks);
}

void make_sweep_keys(const CsrProduct& product, const Layout& layout, void* keys,
                     hipStream_t stream) {
  const Source source(product);
  launch(key_kernel, blocks_for(source.end().slot, threads), threads, stream, source, layout,
         static_cast<EntryKey*>(keys));
}

void fill_sweep(const CsrProduct& product, const Layout& layout, const void* sorted_keys,
                hipStream_t stream) {
  const auto* keys = static_cast<const EntryKey*>(sorted_keys);
  launch(entry_kernel, blocks_for(product.nnz, threads), threads, stream, Source(product), layout,
         keys);
  launch(step_kernel, layout.blocks, sweep::steps, stream, layout, keys);
}

}  // namespace clusterbench::kernels
