// The tuned product on Hopper's matrix cores. In each block of a persistent grid, two threads
// produce slices of A and B, and one or two warpgroups consume them.
#include <bit>

#include "kernels/matmul/hopper/double_warp.hpp"
#include "kernels/matmul/hopper/narrow_warp.hpp"
#include "kernels/matmul/hopper/tensor_map.hpp"
#include "kernels/matmul/launchers.hpp"
#include "kernels/portability/overlap.hpp"

namespace clusterbench::kernels {
namespace hopper {
namespace {

/// Registers change hands between whole warpgroups, so the producer has one to itself.
constexpr int producer_warps = 4;
constexpr int most_threads = (producer_warps + most_consumer_warps) * warp_lanes;
constexpr int most_shared_bytes = 227 << 10;

template <typename T, int Cols>
using Warp = std::conditional_t<is_narrow<T>, NarrowWarp<T, Cols>, DoubleWarp<Cols>>;

template <typename T, int Cols>
__global__ void __launch_bounds__(most_threads, 1)
    product_kernel(const __grid_constant__ Launch launch, const __grid_constant__ Maps maps) {
  extern __shared__ __align__(pattern_bytes) std::byte memory[];
  auto& shared = *reinterpret_cast<typename Warp<T, Cols>::Shared*>(memory);
  const int warp = uniform(static_cast<int>(threadIdx.x / warp_lanes));
  const bool leads = threadIdx.x % warp_lanes == 0;
  // Narrow tiles need no more registers than they start with.
  constexpr bool moves_registers = Cols * sizeof(Sum<T>) > 512;

  // A small product waits mostly for its first slice. So two spare warps make the barriers, and the
  // others work out all they can before they wait for those.
  const auto arrive = [&] {
    if (launch.cluster_bits > 0) ptx::arrive_in_cluster();
  };
  const auto await_barriers = [&] {
    launch.cluster_bits > 0 ? ptx::await_cluster() : ptx::synchronize_block();
    await_previous_kernel();
  };
  if (warp < producer_warps) {
    const int operand = warp % 2;
    if (warp < 2) {
      ptx::prefetch(maps.operands[operand].box);
    } else {
      if (leads) shared.ring.make_barriers(launch, operand == 0);
      if (launch.cluster_bits > 0) ptx::publish_barriers();
      ptx::prefetch(maps.operands[operand].last_box);
      ptx::prefetch(maps.blocks[operand]);
    }
    __syncwarp();
    arrive();
    if constexpr (moves_registers) ptx::lower_registers_to<24>();
    if (warp >= 2) return await_barriers();
    Producer producer(shared.ring, launch, maps, operand);
    Pieces pieces(launch);
    producer.aim(pieces.current());
    await_barriers();
    if (!leads) return;
    do {
      producer.fetch(pieces.current());
      pieces.advance();
      producer.aim(pieces.current());
    } while (pieces.any_left());
    invite_next_kernel();
    producer.drain();
  } else {
    arrive();
    if constexpr (moves_registers) ptx::raise_registers_to<240>();
    Warp<T, Cols> consumer(shared, launch, maps, warp - producer_warps);
    await_barriers();
    Pieces pieces(launch);
    do {
      consumer.compute(pieces);
    } while (pieces.any_left());
    invite_next_kernel();
    consumer.finish();
  }
}

Side side_of(int operand, const HopperTile& tile, const Product& p, const Schedule& schedule) {
  const bool is_a = (operand == 0) != tile.is_transposed;
  const int others = tile.blocks[1 - operand];
  const int other_stride = operand == 0 ? tile.blocks[0] : 1;
  const auto extent = static_cast<int>(is_a ? p.c.rows : p.c.cols);
  // If all tiles that need a line run at once, it need not push anything else out of the cache.
  const bool is_read_once =
      schedule.order.tiles() <= schedule.workers ||
      (is_a ? p.c.cols <= schedule.tile.cols : p.c.rows <= schedule.tile.rows);
  return {.extent = extent,
          .padded_extent = static_cast<int>(round_up(extent, 8)),
          .lines = tile.lines[operand],
          .box_lines = tile.lines[operand] / others,
          .last_place = tile.blocks[operand] - 1,
          .stride_bits = operand == 0 ? 0 : std::countr_zero(static_cast<unsigned>(others)),
          .first_receivers = ((1 << others * other_stride) - 1) / ((1 << other_stride) - 1),
          .policy = is_read_once ? CachePolicy::evict_first : CachePolicy::usual};
}

Launch describe(const Product& p, const Schedule& schedule, int fixed_shared_bytes) {
  const HopperTile& tile = hopper_tiles.at(static_cast<std::size_t>(schedule.tile.variant));
  const int cols = schedule.tile.cols;
  const Block partial_sums{schedule.partial_sums,
                           std::int64_t{schedule.slots()} * schedule.tile.rows, cols, cols};
  Launch launch{.sides = {side_of(0, tile, p, schedule), side_of(1, tile, p, schedule)},
                .is_transposed = tile.is_transposed,
                .accumulate = p.accumulate,
                .schedule = schedule,
                .blocks = {p.c, schedule.stream_k_jobs == 0 ? p.c : partial_sums}};
  launch.cluster_bits = std::countr_zero(static_cast<unsigned>(tile.blocks[0] * tile.blocks[1]));
  launch.stage_bytes = (tile.lines[0] + tile.lines[1]) * line_bytes;
  launch.stages =
      min_of((most_shared_bytes - fixed_shared_bytes) / launch.stage_bytes, most_stages);
  // Stages that no slice would use only make the launch slower.
  if (schedule.jobs() == schedule.workers)
    launch.stages = min_of(launch.stages, max_of(schedule.slices, 2));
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

template <typename T, int Cols>
void multiply(const Product& product, const Schedule& schedule, hipStream_t stream) {
  constexpr int fixed_shared_bytes = sizeof(typename Warp<T, Cols>::Shared);
  const Launch launch = describe(product, schedule, fixed_shared_bytes);
  constexpr auto kernel = product_kernel<T, Cols>;
  launch_early<kernel>({.blocks = schedule.workers * launch.cluster_blocks(),
                        .threads = (producer_warps + launch.consumer_warps()) * warp_lanes,
                        .shared_bytes = fixed_shared_bytes + launch.stages * launch.stage_bytes,
                        .cluster_blocks = launch.cluster_blocks()},
                       stream, launch, make_maps<T>(product, launch));
}

}  // namespace
}  // namespace hopper

void multiply_on_hopper(const Product& product, const Schedule& schedule, hipStream_t stream) {
  const int cols = hopper_tiles.at(static_cast<std::size_t>(schedule.tile.variant)).lines[1];
  with_type(product.type, [&]<typename T>(T) {
    with_index<hopper_widths.size()>(cols / hopper_widths[0] - 1, [&](auto index) {
      constexpr int width = hopper_widths[index];
      if constexpr (depth_contiguous<T> && has_hopper_width(!is_narrow<T>, width)) {
        hopper::multiply<T, width>(product, schedule, stream);
      }
    });
  });
}

}  // namespace clusterbench::kernels
