#include <hip/hip_runtime.h>

#include "kernels/sort/launchers.hpp"
#include "support/reference_sort.hpp"

namespace clusterbench::test {
namespace {

TEST(TunedSort, IsRightInEveryTileShapeAtBothWarpWidths) {
  Dice dice(2);
  for (const TileShape& shape : tile_shapes) {
    for (const int width : {32, 64}) {
      warpSize = width;
      const std::int64_t size = width == 32 ? (4 << shape.bits) + 1 : dice.roll(3, 7 << shape.bits);
      const KeyType type = shape.key_bytes == 8 ? KeyType::u64 : KeyType::f32;
      const HostKeys input = input_of({Distribution::uniform, size, 8}, type, Order::increasing);
      with_word(type, [&]<typename Word>(Word) {
        std::vector<Word> words(input.begin(), input.end());
        kernels::sort_tuned({words.data(), size, type}, shape, plan_passes(size, shape), nullptr);
        EXPECT_TRUE(std::ranges::equal(words, sorted(input, type, Order::increasing)))
            << size << " keys in tiles of 2^" << shape.bits;
      });
    }
  }
}

namespace radix = kernels::radix;

class RadixSort : public testing::Test {
 protected:
  void TearDown() override { block_order = nullptr; }

  /// Gives the places that got a pass.
  static std::uint64_t expect_sorts(const HostKeys& input, KeyType type, Order order,
                                    const radix::Shape& shape) {
    const std::int64_t size = std::ssize(input);
    std::vector<std::byte> scratch(static_cast<std::size_t>(radix::scratch_bytes(size, shape)),
                                   std::byte{0xff});
    with_word(type, [&]<typename Word>(Word) {
      std::vector<Word> words(input.begin(), input.end());
      std::vector<Word> spare(words.size());
      const Keys keys{words.data(), size, type, order};
      kernels::sort_radix(keys, spare.data(), scratch.data(), shape, nullptr);
      EXPECT_TRUE(std::ranges::equal(words, sorted(input, type, order)))
          << describe(keys) << ", in tiles of " << shape.tile_size() << " and warps of "
          << warpSize;
    });
    return reinterpret_cast<const radix::Census*>(scratch.data())->passes;
  }

  /// Random keys, in which only the bits of `mask` vary.
  static HostKeys masked(std::int64_t size, std::uint64_t mask) {
    HostKeys keys = input_of({Distribution::uniform, size, mask}, KeyType::u64, Order::increasing);
    for (std::uint64_t& key : keys) key &= mask;
    return keys;
  }

  static constexpr radix::Shape small = radix::shapes[0];
  Dice dice_{5};
};

TEST_F(RadixSort, IsRightInEveryTileShapeAtBothWarpWidths) {
  for (const radix::Shape& shape : radix::shapes) {
    for (const int width : {32, 64}) {
      warpSize = width;
      const std::int64_t size = shape.tile_size() + (width == 32 ? dice_.roll(1, 999) : 0);
      const KeyType type = shape.key_bytes == 8 ? KeyType::u64 : KeyType::f32;
      const Order order = at(orders, dice_.roll(0, 1));
      expect_sorts(input_of({Distribution::uniform, size, 8}, type, order), type, order, shape);
    }
  }
}

TEST_F(RadixSort, SortsOneTileWithoutAPassOverTheMemory) {
  for (const KeyType type : {KeyType::u32, KeyType::f32, KeyType::u64}) {
    const radix::Shape shape = radix::choose_shape(1, size_of(type), 0);
    for (const std::int64_t size : {1L, dice_.roll(2, 999), std::int64_t{shape.tile_size()}}) {
      warpSize = 32 << dice_.roll(0, 1);
      const Order order = at(orders, dice_.roll(0, 1));
      const auto input =
          input_of({size > 999 ? Distribution::uniform : Distribution::few, size, 8}, type, order);
      EXPECT_EQ(expect_sorts(input, type, order, shape), ~0UL) << "the scratch was written";
    }
  }
}

// The shim runs one block at a time to its end, so a block that waited for another would hang.
TEST_F(RadixSort, FinishesInWhateverOrderTheBlocksRun) {
  constexpr unsigned tiles = 11;
  const HostKeys input = masked(tiles * small.tile_size() - 7, 0xff00'00ff);
  for (const unsigned stride : {tiles - 1, 4U}) {
    warpSize = stride == 4 ? 64 : 32;
    block_order = [=](unsigned turn, unsigned blocks) {
      return blocks == tiles ? (turn + 1) * stride % tiles : turn;
    };
    expect_sorts(input, KeyType::u32, Order::decreasing, small);
  }
}

// With two values in the lowest place, some warps may rank the next in any order, and some not.
TEST_F(RadixSort, KeepsTheOrderOfLowerPlacesWhereItChangesWithinATile) {
  for (const int width : {32, 64}) {
    warpSize = width;
    expect_sorts(masked(3 * small.tile_size(), 0xff01), KeyType::u32, Order::increasing, small);
  }
}

TEST_F(RadixSort, LeavesOutPairsOfPlacesInWhichAllKeysAgree) {
  const radix::Shape shape = radix::choose_shape(2600, 8, 0);
  for (const auto& [mask, passes] : {std::pair(0UL, 0b0UL),
                                     {0xff, 0b11},
                                     {0x0100'0000'0000'0000, 0b1000'0001},
                                     {0x80'0000'1000, 0b1'0010},
                                     {0xff'ffff'00ff, 0b1'1101},
                                     {0xffff'ffff'00ff'ffff, 0b1111'1111}}) {
    EXPECT_EQ(expect_sorts(masked(2600, mask), KeyType::u64, Order::decreasing, shape), passes);
  }
}

}  // namespace
}  // namespace clusterbench::test
