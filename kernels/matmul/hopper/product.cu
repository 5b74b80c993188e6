// The tuned product on Hopper's matrix cores. In each block of a persistent grid, two threads
// produce slices of A and B, and up to three warpgroups consume them.
#include "kernels/matmul/hopper/description.hpp"
#include "kernels/matmul/hopper/double_warp.hpp"
#include "kernels/matmul/hopper/narrow_warp.hpp"
#include "kernels/matmul/launchers.hpp"
#include "kernels/portability/overlap.hpp"

namespace clusterbench::kernels {
namespace hopper {
namespace {

/// Registers change hands between whole warpgroups, so the producer has one to itself.
constexpr int producer_warps = 4;

template <typename T, int Cols>
using Warp = std::conditional_t<is_narrow<T>, NarrowWarp<T, Cols>, DoubleWarp<Cols>>;

template <typename T, int Cols>
constexpr int most_lines = most_hopper_lines(!is_narrow<T>, Cols);

template <typename T, int Cols>
__global__ void __launch_bounds__((producer_warps + most_lines<T, Cols> / warp_lines) * warp_lanes,
                                  1)
    product_kernel(const __grid_constant__ Launch launch, const __grid_constant__ Maps maps) {
  extern __shared__ __align__(pattern_bytes) std::byte memory[];
  auto& ring = *reinterpret_cast<Ring*>(memory);
  const int warp = uniform(static_cast<int>(threadIdx.x / warp_lanes));
  const bool leads = threadIdx.x % warp_lanes == 0;
  // Narrow tiles need no more registers than they start with.
  constexpr bool moves_registers = Cols > (is_narrow<T> ? 96 : 64);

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
      if (leads) ring.make_barriers(launch, operand == 0);
      if (launch.cluster_bits > 0) ptx::publish_barriers();
      ptx::prefetch(maps.operands[operand].last_box);
      ptx::prefetch(maps.blocks[operand]);
    }
    __syncwarp();
    arrive();
    if constexpr (moves_registers) ptx::lower_registers_to<24>();
    if (warp >= 2) return await_barriers();
    Producer producer(ring, launch, maps, operand, line_bytes / sizeof(T));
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
    if constexpr (moves_registers)
      ptx::raise_registers_to<consumer_registers(most_lines<T, Cols>)>();
    Warp<T, Cols> consumer(ring, launch, maps, warp - producer_warps);
    await_barriers();
    Pieces pieces(launch);
    do {
      consumer.compute(pieces);
    } while (pieces.any_left());
    invite_next_kernel();
    consumer.finish();
  }
}

template <typename T, int Cols>
void multiply(const Product& product, const Schedule& schedule, hipStream_t stream) {
  const Launch launch = describe<Warp<T, Cols>>(product, schedule);
  const int ring_bytes =
      int{sizeof(Ring)} + launch.stages * launch.stage_bytes + launch.inbox_bytes;
  constexpr auto kernel = product_kernel<T, Cols>;
  launch_early<kernel>({.blocks = schedule.workers * launch.cluster_blocks(),
                        .threads = (producer_warps + launch.consumer_warps()) * warp_lanes,
                        .shared_bytes = ring_bytes + Warp<T, Cols>::room_bytes(launch),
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
      if constexpr (depth_contiguous<T> && hopper::most_lines<T, width> != 0) {
        hopper::multiply<T, width>(product, schedule, stream);
      }
    });
  });
}

}  // namespace clusterbench::kernels
