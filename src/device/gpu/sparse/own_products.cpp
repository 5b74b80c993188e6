#include "device/gpu/sparse/own_products.hpp"

#include "device/buffer.hpp"
#include "kernels/sparse/launchers.hpp"
#include "kernels/sparse/sweep/blocks.hpp"

namespace clusterbench::gpu {
namespace {

template <typename Launcher, typename... Arguments>
SparseTask task_of(const KernelTarget& target, Launcher launcher, const Arguments&... arguments) {
  return [=, submit = target.submit] {
    submit([=](hipStream_t stream) { launcher(arguments..., stream); });
  };
}

template <typename... Arguments>
void queue_now(const KernelTarget& target, const Arguments&... arguments) {
  task_of(target, arguments...)();
}

/// The device memory that an analysis leaves to its task.
class KeptMemory {
 public:
  explicit KeptMemory(Device& device) : device_(device) {}

  template <typename T>
  T* allocate(std::int64_t count) {
    const std::int64_t bytes = count * std::int64_t{sizeof(T)};
    bytes_ += bytes;
    return static_cast<T*>(allocations_.emplace_back(device_.allocate(bytes)).get());
  }

  template <typename T>
  T* upload(const std::vector<T>& values) {
    T* const copy = allocate<T>(std::ssize(values));
    device_.queue().copy(copy, values.data(), std::ssize(values) * std::int64_t{sizeof(T)});
    device_.queue().synchronize();
    return copy;
  }

  [[nodiscard]] PreparedCall give_to(const SparseTask& task) const {
    return {[task, kept = allocations_] { task(); }, bytes_};
  }

