#include "base/array.hpp"

#include <atomic>
#include <cmath>

#include "support/helpers.hpp"

namespace clusterbench::test {
namespace {

TEST(Array, NewElementsAreZeroEvenWhereOthersWere) {
  for (const std::int64_t count : {5, 1 << 20}) {
    Array<double> array(count, 7);
    array.set_count(2);
    array.set_count(count);
    EXPECT_EQ(std::ranges::count(array, 0), count - 2);
    EXPECT_EQ(std::ranges::count(Array<double>(count), 0), count);
  }
}

TEST(Array, IsMadeAndCopiedWholeBySeveralThreads) {
  const auto array = Array<std::int64_t>::of(1'000'003, [](std::int64_t i) { return 3 * i; });
  Array<std::int64_t> copy{1};
  copy = array;
  ASSERT_EQ(copy.count(), 1'000'003);
  for (std::int64_t i = 0; i < copy.count(); ++i) ASSERT_EQ(copy[i], 3 * i);
  EXPECT_EQ(largest_of(copy.count(),
                       [&](std::int64_t i) {
                         return i == 999'999 ? 2 : i % 2 == 0 ? std::nan("") : 1;
                       }),
            2);
}

TEST(InParallel, PassesOnAnErrorOfAnyThreadOnceAllHaveEnded) {
  std::atomic ended = 0;
  EXPECT_EQ(error_of([&] {
              in_parallel(3, 3, [&](Range range) {
                if (range.begin == 1) throw failure("no room");
                ++ended;
              });
            }),
            "exit 1: no room");
  EXPECT_EQ(ended, 2);
}

}  // namespace
}  // namespace clusterbench::test
