// How the kernels for matrix cores lay out shared memory. Plain arithmetic.
#pragma once

#include "kernels/portability/host_device.hpp"

namespace clusterbench::kernels {

/// Everything in shared memory is lines of 128 bytes: one row of A or column of B over a slice's
/// depth, or a piece of a row of C.
inline constexpr int line_bytes = 128;

/// The 16-byte pieces of a line are permuted, in a pattern that repeats every 8 lines. One piece of
/// each of 8 lines then covers all banks. Hopper's copy engine and `wgmma` have this built in.
inline constexpr int pattern_bytes = 8 * line_bytes;

/// The offset of a line's byte from the start of the lines, which is a multiple of `pattern_bytes`.
HOST_DEVICE constexpr int swizzled(int line, int byte) {
  return line * line_bytes + (byte ^ ((line & 7) * 16));
}

}  // namespace clusterbench::kernels
