// The tiles that each kernel has, and what they cost. Plain data, for the kernels and the planner.
#pragma once

#include <array>
#include <vector>

#include "kernels/matmul/planner.hpp"

namespace clusterbench::kernels {

/// A tile of the kernel without matrix cores, in which 4 by 8 threads form a group.
struct RegisterTile {
  static constexpr int lane_rows = 4;
  static constexpr int lane_cols = 8;
  /// Of the deepest slices that any GPU takes.
  static constexpr int slice_depth = 16;

  int rows;
  int cols;
  int thread_rows;
  int thread_cols;
  int resident;  ///< blocks on a compute unit, for a type of 4 bytes

  [[nodiscard]] constexpr int threads() const { return rows / thread_rows * (cols / thread_cols); }
};

inline constexpr auto register_tiles = std::to_array<RegisterTile>({
    {128, 128, 8, 8, 2},
    {32, 32, 4, 4, 8},
    {64, 128, 8, 8, 3},
    {128, 64, 8, 8, 3},
    {32, 128, 8, 4, 4},
    {128, 32, 8, 4, 4},
});

/// `f64` and `i32` get only the first tiles, which saves time in the build.
constexpr std::size_t register_tile_count(bool is_f32) {
  return is_f32 ? register_tiles.size() : 2;
}

/// A tile of the portable kernel for matrix cores.
struct MmaTile {
  int rows;
  int cols;
  int warp_rows;
  int warp_cols;

  [[nodiscard]] constexpr int warps() const { return rows / warp_rows * (cols / warp_cols); }
};

inline constexpr auto mma_tiles = std::to_array<MmaTile>({
    {64, 64, 32, 32},
    {128, 128, 64, 32},
    {128, 256, 64, 64},
});

/// The sums of the last tile would not fit in the registers as `f64`.
constexpr std::size_t mma_tile_count(bool is_f64) { return mma_tiles.size() - (is_f64 ? 1 : 0); }

/// A tile of Hopper's kernel. For the matrix cores' first and second operand, it says how many
/// lines a block takes, and how many blocks of a cluster take different lines.
struct HopperTile {
  int lines[2];
  int blocks[2];
  int layers;          ///< of such blocks in a cluster, which each take a part of every slice
  bool is_transposed;  ///< the first operand is B

  [[nodiscard]] constexpr int cluster_blocks() const { return blocks[0] * blocks[1] * layers; }
};

/// Each width is a kernel of its own.
inline constexpr std::array hopper_widths{16,  32,  48,  64,  80,  96,  112, 128,
                                          144, 160, 176, 192, 208, 224, 240, 256};

/// Of the first operand, beside that width of the second. The sums have to fit in the registers.
constexpr int most_hopper_lines(bool is_f64, int width) {
  if (is_f64) return width <= 160 ? 128 : 0;
  return width <= 144 ? 192 : 128;
}

/// The sums that layers send each other have to fit in shared memory.
constexpr bool may_have_layers(bool is_f64, int width) { return width <= (is_f64 ? 64 : 128); }

inline constexpr auto hopper_tiles = [] {
  constexpr int clusters[][3]{{1, 1, 1}, {2, 1, 1}, {1, 2, 1}, {2, 2, 1}, {4, 1, 1}, {1, 4, 1},
                              {4, 2, 1}, {2, 4, 1}, {1, 1, 2}, {1, 1, 4}, {1, 1, 8}, {2, 1, 2},
                              {1, 2, 2}, {2, 1, 4}, {1, 2, 4}, {2, 2, 2}};
  std::array<HopperTile, hopper_widths.size() * 2 * 3 * std::size(clusters)> tiles{};
  auto* next = tiles.data();
  for (const int width : hopper_widths) {
    for (const bool is_transposed : {false, true}) {
      for (const int lines : {64, 128, 192}) {
        for (const auto& [down, across, layers] : clusters)
          *next++ = {{lines, width}, {down, across}, layers, is_transposed};
      }
    }
  }
  return tiles;
}();

std::vector<TileOption> register_options(ElementType type, int shared_bytes);
std::vector<TileOption> hopper_options(ElementType type, int shared_bytes);

/// Those of which one stage takes at most `stage_bytes` of shared memory.
std::vector<TileOption> mma_options_within(ElementType type, int stage_bytes);

}  // namespace clusterbench::kernels
