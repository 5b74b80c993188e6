// The times are in nanoseconds, fitted to those of many schedules on an H200.
#include "kernels/matmul/tile_options.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/matmul/lines.hpp"

namespace clusterbench::kernels {
namespace {

/// The last tile's sums leave at this pace, with nothing to hide them.
constexpr double store_time_per_byte = 2e-3;

int line_depth(ElementType type) { return line_bytes / static_cast<int>(size_of(type)); }

double store_time(int rows, int cols, ElementType type) {
  return store_time_per_byte * static_cast<double>(size_of(sum_type(type)) * rows * cols);
}

/// Matrix cores take as long for a slice of any narrow type, and this many times that for `f64`.
double slice_factor(ElementType type) { return type == ElementType::f64 ? 3.8 : 1; }

bool has_kernel(const HopperTile& tile, bool is_f64) {
  const auto [first, second] = tile.lines;
  // Each block's share of a multicast is whole patterns of 8 lines.
  if (first > most_hopper_lines(is_f64, second) || second / tile.blocks[0] % 8 != 0) return false;
  // The layers get equal shares of the warps, which have 16 lines each.
  return tile.layers == 1 || (may_have_layers(is_f64, second) && first / 16 % tile.layers == 0);
}

}  // namespace

std::vector<TileOption> register_options(ElementType type, int /*shared_bytes*/) {
  const int width = static_cast<int>(size_of(type)) / 4;
  std::vector<TileOption> options;
  for (std::size_t i = 0; i < register_tile_count(type == ElementType::f32); ++i) {
    const RegisterTile& tile = register_tiles.at(i);
    // A thread's tile is cheaper by the element the larger it is.
    const double sums = tile.thread_rows * tile.thread_cols;
    const double slice_time = width * tile.rows * tile.cols * (0.0705 + 0.4 / sums);
    const double stall_time = 45 + 6500.0 / tile.threads();
    options.push_back(
        {.tile = {static_cast<int>(i), tile.rows, tile.cols, RegisterTile::slice_depth},
         .resident = tile.resident / width,
         .slice_time = slice_time,
         .lone_slice_time = slice_time + stall_time,
         .piece_time = 8.5 * store_time(tile.rows, tile.cols, type),
         .once_time = store_time(tile.rows, tile.cols, type)});
  }
  return options;
}

std::vector<TileOption> mma_options_within(ElementType type, int stage_bytes) {
  std::vector<TileOption> options;
  for (std::size_t i = 0; i < mma_tile_count(type == ElementType::f64); ++i) {
    const MmaTile& tile = mma_tiles.at(i);
    const int fitting = stage_bytes / ((tile.rows + tile.cols) * line_bytes);
    if (fitting == 0) continue;
    const double slice_time =
        tile.rows * tile.cols * std::max(0.0175 * slice_factor(type), 0.0245 + 1.1 / tile.rows);
    options.push_back({.tile = {static_cast<int>(i), tile.rows, tile.cols, line_depth(type)},
                       // The registers hold only one block of eight warps.
                       .resident = tile.warps() < 8 ? std::min(fitting, 3) : 1,
                       .slice_time = slice_time,
                       .lone_slice_time = slice_time + 150,
                       .piece_time = 15 * store_time(tile.rows, tile.cols, type),
                       .once_time = store_time(tile.rows, tile.cols, type)});
  }
  return options;
}

std::vector<TileOption> hopper_options(ElementType type, int /*shared_bytes*/) {
  const bool is_f64 = type == ElementType::f64;
  std::vector<TileOption> options;
  for (std::size_t i = 0; i < hopper_tiles.size(); ++i) {
    if (!has_kernel(hopper_tiles.at(i), is_f64)) continue;
    const auto& [lines, blocks, layers, is_transposed] = hopper_tiles.at(i);
    const int down = is_transposed ? 1 : 0;
    // One warpgroup alone leaves gaps. In `f64` a second fills them, and hands its sums over.
    const double gaps = lines[0] == 128 ? 1 : lines[0] == 192 ? 1.015 : is_f64 ? 1.03 : 1.16;
    const double handing = is_f64 && lines[0] == 64 ? 4 : 0;
    // No slice passes the ring faster than its barriers.
    const double slice_time =
        std::max(140.0, 0.0174 * slice_factor(type) * lines[0] * lines[1] * gaps);
    // In `f64`, the reads of a narrow tile's operands take power from its multiplications.
    const double reading = is_f64 ? 6.0 / lines[1] - 6.0 / 128 : 0;
    const double store = store_time(lines[0], lines[1], type);
    const int units = hopper_tiles.at(i).cluster_blocks();
    const double sending = layers > 1 ? 300 + 10 * store * std::log2(layers) : 0;
    options.push_back({.tile = {static_cast<int>(i), lines[down] * blocks[down],
                                lines[1 - down] * blocks[1 - down], layers * line_depth(type)},
                       .units = units,
                       .slice_time = slice_time * (1 + reading),
                       .lone_slice_time = slice_time * (1 + reading),
                       .piece_time = 830 + store * (handing + (is_transposed ? 1.6 : 1.3)),
                       // Only in a transposed tile do neighbouring lanes add to neighbours in C.
                       .accumulating_time = is_f64 && !is_transposed ? 12 * store : 0,
                       .once_time = store + sending + (units > 1 ? 300 : 0),
                       // Neighbouring blocks get neighbouring units, but clusters are spread out.
                       .shares_reads = units == 1,
                       .takes_one_piece = layers > 1});
  }
  return options;
}

}  // namespace clusterbench::kernels
