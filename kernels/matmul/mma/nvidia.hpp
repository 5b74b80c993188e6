// NVIDIA's warp-level matrix instruction, `mma.sync`, from Ampere on.
#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>
#include <cstdint>

#include "kernels/data/element_type.hpp"
#include "kernels/matmul/lines.hpp"

namespace clusterbench::kernels::mma {

#ifdef __CUDA_ARCH__
inline constexpr int capability = __CUDA_ARCH__ / 10;
#else
inline constexpr int capability = 0;
#endif

constexpr bool exists_on(bool is_fp8, int compute_capability) {
  return is_fp8 ? compute_capability >= 89 && CUDART_VERSION >= 12040 : compute_capability >= 80;
}

inline constexpr int pipeline_stages = 3;
inline constexpr int most_stage_bytes = 48 << 10;

/// Two instructions of 16 by 8. Four neighbouring lanes share a row of A, and a column of B.
template <typename T>
struct MmaSync {
  static constexpr bool exists = exists_on(std::is_same_v<T, Fp8>, capability);
  static constexpr int lanes = 32;
  static constexpr int parts = 2;
  /// On Hopper, going down the tile is 5% faster than going across it, but 3% slower in `f64`.
  static constexpr bool goes_down = is_narrow<T>;
  static constexpr int step_bytes = 32;
  static constexpr float scale = 1;

  /// A lane has two neighbours in each of two rows and each of two halves.
  static constexpr int lane_rows = 2;
  static constexpr int lane_runs = 2;
  static constexpr int run_size = 2;
  __device__ static int row(int lane, int index) { return lane / 4 + 8 * index; }
  __device__ static int first_col(int lane) { return lane % 4 * 2; }

  using Word = std::conditional_t<is_narrow<T>, std::uint32_t, double>;
  struct Fragment {
    Word words[16 / sizeof(Word)];
  };
  struct Sums {
    Sum<T> halves[2][4];
    [[nodiscard]] __device__ Sum<T> at(int row, int run, int i) const {
      return halves[run][2 * row + i];
    }
  };

  template <bool IsA>
  __device__ static Fragment read(const std::byte* lines, int lane, int step) {
    Fragment fragment;
    auto& w = fragment.words;
    if constexpr (is_narrow<T>) {
      // Each eight lanes name a square of 8 lines by 16 bytes. A and B want them in other orders.
      const int lower = lane / (IsA ? 8 : 16) % 2;
      const int deeper = lane / (IsA ? 16 : 8) % 2;
      const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(
          lines + swizzled(lane % 8 + 8 * lower, step * step_bytes + 16 * deeper)));
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3])
                   : "r"(address)
                   : "memory");
    } else {
      // The order of the terms is free if A and B agree on it, and this one has no bank conflicts.
      const int offset = swizzled(lane / 4, lane % 4 / 2 * 64 + step * 16 + lane % 2 * 8);
      w[0] = *reinterpret_cast<const double*>(lines + offset);
      w[1] = *reinterpret_cast<const double*>(lines + offset + pattern_bytes);
    }
    return fragment;
  }

  __device__ static void add(Sums& sums, const Fragment& a, const Fragment& b, int half) {
    add_half(sums.halves[half], a.words, b.words + half * 8 / sizeof(Word));
  }

 private:
  __device__ static void add_half(Sum<T> (&s)[4], const Word* a, const Word* b) {
#define MMA(shape, types, kind)                                                   \
  asm volatile("mma.sync.aligned." shape ".row.col." types                        \
               " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : kind(s[0]), kind(s[1]), kind(s[2]), kind(s[3])                   \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
    if constexpr (std::is_same_v<T, Tf32>) MMA("m16n8k8", "f32.tf32.tf32.f32", "+f");
    if constexpr (std::is_same_v<T, F16>) MMA("m16n8k16", "f32.f16.f16.f32", "+f");
    if constexpr (std::is_same_v<T, Bf16>) MMA("m16n8k16", "f32.bf16.bf16.f32", "+f");
    if constexpr (std::is_same_v<T, Fp8>) MMA("m16n8k32", "f32.e4m3.e4m3.f32", "+f");
    if constexpr (std::is_same_v<T, std::int8_t>) MMA("m16n8k32", "s32.s8.s8.s32", "+r");
#undef MMA
    if constexpr (!is_narrow<T> && capability >= 90) {
      asm volatile(
          "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
          " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
          : "+d"(s[0]), "+d"(s[1]), "+d"(s[2]), "+d"(s[3])
          : "d"(a[0]), "d"(a[1]), "d"(b[0]));
    } else if constexpr (!is_narrow<T>) {
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        asm volatile(
            "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(s[2 * i]), "+d"(s[2 * i + 1])
            : "d"(a[i]), "d"(b[0]));
      }
    }
  }
};

template <typename T>
using Instruction = MmaSync<T>;

}  // namespace clusterbench::kernels::mma