 private:
  Device& device_;
  std::vector<Allocation> allocations_;
  std::int64_t bytes_ = 0;
};

/// `split_row(part)` is the row that a part after the first may begin in the middle of.
template <typename SplitRowOf>
Carries carries_of(KeptMemory& memory, ScalarType type, std::int64_t parts,
                   const SplitRowOf& split_row) {
  std::vector<SplitRow> rows;
  int most_parts = 0;
  for (std::int32_t part = 1; part < parts; ++part) {
    const std::optional<std::int32_t> row = split_row(part);
    if (!row) continue;
    if (rows.empty() || rows.back().row != *row) rows.push_back({*row, part - 1, 0});
    most_parts = std::max(most_parts, ++rows.back().parts);
  }
  return {memory.allocate<std::byte>(parts * size_of(type)),
          rows.empty() ? nullptr : memory.upload(rows), std::ssize(rows), most_parts};
}

PreparedCall prepare_tiles(const KernelTarget& target, const CsrProduct& product) {
  KeptMemory memory(target.device);
  Queue& queue = target.device.queue();
  const int length =
      tiles::length_for(product.rows, product.nnz,
                        target.compute_units * tiles::resident_tiles(size_of(product.type)));
  const std::int64_t count = tiles::count_for(product.rows, product.nnz, length);
  tiles::Layout layout{.count = count,
                       .stride = tiles::stride_for(product.rows, product.nnz),
                       .tiles = memory.allocate<tiles::Tile>(count),
                       .windows = memory.allocate<std::uint32_t>(count * tiles::most_windows),
                       .codes = memory.allocate<tiles::Codes>(count * tiles::most_runs),
                       .breaks = memory.allocate<std::uint16_t>(count * tiles::most_runs),
                       .bounds = memory.allocate<std::uint16_t>(product.rows + 2 * count)};
  const Buffer<tiles::Cut> cuts(target.device, count + 1);
  queue_now(target, kernels::cut_into_tiles, product, length, cuts.data());
  queue_now(target, kernels::describe_tiles, product, cuts.data(), layout);
  const std::vector described = download(queue, Span<tiles::Tile>{layout.tiles, count});
  layout.most_pieces = std::ranges::max(described, {}, &tiles::Tile::pieces).pieces;
  if (std::ranges::any_of(described, &tiles::Tile::is_wide)) {
    layout.high_codes = memory.allocate<tiles::Codes>(count * tiles::most_runs);
    queue_now(target, kernels::describe_tiles, product, cuts.data(), layout);
  }
  const Carries carries =
      carries_of(memory, product.type, count, [starts = download(queue, cuts.span())](int tile) {
        const tiles::Cut& cut = at(starts, tile);
        return cut.splits_row != 0 ? std::optional(cut.row) : std::nullopt;
      });
  return memory.give_to(task_of(target, kernels::multiply_csr_tiles, product, layout, carries));
}

int block_slots(const KernelTarget& target, ScalarType type) {
  // NVIDIA takes shared memory out of the L1 cache, which the loads in flight need.
  const std::int64_t bytes = std::min<std::int64_t>(target.shared_bytes, 129 << 10);
  const std::int64_t slots = (bytes - sweep::other_shared_bytes) / size_of(type);
  return static_cast<int>(std::min<std::int64_t>(slots, sweep::most_block_slots));
}

/// Whether the matrix is large enough to fill the device's blocks, and its rows share too few lines
/// of x. The copy and its keys must leave room for other ranks on the device.
bool suits_sweep(const KernelTarget& target, const CsrProduct& product) {
  constexpr int least_mean_row = 4;
  constexpr int index_and_key_bytes = 4 + 2 + 8;
  constexpr int samples = 2048;
  // Below this, an H200 spends more on starting and ending the blocks than they gain.
  const std::int64_t least_entries =
      3 * target.compute_units * block_slots(target, ScalarType::f64);
  const std::int64_t bytes = product.nnz * (size_of(product.type) + index_and_key_bytes);
  if (product.nnz < least_entries || product.nnz < least_mean_row * product.rows ||
      bytes > target.device.free_bytes() / 4)
    return false;
  const Buffer<std::uint8_t> is_new(target.device, samples);
  queue_now(target, kernels::sample_new_lines, product, is_new.data(), samples);
  return std::ranges::count(download(target.device.queue(), is_new.span()), 1) > samples / 2;
}

sweep::Blocks blocks_of(const KernelTarget& target, const CsrProduct& product) {
  const Buffer<sweep::Mark> marks(target.device, sweep::Source(product).mark_count());
  queue_now(target, kernels::mark_slots, product, marks.data());
  return sweep::cut_into_blocks(download(target.device.queue(), marks.span()),
                                block_slots(target, product.type), target.compute_units);
}

PreparedCall prepare_sweep(const KernelTarget& target, const CsrProduct& product,
                           const sweep::Blocks& blocks) {
  KeptMemory memory(target.device);
  const std::int64_t count = std::ssize(blocks.order);
  const sweep::Layout layout{
      .blocks = count,
      .block_slots = block_slots(target, product.type),
      .starts = memory.upload(blocks.starts),
      .order = memory.upload(blocks.order),
      .step_ends = memory.allocate<std::int32_t>(count * sweep::steps),
      .columns = memory.allocate<std::int32_t>(product.nnz),
      .slots = memory.allocate<std::uint16_t>(product.nnz),
      .values = memory.allocate<std::byte>(product.nnz * size_of(product.type))};
  const Carries carries = carries_of(memory, product.type, count, [&](int block) {
    return narrow<std::int32_t>(at(blocks.starts, block).row);
  });
  const Buffer<std::uint64_t> keys(target.device, product.nnz);
  const Sorter sort = target.device.sorting().prepare(
      SortKernel::tuned, {nullptr, product.nnz, KeyType::u64}, nullptr);
  queue_now(target, kernels::make_sweep_keys, product, layout, keys.data());
  queue_now(target, kernels::fill_sweep, product, layout, sort(keys.data(), nullptr));
  return memory.give_to(task_of(target, kernels::multiply_csr_sweep, product, layout, carries));
}

}  // namespace

PreparedCall prepare_own_product(const KernelTarget& target, SparseKernel kernel,
                                 const CsrProduct& product) {
  if (kernel == SparseKernel::naive)
    return {task_of(target, kernels::multiply_csr_naive, product), 0};
  if (suits_sweep(target, product)) {
    const sweep::Blocks blocks = blocks_of(target, product);
    if (std::ssize(blocks.order) <= sweep::most_blocks)
      return prepare_sweep(target, product, blocks);
  }
  return prepare_tiles(target, product);
}

}  // namespace clusterbench::gpu
