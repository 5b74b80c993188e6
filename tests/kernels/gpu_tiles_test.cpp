// Timing may choose any tile, so each is run on the GPU.
#include "base/units.hpp"
#include "benchmarks/matmul/check.hpp"
#include "device/gpu/runtime.hpp"
#include "device/gpu/vendor.hpp"
#include "kernels/contract.hpp"
#include "kernels/matmul/launchers.hpp"
#include "support/reference_product.hpp"

namespace clusterbench::test {
namespace {

class SpecialTiles : public Contract {
 protected:
  /// Each worker gets a whole tile and then a share of the rest. If it takes only one piece, that
  /// is one or the other. The second step adds to C.
  void expect_right(const kernels::ScheduledKernel& kernel, ElementType type,
                    const kernels::TileOption& option) {
    const kernels::Tile& tile = option.tile;
    const std::int64_t depth = dice_.roll(2 * tile.slice_depth + 1, 7L * tile.slice_depth);
    const Shape shape{dice_.roll(tile.rows + 1, 2L * tile.rows),
                      dice_.roll(3 * tile.cols + 1, 4L * tile.cols), 2 * depth};
    const ProductInputs inputs(type, shape.k, 9, depth);
    ProductBlocks blocks(device(), plan_alone(shape, type, depth), inputs);
    const Buffer<std::byte> scratch(device(), 5 * size_of(sum_type(type)) * tile.rows * tile.cols);
    device().queue().fill(scratch.data(), std::byte{0xff}, scratch.span().size);
    kernels::Schedule schedule{.tile = tile,
                               .order = {2, 4, 2},
                               .slices = narrow<int>(ceil_div(depth, tile.slice_depth)),
                               .workers = 3};
    schedule.share(2, option.takes_one_piece ? 4 : 3, scratch.data());
    if (option.takes_one_piece) schedule.workers = schedule.jobs();
    blocks.poison();
    for (const int step : {0, 1}) {
      kernel.multiply(blocks.product_of(blocks.results().front(), step), schedule,
                      gpu::stream_of(device().queue()));
      gpu::check_launch();
    }
    EXPECT_TRUE(check_product(device(), inputs, blocks).is_right())
        << name_of(type) << " in tile " << tile.variant << ", "
        << format_shape(shape.m, shape.n, shape.k);
  }

  Dice dice_{33};
};

TEST_P(SpecialTiles, AreAllRight) {
  const kernels::ScheduledKernel* kernel =
      gpu::vendor::special_product(device().facts().architecture.value_or(""));
  if (engine() != Engine::gpu || kernel == nullptr)
    GTEST_SKIP() << "the device has no kernel of its own";
  for (const ElementType type : element_types) {
    if (!is_depth_contiguous(type)) continue;
    const std::vector<kernels::TileOption> options = kernel->options(type, 0);
    const std::int64_t sample = is_under_racecheck() ? 4 : 100;
    const std::int64_t one_in = is_sanitized() ? std::ssize(options) / sample : 1;
    for (const kernels::TileOption& option : options) {
      if (dice_.roll(1, one_in) == 1) expect_right(*kernel, type, option);
    }
  }
}

INSTANTIATE_CONTRACT(SpecialTiles);

}  // namespace
}  // namespace clusterbench::test
