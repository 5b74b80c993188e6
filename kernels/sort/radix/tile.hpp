// The steps by which a block of threads orders its tile by one place.
#pragma once

#include "kernels/portability/streaming.hpp"
#include "kernels/portability/votes.hpp"
#include "kernels/sort/keys.hpp"
#include "kernels/sort/radix/digits.hpp"

namespace clusterbench::kernels::radix {

/// Each group of threads holds a stretch of the tile, as rows of 32 neighbouring keys. A barrier
/// must separate the steps from `count` on.
template <typename Word, int Threads, int Rows>
class Tile {
 public:
  static constexpr int size = Threads * Rows;
  static constexpr int groups = Threads / group_size;

  struct Shared {
    Word* destinations[digits];  ///< a key goes to its digit's, plus its index in `keys`
    std::uint32_t counters[groups][digits];
    std::uint32_t group_sums[digits / group_size];
    /// Read back for the ranking. The compiler would else keep each key's digit from the counting,
    /// in registers that it does not have.
    alignas(8) int place;
    alignas(8) Word keys[size];
  };

  /// Only the last tile has fewer than `size` keys.
  __device__ Tile(Shared& shared, int key_count, int place)
      : shared_(shared), key_count_(key_count), place_(place) {}

  /// Missing keys get the highest code, so they stay at the end.
  __device__ void load(const Word* keys, const KeyCode<Word>& code) {
    const int first = group() * group_size * Rows + member();
    keys += first;
    if (key_count_ == size) {
#pragma unroll
      for (int row = 0; row < Rows; ++row) held_[row] = load_once(keys + row * group_size);
    } else {
      const Word missing = code.inverse()(~Word{0});
#pragma unroll
      for (int row = 0; row < Rows; ++row) {
        held_[row] = row * group_size < key_count_ - first ? keys[row * group_size] : missing;
      }
    }
    if (code.changes_nothing()) return;
#pragma unroll
    for (int row = 0; row < Rows; ++row) held_[row] = code(held_[row]);
  }

  /// Takes the keys back as `rank` has left them, to order them by the next place.
  __device__ void advance() {
    const Word* const keys = shared_.keys + group() * group_size * Rows + member();
#pragma unroll
    for (int row = 0; row < Rows; ++row) held_[row] = keys[row * group_size];
    ++place_;
  }

  __device__ void count() {
    std::uint32_t* const counters = shared_.counters[group()];
#pragma unroll
    for (int i = 0; i < digits; i += group_size) counters[i + member()] = 0;
    if (thread_in_block() == 0) shared_.place = place_;
    sync_warp();
#pragma unroll
    for (int row = 0; row < Rows; ++row) atomicAdd(counters + digit_of(held_[row], place_), 1U);
  }

  [[nodiscard]] __device__ std::uint32_t count_of(int digit) const {
    std::uint32_t sum = 0;
#pragma unroll
    for (const auto& counters : shared_.counters) sum += counters[digit];
    return sum;
  }

  /// Turns each group's count into the index of its first key of the digit.
  __device__ void start_digit_at(int digit, std::uint32_t index) {
#pragma unroll
    for (auto& counters : shared_.counters) {
      const std::uint32_t count = counters[digit];
      counters[digit] = index;
      index += count;
    }
  }

  /// Moves the keys into shared memory, in the order of this place and then of the lower ones.
  __device__ void rank() {
    std::uint32_t* const next = shared_.counters[group()];
    const int place = shared_.place;
    if (suits_atomics()) {
#pragma unroll
      for (int row = 0; row < Rows; ++row) {
        shared_.keys[atomicAdd(next + digit_of(held_[row], place), 1U)] = held_[row];
      }
      return;
    }
    const std::uint32_t earlier = (1U << member()) - 1;
    const std::uint32_t later = ~1U << member();
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      const std::uint32_t digit = digit_of(held_[row], place);
      const std::uint32_t peers = threads_with_same(digit);
      const std::uint32_t index = next[digit] + static_cast<std::uint32_t>(__popc(peers & earlier));
      sync_warp();
      if ((peers & later) == 0) next[digit] = index + 1;
      sync_warp();
      shared_.keys[index] = held_[row];
    }
  }

  __device__ void store(const KeyCode<Word>& code) const {
    const int thread = thread_in_block();
    const auto store_row = [&](int row, const auto& change) {
      const Word key = shared_.keys[row * Threads + thread];
      (in_device_memory(shared_.destinations[digit_of(key, place_)]) + thread)[row * Threads] =
          change(key);
    };
    if (key_count_ == size && code.changes_nothing()) {
#pragma unroll
      for (int row = 0; row < Rows; ++row) store_row(row, [](Word key) { return key; });
    } else {
      const int rows = (key_count_ - thread + Threads - 1) / Threads;
#pragma unroll 8
      for (int row = 0; row < rows; ++row) store_row(row, code);
    }
  }

 private:
  __device__ static int group() { return static_cast<int>(threadIdx.x / group_size); }
  __device__ static int member() { return static_cast<int>(threadIdx.x % group_size); }

  /// Atomic additions rank keys faster than votes, but in any order, and slowly if many keys share
  /// a digit. The order does not matter among keys that agree in all lower places. The keys are
  /// sorted by those places, so it is enough that the first and the last agree.
  [[nodiscard]] __device__ bool suits_atomics() const {
    const Word lower_places = (Word{1} << 8 * place_) - 1;
    const Word last = shuffle_xor(held_[Rows - 1], group_size - 1);
    const std::uint32_t digit = digit_of(held_[0], place_);
    const int disagreeing = count_votes(((held_[0] ^ last) & lower_places) != 0);
    const int crowded = count_votes(digit == shuffle_xor(digit, 1));
    return key_count_ == size && disagreeing == 0 && crowded <= 2;
  }

  Shared& shared_;
  int key_count_;
  int place_;
  Word held_[Rows];  ///< indexed by row, because nvcc does not unroll a long range-for
};

}  // namespace clusterbench::kernels::radix
