// Works out on the host what Hopper's kernel is told.
#pragma once

#include <bit>

#include "kernels/matmul/hopper/epilogue.hpp"
#include "kernels/matmul/hopper/tensor_map.hpp"
#include "kernels/matmul/tile_options.hpp"

namespace clusterbench::kernels::hopper {

inline constexpr int most_shared_bytes = 227 << 10;

inline Side side_of(int operand, const HopperTile& tile, const Product& p,
                    const Schedule& schedule) {
  const bool is_a = (operand == 0) != tile.is_transposed;
  const int others = tile.blocks[1 - operand];
  const int other_stride = operand == 0 ? tile.blocks[0] : 1;
  const auto extent = static_cast<int>(is_a ? p.c.rows : p.c.cols);
  const bool is_streamed = schedule.streamed == (is_a ? Streamed::a : Streamed::b);
  return {.extent = extent,
          .padded_extent = static_cast<int>(round_up(extent, 8)),
          .lines = tile.lines[operand],
          .box_lines = tile.lines[operand] / others,
          .last_place = tile.blocks[operand] - 1,
          .stride_bits = operand == 0 ? 0 : std::countr_zero(static_cast<unsigned>(others)),
          .first_receivers = ((1 << others * other_stride) - 1) / ((1 << other_stride) - 1),
          .policy = is_streamed ? CachePolicy::evict_first : CachePolicy::usual};
}

inline int stages_within(int bytes, const Launch& launch) {
  const Schedule& schedule = launch.schedule;
  int each = min_of(bytes / launch.stage_bytes, most_stages) / launch.turns();
  // Stages that no slice would use only make the launch slower.
  if (schedule.jobs() == schedule.workers)
    each = min_of(each, max_of(static_cast<int>(ceil_div(schedule.slices, launch.turns())), 2));
  return each * launch.turns();
}

template <typename Warp>
Launch describe(const Product& p, const Schedule& schedule) {
  const HopperTile& tile = hopper_tiles.at(static_cast<std::size_t>(schedule.tile.variant));
  const int cols = schedule.tile.cols;
  const Block partial_sums{schedule.partial_sums,
                           std::int64_t{schedule.slots()} * schedule.tile.rows, cols, cols};
  Launch launch{.sides = {side_of(0, tile, p, schedule), side_of(1, tile, p, schedule)},
                .is_transposed = tile.is_transposed,
                .accumulate = p.accumulate,
                .schedule = schedule,
                .blocks = {p.c, schedule.stream_k_jobs == 0 ? p.c : partial_sums}};
  launch.cluster_bits = std::countr_zero(static_cast<unsigned>(tile.cluster_blocks()));
  launch.layer_bits = std::countr_zero(static_cast<unsigned>(tile.blocks[0] * tile.blocks[1]));
  launch.inbox_bytes = tile.lines[0] / tile.layers * (tile.layers - 1) * tile.lines[1] *
                       static_cast<int>(size_of(sum_type(p.type)));
  launch.stage_bytes = (tile.lines[0] + tile.lines[1]) * line_bytes;
  // Unlike `wgmma`, the instruction for `f64` holds its warp up, so it needs two warpgroups.
  launch.turn_bits = p.type == ElementType::f64 && tile.lines[0] == 64 ? 1 : 0;
  launch.stages = stages_within(
      most_shared_bytes - int{sizeof(Ring)} - launch.inbox_bytes - Warp::room_bytes(launch),
      launch);
  return launch;
}

template <typename T>
Maps make_maps(const Product& p, const Launch& launch) {
  Maps maps{};
  for (const int operand : {0, 1}) {
    const Panel& panel = launch.is_a(operand) ? p.a : p.b;
    const Side& side = launch.sides[operand];
    const auto map = [&](int lines) {
      return tensor_map<T>(panel.data, panel.outer, panel.depth, panel.stride, lines);
    };
    const int box = side.box_lines;
    maps.operands[operand] = {map(box), map((side.padded_extent - 1) % box + 1)};
  }
  for (const int i : {0, 1}) {
    const Block& block = launch.blocks[i];
    maps.blocks[i] = tensor_map<Sum<T>>(block.data, block.rows, block.cols, block.stride,
                                        launch.is_transposed ? box_cols : warp_lines,
                                        launch.is_transposed ? line_bytes / 2 : line_bytes);
  }
  return maps;
}

}  // namespace clusterbench::kernels::hopper
