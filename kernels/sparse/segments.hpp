// Sums the terms that a block holds in shared memory, in segments of any length.
#pragma once

#include "kernels/portability/launch.hpp"
#include "kernels/portability/warp.hpp"

namespace clusterbench::kernels {

/// A thread sums at most this many terms of a segment. A warp takes over one that has more.
inline constexpr int most_serial_terms = 32;

/// Items that are too much for one thread, noted in shared memory for whole warps.
template <int Threads, int Capacity>
struct Backlog {
  int count;
  std::int16_t items[Capacity];

  __device__ void add(int item) { items[atomicAdd(&count, 1)] = static_cast<std::int16_t>(item); }

  /// Comes after a barrier. All lanes of a warp get the same item.
  template <typename Action>
  __device__ void share_out(Action action) const {
    for (int i = thread_in_block() / warp_width(); i < count; i += Threads / warp_width()) {
      action(items[i]);
    }
  }
};

template <typename T, typename Index>
__device__ T strided_sum(const T* terms, Index begin, Index end, int stride) {
  T sum{};
  for (Index i = begin; i < end; i += stride) sum += terms[i];
  return sum;
}

/// Calls `finish(i, sum)` for the terms from `bound(i)` up to `bound(i + 1)`, for each i from 0 to
/// `last`. The whole block calls it, after a barrier behind which `long_segments` is empty.
template <typename T, typename Bound, typename Finish, int Threads, int Capacity>
__device__ void sum_segments(const T* terms, int last, Backlog<Threads, Capacity>& long_segments,
                             Bound bound, Finish finish) {
  // The fewer the segments, the more lanes sum each.
  int shift = 0;
  while (shift < 3 && (last + 1) << (shift + 1) <= Threads) ++shift;
  const int lanes = 1 << shift;
  for (int first = 0; first <= last; first += Threads >> shift) {
    const int segment = first + (thread_in_block() >> shift);
    const int part = thread_in_block() & (lanes - 1);
    const int begin = segment <= last ? bound(segment) : 0;
    const int end = segment <= last ? bound(segment + 1) : 0;
    const bool is_long = end - begin > most_serial_terms << shift;
    T sum = is_long ? T{} : strided_sum(terms, begin + part, end, lanes);
    for (int mask = lanes / 2; mask > 0; mask /= 2) sum += shuffle_xor(sum, mask);
    if (part == 0 && segment <= last) is_long ? long_segments.add(segment) : finish(segment, sum);
  }
  __syncthreads();
  long_segments.share_out([&](int segment) {
    const T sum = warp_sum(
        strided_sum<T, int>(terms, bound(segment) + lane(), bound(segment + 1), warp_width()));
    if (lane() == 0) finish(segment, sum);
  });
}

}  // namespace clusterbench::kernels
