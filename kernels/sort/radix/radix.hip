// The Onesweep radix sort. plan.hpp explains the method.
#include <type_traits>

#include "kernels/portability/occupancy.hpp"
#include "kernels/sort/launchers.hpp"
#include "kernels/sort/radix/census.hpp"
#include "kernels/sort/radix/look_back.hpp"
#include "kernels/sort/radix/tile.hpp"

namespace clusterbench::kernels::radix {
namespace {

/// Asks for the keys of a tile that will start soon, so that the memory is busy while blocks rank.
template <typename Word, int Threads, int TileSize>
__device__ void prefetch_ahead(const Word* tile, std::int64_t keys_left) {
  constexpr int ahead = 48 * TileSize;
  constexpr int line = 128 / sizeof(Word);
  if (ahead + TileSize > keys_left) return;
#pragma unroll
  for (int first = 0; first < TileSize; first += Threads * line) {
    const int i = first + thread_in_block() * line;
    if (i < TileSize) prefetch_line(tile + ahead + i);
  }
}

/// Between the first pass and the last, the buffers hold the keys' codes.
template <typename Word, int Threads, int Rows, int Blocks>
__global__ void LAUNCH_BOUNDS(Threads, Blocks)
    pass_kernel(const Keys keys, Word* spare, const Census* census, std::uint64_t* posts,
                int place) {
  using Tile = Tile<Word, Threads, Rows>;
  const auto passes = static_cast<std::uint32_t>(census->passes);
  if ((passes >> place & 1) == 0) return;
  const auto passes_done = __popc(passes & ((1U << place) - 1));
  const Word* const input = passes_done % 2 == 0 ? keys.words<Word>() : spare;
  Word* const output = passes_done % 2 == 0 ? spare : keys.words<Word>();
  const KeyCode<Word> encode = passes_done == 0 ? keys.code<Word>() : KeyCode<Word>{};
  const KeyCode<Word> decode = passes >> place == 1 ? keys.code<Word>().inverse() : KeyCode<Word>{};

  const auto index = static_cast<int>(blockIdx.x);
  const std::int64_t first = std::int64_t{index} * Tile::size;
  auto& shared = *dynamic_shared<typename Tile::Shared>();
  Tile tile(shared, static_cast<int>(min_of<std::int64_t>(keys.size - first, Tile::size)), place);
  tile.load(input + first, encode);
  prefetch_ahead<Word, Threads, Tile::size>(input + first, keys.size - first);
  tile.count();
  __syncthreads();

  // The counts are posted before the ranking and looked for after it, so they are seldom late.
  const int digit = thread_in_block();
  const LookBack look_back(posts + digit % digits, place);
  std::uint32_t count = 0;
  if (digit < digits) {
    count = tile.count_of(digit);
    look_back.post_count(index, count);
  }
  const std::uint32_t start = sum_of_lower_digits(count, shared.group_sums);
  if (digit < digits) tile.start_digit_at(digit, start);
  __syncthreads();

  tile.rank();
  if (digit < digits) {
    const std::uint64_t lower_digits = census->counts[place][digit];
    const std::uint64_t before = look_back.total_before(index, [&](int other) {
      const Word* const theirs = input + std::int64_t{other} * Tile::size;
      std::uint32_t found = 0;
#pragma unroll 4
      for (int i = 0; i < Tile::size; ++i) {
        found += digit_of(encode(theirs[i]), place) == threadIdx.x ? 1U : 0U;
      }
      return found;
    });
    look_back.post_total(index, before + count);
    shared.destinations[digit] = output + (lower_digits + before - start);
  }
  __syncthreads();
  tile.store(decode);
}

/// For keys that fit one tile, whose time would else be that of the launches. They stay in shared
/// memory between the passes.
template <typename Word, int Threads, int Rows>
__global__ void LAUNCH_BOUNDS(Threads, 1) lone_kernel(const Keys keys) {
  using Tile = Tile<Word, Threads, Rows>;
  auto& shared = *dynamic_shared<typename Tile::Shared>();
  const auto size = static_cast<int>(keys.size);
  const int digit = thread_in_block();
  Tile tile(shared, size, 0);
  tile.load(keys.words<Word>(), keys.code<Word>());
#pragma unroll 1
  for (std::size_t place = 0; place < sizeof(Word); ++place) {
    if (place > 0) tile.advance();
    tile.count();
    __syncthreads();
    const std::uint32_t start =
        sum_of_lower_digits(digit < digits ? tile.count_of(digit) : 0, shared.group_sums);
    if (digit < digits) tile.start_digit_at(digit, start);
    __syncthreads();
    tile.rank();
    __syncthreads();
  }
  const KeyCode<Word> decode = keys.code<Word>().inverse();
  for (int i = digit; i < size; i += Threads) keys.words<Word>()[i] = decode(shared.keys[i]);
}

template <std::size_t Index>
void sort_in(const Keys& keys, void* spare, void* scratch, hipStream_t stream) {
  constexpr Shape shape = shapes[Index];
  using Word = std::conditional_t<shape.key_bytes == 4, std::uint32_t, std::uint64_t>;
  static_assert(sizeof(typename Tile<Word, shape.threads, shape.keys_per_thread>::Shared) ==
                shape.shared_bytes());
  if constexpr (shape.from_size == 0) {
    if (keys.size <= shape.tile_size()) {
      return launch_with_shared(lone_kernel<Word, shape.threads, shape.keys_per_thread>, 1,
                                shape.threads, shape.shared_bytes(), stream, keys);
    }
  }

  const auto bytes = static_cast<std::size_t>(scratch_bytes(keys.size, shape));
  if (hipMemsetAsync(scratch, 0, bytes, stream) != hipSuccess) return;
  auto* const census = static_cast<Census*>(scratch);
  // The counters take no more shared memory than two tiles, for which there is room.
  take_census<Word, (shape.shared_bytes() < 32 << 10 ? 32 : 64) << 10>(keys, census, stream);
  for (int place = 0; place < shape.key_bytes; ++place) {
    launch_with_shared(
        pass_kernel<Word, shape.threads, shape.keys_per_thread, shape.blocks_per_unit>,
        ceil_div(keys.size, shape.tile_size()), shape.threads, shape.shared_bytes(), stream, keys,
        static_cast<Word*>(spare), census, reinterpret_cast<std::uint64_t*>(census + 1), place);
  }
}

}  // namespace
}  // namespace clusterbench::kernels::radix

namespace clusterbench::kernels {

void sort_radix(const Keys& keys, void* spare, void* scratch, const radix::Shape& shape,
                hipStream_t stream) {
  if (keys.size == 0) return;
  const auto index =
      static_cast<int>(std::ranges::find(radix::shapes, shape) - radix::shapes.begin());
  with_index<radix::shapes.size()>(
      index, [&](auto known) { radix::sort_in<known>(keys, spare, scratch, stream); });
}

}  // namespace clusterbench::kernels
