// Sums the terms that a block holds in shared memory, in segments of any length.
#pragma once

#include "kernels/portability/launch.hpp"
#include "kernels/portability/votes.hpp"

namespace clusterbench::kernels {

/// A thread sums at most this many terms of a segment. A warp takes over one that has more.
inline constexpr int most_serial_terms = 32;

template <typename T>
__device__ T strided_sum(const T* terms, int begin, int end, int stride) {
  T sum{};
#pragma unroll 1
  for (int i = begin; i < end; i += stride) sum += terms[i];
  return sum;
}

/// Calls `finish(i, sum)` for the terms from `bound(i)` up to `bound(i + 1)`, for each i below
/// `count`. 2^`lane_bits` lanes sum each, and at most 32. The whole block calls it.
template <int Threads, typename T, typename Bound, typename Finish>
__device__ void sum_segments(const T* terms, int count, int lane_bits, Bound bound, Finish finish) {
  const int lanes = 1 << lane_bits;
  const int part = thread_in_block() & (lanes - 1);
#pragma unroll 1
  for (int first = (thread_in_block() - lane()) >> lane_bits; first < count;
       first += Threads >> lane_bits) {
    const int segment = first + (lane() >> lane_bits);
    const int begin = segment < count ? bound(segment) : 0;
    const int end = segment < count ? bound(segment + 1) : 0;
    const bool is_long = end - begin > most_serial_terms << lane_bits;
    T sum = is_long ? T{} : strided_sum(terms, begin + part, end, lanes);
    for (int mask = lanes / 2; mask > 0; mask /= 2) sum += shuffle_xor(sum, mask);
    for_each_voter(is_long && part == 0, [&](int voter) {
      const int theirs = first + (voter >> lane_bits);
      const T whole =
          warp_sum(strided_sum(terms, bound(theirs) + lane(), bound(theirs + 1), warp_width()));
      if (voter == lane()) sum = whole;
    });
    if (part == 0 && segment < count) finish(segment, sum);
  }
}

}  // namespace clusterbench::kernels
