// AMD's wave-level matrix instruction, MFMA, from MI200 on.
#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>
#include <cstdint>

#include "kernels/data/element_type.hpp"
#include "kernels/matmul/lines.hpp"
#include "kernels/portability/async_copy.hpp"

namespace clusterbench::kernels::mma {

enum class Cdna { none, gfx90a, gfx942, gfx950 };

/// Slices pass through registers, which hold only one.
inline constexpr int pipeline_stages = 2;
/// Of the GPU for which this is compiled. An MI350 has 160 KiB of shared memory, and the others 64.
#if defined(__gfx950__) || !defined(__HIP__)
inline constexpr int most_stage_bytes = 48 << 10;
#else
inline constexpr int most_stage_bytes = 32 << 10;
#endif

/// Passes its bytes to a builtin as whichever vector of their size that takes.
template <int Words>
struct Bytes {
  std::uint32_t words[Words];

  template <typename Vector>
  requires(sizeof(Vector) == sizeof words) __device__ operator Vector()
      const {  // NOLINT(google-explicit-constructor)
    return __builtin_bit_cast(Vector, *this);
  }
};

/// The instructions of 16 by 16. Lane 16 p + i has the p-th quarter of the terms of line i. Ours
/// get B before A, so that a lane's sums lie in one row of C.
template <typename T, Cdna Gpu>
struct Mfma {
  static constexpr bool exists = std::is_same_v<T, Tf32>  ? Gpu == Cdna::gfx942
                                 : std::is_same_v<T, Fp8> ? Gpu >= Cdna::gfx942
                                                          : Gpu != Cdna::none;
  static constexpr int lanes = 64;
  static constexpr int parts = 1;
  static constexpr bool goes_down = false;
  /// An MI350's `fp8` reaches its peak only with the instruction that has 128 terms.
  static constexpr bool is_wide = std::is_same_v<T, Fp8> && Gpu == Cdna::gfx950;
  static constexpr int step_bytes = is_wide ? 128 : 64;
  static constexpr int fragment_words = step_bytes / 16;
  static constexpr float scale =
      std::is_same_v<T, Fp8> && Gpu == Cdna::gfx942 ? gfx942_fp8_scale : 1;

  /// A lane has four neighbours in one row, or of `f64` every fourth element.
  static constexpr int lane_rows = 1;
  static constexpr int lane_runs = is_narrow<T> ? 1 : 4;
  static constexpr int run_size = 4 / lane_runs;
  __device__ static int row(int lane, int /*index*/) { return lane % 16; }
  __device__ static int first_col(int lane) { return lane / 16 * run_size; }

  struct alignas(16) Fragment {
    std::uint32_t words[fragment_words];
  };
  struct Sums {
    // A `using` would lose the attribute in GCC.
    typedef Sum<T> Vector
        __attribute__((vector_size(4 * sizeof(Sum<T>))));  // NOLINT(modernize-use-using)
    Vector values;
    [[nodiscard]] __device__ Sum<T> at(int /*row*/, int run, int i) const {
      return values[run + i];
    }
  };

  /// The order of the terms is free if A and B agree on it, so one read feeds several instructions.
  template <bool IsA>
  __device__ static Fragment read(const std::byte* lines, int lane, int step) {
    Fragment fragment;
#pragma unroll
    for (int first = 0; first < fragment_words; first += 4) {
      const auto part = *reinterpret_cast<const Pack<std::uint32_t>*>(
          lines + swizzled(lane % 16, step * step_bytes + first * 16 + lane / 16 * 16));
#pragma unroll
      for (int i = 0; i < 4; ++i) fragment.words[first + i] = part.values[i];
    }
    return fragment;
  }

  __device__ static void add(Sums& sums, const Fragment& a, const Fragment& b, int /*part*/) {
#pragma unroll
    for (int first = 0; first < fragment_words; first += words) {
      Bytes<words> of_a;
      Bytes<words> of_b;
#pragma unroll
      for (int i = 0; i < words; ++i) {
        of_a.words[i] = a.words[first + i];
        of_b.words[i] = b.words[first + i];
      }
      add_once(sums, of_b, of_a);
    }
  }

 private:
  static constexpr bool is_i8 = std::is_same_v<T, std::int8_t>;
  /// Of a lane's operand to one instruction.
  static constexpr int words = is_wide                                            ? 8
                               : Gpu == Cdna::gfx950 && (is_i8 || sizeof(T) == 2) ? 4
                               : Gpu == Cdna::gfx90a && is_i8                     ? 1
                                                                                  : 2;

  __device__ static void add_once(Sums& sums, Bytes<words> x, Bytes<words> y) {
#define MFMA(name) sums.values = __builtin_amdgcn_mfma_##name(x, y, sums.values, 0, 0, 0)
    if constexpr (std::is_same_v<T, double>) MFMA(f64_16x16x4f64);
    if constexpr (std::is_same_v<T, Tf32>) MFMA(f32_16x16x8_xf32);
    if constexpr (std::is_same_v<T, F16> && words == 2) MFMA(f32_16x16x16f16);
    if constexpr (std::is_same_v<T, F16> && words == 4) MFMA(f32_16x16x32_f16);
    if constexpr (std::is_same_v<T, Bf16> && words == 2) MFMA(f32_16x16x16bf16_1k);
    if constexpr (std::is_same_v<T, Bf16> && words == 4) MFMA(f32_16x16x32_bf16);
    if constexpr (std::is_same_v<T, Fp8> && !is_wide) MFMA(f32_16x16x32_fp8_fp8);
    // The first two zeros choose E4M3 for both operands. A scale of 127 is a factor of 1.
    if constexpr (is_wide)
      sums.values =
          __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(x, y, sums.values, 0, 0, 0, 127, 0, 127);
    if constexpr (is_i8 && words == 1) MFMA(i32_16x16x16i8);
    if constexpr (is_i8 && words == 2) MFMA(i32_16x16x32_i8);
    if constexpr (is_i8 && words == 4) MFMA(i32_16x16x64_i8);
#undef MFMA
  }
};

template <typename T>
using Instruction = Mfma<T,
#if defined(__gfx90a__)
                         Cdna::gfx90a
#elif defined(__gfx942__) || !defined(__HIP__)  // the shim plays a gfx942
                         Cdna::gfx942
#elif defined(__gfx950__)
                         Cdna::gfx950
#else
                         Cdna::none
#endif
                         >;

}  // namespace clusterbench::kernels::mma
