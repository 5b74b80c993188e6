#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/checked.hpp"
#include "base/names.hpp"
#include "kernels/data/arithmetic.hpp"
#include "kernels/matmul/operands.hpp"
#include "kernels/matmul/planner.hpp"
#include "kernels/matmul/strip_check.hpp"
#include "model/device_facts.hpp"

namespace clusterbench {

enum class MatmulKernel { rowwise, colwise, naive, tiled, mma, tuned, vendor, cpu };

template <>
inline constexpr auto enum_names<MatmulKernel> =
    std::array{"rowwise", "colwise", "naive", "tiled", "mma", "tuned", "vendor", "cpu"};
template <>
inline constexpr auto enum_names<ElementType> =
    std::array{"f32", "f64", "i32", "tf32", "f16", "bf16", "i8", "fp8"};

/// The one architecture on which `tuned` has a kernel of its own for the matrix cores.
inline constexpr std::string_view hopper_architecture = "sm_90";

/// Why a GPU of `architecture` cannot run a product, or "".
std::string product_skip_reason(MatmulKernel kernel, ElementType type,
                                std::string_view architecture);

/// Adds what the planner of products needs to know of a GPU that works in `type`. Where a fact is
/// unknown, it stays that of an H200.
kernels::Resources with_facts(kernels::Resources resources, const DeviceFacts& device,
                              ElementType type);

/// Dense matrix work, queued on the device's main queue.
class DenseOperations {
 public:
  virtual ~DenseOperations() = default;

  virtual void fill(ElementType type, const Panel& panel, const RandomOperand& source) = 0;
  /// Lets a kernel try its methods for products like this one. It may spoil C, and may wait.
  virtual void choose_method(MatmulKernel /*kernel*/, const Product& /*product*/) {}
  virtual void multiply(MatmulKernel kernel, const Product& product) = 0;
  virtual void project(const StripCheck& check) = 0;
  virtual void find_residuals(const StripCheck& check) = 0;
};

constexpr bool is_depth_contiguous(ElementType type) {
  return with_type(type, []<typename T>(T) { return depth_contiguous<T>; });
}

#ifdef CLUSTERBENCH_SPREAD_CHANNELS
inline constexpr bool spreads_channels = true;
#else
inline constexpr bool spreads_channels = false;
#endif

/// Long lines start on cache lines. Short ones get only the 16 bytes that the kernels need, or a
/// thin matrix would be mostly padding. On AMD's GPUs, lines that lie a multiple of 512 bytes apart
/// would all use the same channels of the memory.
constexpr std::int64_t padded_line(ElementType type, std::int64_t elements,
                                   bool spreads = spreads_channels) {
  if (elements < 1024) return round_up(elements, 16 / size_of(type));
  const std::int64_t cache_line = 128 / size_of(type);
  const std::int64_t padded = round_up(elements, cache_line);
  return spreads && padded % (4 * cache_line) == 0 ? padded + cache_line : padded;
}

inline Panel panel_at(void* data, ElementType type, std::int64_t outer, std::int64_t depth) {
  return {data, outer, depth, padded_line(type, is_depth_contiguous(type) ? depth : outer)};
}

/// N as a BLAS is told it. Unless N and K of a narrow type are multiples of 16 bytes of that type,
/// cuBLAS is several times slower, or refuses. So it is given the padding too.
constexpr std::int64_t padded_extent(ElementType type, std::int64_t extent) {
  return is_narrow_type(type) ? round_up(extent, 16 / size_of(type)) : extent;
}

/// The same for K, of which cuBLAS is faster still with whole cache lines.
constexpr std::int64_t padded_depth(ElementType type, std::int64_t depth) {
  return is_narrow_type(type) ? padded_line(type, depth, false) : depth;
}

inline std::int64_t panel_bytes(ElementType type, std::int64_t outer, std::int64_t depth) {
  const std::int64_t lines = is_depth_contiguous(type) ? padded_extent(type, outer) : depth;
  return checked_multiply(lines, panel_at(nullptr, type, outer, depth).stride * size_of(type));
}

/// `type` is that of the operands.
inline Block block_at(void* data, ElementType type, std::int64_t rows, std::int64_t cols) {
  return {data, rows, cols, padded_line(sum_type(type), padded_extent(type, cols))};
}

inline std::int64_t block_bytes(ElementType type, std::int64_t rows, std::int64_t cols) {
  return checked_multiply(rows,
                          block_at(nullptr, type, rows, cols).stride * size_of(sum_type(type)));
}

/// Into how many parts cuBLASLt may split a narrow K, up to `wanted`. Its methods lose the
/// remainder if the quotient is a whole number of their slices, which are multiples of 32 deep.
constexpr int safe_parts(int k, int wanted) {
  while (wanted > 1 && k % wanted != 0 && k / wanted % 32 == 0) --wanted;
  return wanted;
}

/// A product as one call of a column-major BLAS, which sees the row-major C as its transpose and
/// so computes B' A': the call's first operand is `b`, and its second `a`.
struct BlasCall {
  explicit BlasCall(const Product& p)
      : transpose_first(is_depth_contiguous(p.type)),
        transpose_second(!transpose_first),
        m(narrow<int>(padded_extent(p.type, p.c.cols))),
        n(narrow<int>(p.c.rows)),
        k(narrow<int>(padded_depth(p.type, p.a.depth))),
        first_stride(narrow<int>(p.b.stride)),
        second_stride(narrow<int>(p.a.stride)),
        result_stride(narrow<int>(p.c.stride)) {}

  bool transpose_first;
  bool transpose_second;
  int m;
  int n;
  int k;
  int first_stride;
  int second_stride;
  int result_stride;
};

}  // namespace clusterbench
