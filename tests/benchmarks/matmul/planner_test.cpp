#include "kernels/matmul/planner.hpp"

#include <map>
#include <set>

#include "kernels/matmul/tile_options.hpp"
#include "support/reference_product.hpp"

namespace clusterbench::test {
namespace {

using namespace kernels;

constexpr Resources h100{132, 227 << 10, nullptr, 64 << 20};

Product product_of(ElementType type, const Shape& shape) {
  return {type, panel_at(nullptr, type, shape.m, shape.k),
          panel_at(nullptr, type, shape.n, shape.k), block_at(nullptr, type, shape.m, shape.n)};
}

Schedule plan_product(const std::vector<TileOption>& options, const Product& product,
                      const Resources& resources) {
  return promising_schedules(options, product, resources).front();
}

Schedule planned_on_h100(ElementType type, const Shape& shape) {
  const auto options = type == ElementType::f32 ? register_options : hopper_options;
  return plan_product(options(type, h100.shared_bytes), product_of(type, shape), h100);
}

void expect_every_slice_once(const Schedule& schedule) {
  std::map<std::pair<int, int>, std::vector<Piece>> tiles;
  for (int place = 0; place < schedule.jobs(); ++place) {
    for (int index = 0; index < Schedule::most_pieces; ++index) {
      const Piece piece = schedule.piece(schedule.job_for_shared_reads(place), index);
      ASSERT_TRUE(index > 0 || piece.slices > 0);
      if (piece.slices > 0) tiles[{piece.row, piece.col}].push_back(piece);
    }
  }
  ASSERT_EQ(std::ssize(tiles), schedule.order.tiles());
  int last_slot = -1;
  for (int index = 0; index < std::ssize(tiles); ++index) {
    const int shared = index - schedule.whole_tiles;
    int next = 0;
    for (const Piece& piece : tiles.at({schedule.whole(index).row, schedule.whole(index).col})) {
      ASSERT_EQ(piece.first_slice, next);
      next += piece.slices;
      if (shared < 0) {
        ASSERT_EQ(piece.slot, Piece::in_c);
        continue;
      }
      // The kernel that adds them takes every slot from that of the first slice to that of the
      // last.
      ASSERT_TRUE(piece.first_slice == 0 ? piece.slot > last_slot : piece.slot == last_slot + 1);
      ASSERT_EQ(piece.slot == schedule.first_slot(shared), piece.first_slice == 0);
      ASSERT_EQ(piece.slot == schedule.last_slot(shared), next == schedule.slices);
      last_slot = piece.slot;
    }
    ASSERT_EQ(next, schedule.slices);
  }
  ASSERT_LT(last_slot, schedule.slots());
}

TEST(ProductSchedules, GiveEachDieOneRunOfTiles) {
  Dice dice(32);
  for (int trial = 0; trial < 200; ++trial) {
    const auto roll = [&](int least, int most) { return static_cast<int>(dice.roll(least, most)); };
    const int dies = roll(1, 8);
    Schedule schedule{.order = {roll(2, 30), roll(2, 30), 2}, .slices = 9, .dies = Divisor(dies)};
    if (trial % 2 == 0) schedule.share(3, 7, nullptr);
    std::set<int> jobs;
    for (int block = 0; block < schedule.jobs(); ++block) {
      jobs.insert(schedule.job_for_dies(block));
      if (block + dies >= schedule.whole_tiles) continue;
      ASSERT_EQ(schedule.job_for_dies(block + dies), schedule.job_for_dies(block) + 1);
    }
    ASSERT_EQ(std::ssize(jobs), schedule.jobs());
    ASSERT_EQ(*jobs.rbegin(), schedule.jobs() - 1);
  }
}

TEST(ProductSchedules, FollowTheFactsOfTheDevice) {
  const DeviceFacts mi300x{.architecture = "gfx942",
                           .compute_units = 304,
                           .cache_bytes = 256 << 20,
                           .clock_hz = 2'100'000'000,
                           .memory_bytes_per_s = 5'300'000'000'000};
  const Resources known = with_facts(h100, mi300x, ElementType::bf16);
  EXPECT_EQ(known.dies, 8);
  EXPECT_NEAR(known.speeds.unit, 0.53, 0.01);
  EXPECT_NEAR(known.speeds.memory, 1.1, 0.01);
  EXPECT_GT(known.cache_bytes, 200e6);
  EXPECT_EQ(with_facts(h100, {}, ElementType::i32).speeds.unit, 1);

  // Where the cache is slow, a larger tile is worth its idle units.
  const auto area_with = [](double cache) {
    Resources resources = h100;
    resources.speeds.cache = cache;
    const Tile tile = plan_product(mma_options_within(ElementType::bf16, 48 << 10),
                                   product_of(ElementType::bf16, {704, 704, 512}), resources)
                          .tile;
    return tile.rows * tile.cols;
  };
  EXPECT_GT(area_with(0.01), area_with(1));
}

TEST(ProductLayout, OnAmdNoLongLineIsAMultipleOf512Bytes) {
  for (std::int64_t elements = 1024; elements < 20'000; ++elements) {
    const std::int64_t padded = padded_line(ElementType::bf16, elements, true);
    ASSERT_TRUE(padded % 256 != 0 && padded % 64 == 0 && padded - elements < 128) << elements;
    ASSERT_GE(padded, padded_line(ElementType::bf16, elements - 1, true));
  }
  EXPECT_EQ(padded_line(ElementType::f32, 8192, false), 8192);
}

TEST(ProductSchedules, CoverEverySliceOnceWithinTheirResources) {
  Dice dice(4);
  int splits = 0;
  for (int round = 0; round < 300; ++round) {
    const auto roll = [&](int high) { return static_cast<int>(dice.roll(1, high)); };
    TileOption option{{0, 16 * roll(8), 32 * roll(4), 16}, roll(2), roll(4)};
    option.shares_reads = round % 2 == 0;
    option.takes_one_piece = round % 5 == 0;
    Product product = product_of(ElementType::f32, {roll(1500), roll(1500), roll(1 << roll(30))});
    product.spare_units = roll(9) - 1;
    const Resources resources{roll(140), 0, nullptr, roll(16 << 20)};
    for (const Schedule& schedule : schedules_of(option, product, resources)) {
      ASSERT_NO_FATAL_FAILURE(expect_every_slice_once(schedule));
      ASSERT_LE(4L * schedule.slots() * option.tile.rows * option.tile.cols,
                resources.scratch_bytes);
      ASSERT_TRUE(schedule.workers >= std::max(1, schedule.stream_k_jobs) &&
                  schedule.workers <= schedule.jobs());
      ASSERT_LE(schedule.workers * option.units,
                std::max(resources.units - product.spare_units, option.units) * option.resident);
      ASSERT_TRUE(!option.takes_one_piece ||
                  (schedule.workers == schedule.jobs() && schedule.is_in_step()));
      splits += schedule.stream_k_jobs > 0 ? 1 : 0;
    }
  }
  EXPECT_GT(splits, 500);
}

TEST(ProductPlanner, SplitsKWhereTilesAreFewAndDeep) {
  for (const ElementType type : {ElementType::f32, ElementType::f64, ElementType::bf16}) {
    const Schedule deep = planned_on_h100(type, {256, 256, 65536});
    EXPECT_EQ(deep.whole_tiles, 0) << name_of(type);
    EXPECT_GE(deep.stream_k_jobs, 7 * deep.order.tiles()) << name_of(type);
    EXPECT_EQ(planned_on_h100(type, {5000, 5000, 32}).stream_k_jobs, 0) << name_of(type);
  }
}

TEST(ProductSchedules, GiveTheSameSlicesToNeighboursThatShareTheirReads) {
  const auto first_slices = [](bool shares_reads) {
    const Schedule halves = schedules_of({.tile = {0, 128, 128, 64}, .shares_reads = shares_reads},
                                         product_of(ElementType::bf16, {256, 256, 8192}), h100)
                                .at(1);
    std::vector<int> firsts;
    firsts.reserve(static_cast<std::size_t>(halves.jobs()));
    for (int place = 0; place < halves.jobs(); ++place)
      firsts.push_back(halves.piece(halves.job_for_shared_reads(place), 0).first_slice);
    return firsts;
  };
  EXPECT_THAT(first_slices(true), testing::ElementsAre(0, 0, 0, 0, 64, 64, 64, 64));
  EXPECT_THAT(first_slices(false), testing::ElementsAre(0, 64, 0, 64, 0, 64, 0, 64));
}

TEST(ProductPlanner, ProposesManyTilesForAShortProductAndOneForALongOne) {
  const auto tiles_for = [](std::int64_t side) {
    std::set<int> variants;
    for (const Schedule& schedule :
         promising_schedules(hopper_options(ElementType::bf16, 0),
                             product_of(ElementType::bf16, {side, side, side}), h100))
      variants.insert(schedule.tile.variant);
    return variants.size();
  };
  EXPECT_THAT(tiles_for(1000), AllOf(testing::Ge(20), testing::Le(64)));
  EXPECT_EQ(tiles_for(8192), 1);
}

TEST(ProductPlanner, ProposesToSplitKInsideAClusterForFewRows) {
  const auto has_layers = [](const Schedule& schedule) {
    return hopper_tiles.at(static_cast<std::size_t>(schedule.tile.variant)).layers > 1;
  };
  EXPECT_TRUE(has_layers(planned_on_h100(ElementType::bf16, {16, 4096, 4096})));
  EXPECT_FALSE(has_layers(planned_on_h100(ElementType::bf16, {4096, 4096, 4096})));
}

TEST(ProductPlanner, StreamsOnlyAnOperandThatIsReadOnceAndCannotStayInTheCache) {
  const auto streamed = [](const Shape& shape) {
    return planned_on_h100(ElementType::bf16, shape).streamed;
  };
  EXPECT_EQ(streamed({64, 4096, 4096}), Streamed::none);
  EXPECT_EQ(streamed({4096, 64, 4096}), Streamed::none);
  EXPECT_EQ(streamed({64, 14336, 4096}), Streamed::b);
  EXPECT_EQ(streamed({131072, 64, 4096}), Streamed::a);
  EXPECT_EQ(streamed({912, 336, 26028}), Streamed::a);
  EXPECT_EQ(streamed({8192, 8192, 8192}), Streamed::none);
}

TEST(ProductPlanner, SharesARaggedLastWave) {
  const Schedule schedule = planned_on_h100(ElementType::f32, {8192, 8192, 8192});
  EXPECT_EQ(schedule.whole_tiles % h100.units, 0);
  EXPECT_GE(schedule.stream_k_jobs, h100.units - 8);
}

TEST(ProductPlanner, FitsTheTileToTheShape) {
  for (const ElementType type : {ElementType::f32, ElementType::bf16}) {
    const auto tile_for = [&](const Shape& shape) { return planned_on_h100(type, shape).tile; };
    EXPECT_GE(tile_for({8192, 8192, 8192}).rows * tile_for({8192, 8192, 8192}).cols, 128 * 128);
    EXPECT_LE(tile_for({512, 512, 512}).rows * tile_for({512, 512, 512}).cols, 64 * 128);
    EXPECT_LE(tile_for({16, 65536, 1024}).rows, 64);
    EXPECT_LE(tile_for({65536, 32, 1024}).cols, 64);
  }
}

TEST(ProductPlanner, HasAScheduleForEveryCardAndExtremeShapes) {
  for (const ElementType type : element_types) {
    for (const int shared_bytes : {32 << 10, 33 << 10, 54 << 10}) {
      const auto options =
          (is_depth_contiguous(type) ? mma_options_within : register_options)(type, shared_bytes);
      for (const Shape& shape :
           {Shape{1, 1, 1}, {1, 1, 2'000'000'000}, {2'000'000'000, 1, 1}, {500'000, 500'000, 1}}) {
        const Schedule schedule =
            plan_product(options, product_of(type, shape), {1, shared_bytes, nullptr, 1 << 20});
        const Piece last = schedule.whole(schedule.order.tiles() - 1);
        ASSERT_TRUE(last.row < shape.m && last.row + schedule.tile.rows >= shape.m);
        ASSERT_TRUE(last.col < shape.n && last.col + schedule.tile.cols >= shape.n);
        ASSERT_GE(std::int64_t{schedule.slices} * schedule.tile.slice_depth, shape.k);
      }
    }
  }
}

}  // namespace
}  // namespace clusterbench::test
