#include "benchmarks/sort/check.hpp"
#include "benchmarks/sort/merger.hpp"
#include "kernels/contract.hpp"
#include "support/reference_sort.hpp"

namespace clusterbench::test {
namespace {

class Sort : public Contract {
 protected:
  static std::vector<SortKernel> kernels() {
    if (engine() == Engine::host) return {SortKernel::cpu};
    if (engine() == Engine::shim) return {SortKernel::naive, SortKernel::tuned, SortKernel::radix};
    return {SortKernel::naive, SortKernel::tuned, SortKernel::radix, SortKernel::vendor};
  }

  void sort(SortKernel kernel, KeyBlock& block) {
    const Buffer<std::byte> scratch(device(),
                                    device().sorting().scratch_bytes(kernel, block.keys()));
    const Sorter sorter = device().sorting().prepare(kernel, block.keys(), scratch.data());
    block.now_at(sorter(block.keys().data, block.spare().data));
  }

  void expect_sorts(const std::vector<SortKernel>& kernels, KeyType type, Order order,
                    const HostKeys& input) {
    const HostKeys expected = sorted(input, type, order);
    for (const SortKernel kernel : kernels) {
      KeyBlock block(device(), {nullptr, std::ssize(input), type, order}, !sorts_in_place(kernel));
      put_keys(device().queue(), block.keys(), input);
      sort(kernel, block);
      EXPECT_TRUE(get_keys(device().queue(), block.keys()) == expected)
          << name_of(kernel) << ", " << describe(block.keys());
    }
  }

  HostKeys merged(const HostKeys& first, const HostKeys& second, KeyType type, Order order) {
    const KeyBlock a(device(), {nullptr, std::ssize(first), type, order}, false);
    const KeyBlock b(device(), {nullptr, std::ssize(second), type, order}, false);
    const KeyBlock both(device(), {nullptr, a.keys().size + b.keys().size, type, order}, false);
    put_keys(device().queue(), a.keys(), first);
    put_keys(device().queue(), b.keys(), second);
    // In two launches, of which the second has two merges.
    Merger merger(device(), both.keys(), 2);
    const std::int64_t one = dice_.roll(0, both.keys().size);
    const std::int64_t two = dice_.roll(one, both.keys().size);
    const auto part = [&](std::int64_t begin, std::int64_t end) {
      return Merge{a.keys(), b.keys(), both.keys().data, begin, end};
    };
    merger.merge({part(0, one)});
    merger.merge({part(one, two), part(two, both.keys().size)});
    return get_keys(device().queue(), both.keys());
  }

  /// What the verifier says of `result` as the sorted form of `input`.
  std::string verdict(const HostKeys& input, const HostKeys& result, KeyType type, Order order) {
    const auto digest = [&](const HostKeys& keys, std::uint64_t input_hash) {
      const KeyBlock block(device(), {nullptr, std::ssize(keys), type, order}, false);
      put_keys(device().queue(), block.keys(), keys);
      return digest_keys(device(), block.keys(), input_hash);
    };
    const KeyDigest own = digest(result, digest(input, 0).tally.hash);
    return check_order(own, 0) + check_together({own}, 0, std::ssize(input));
  }

  Dice dice_{11};
};

TEST_P(Sort, MatchesStdSortForEveryTypeOrderAndDistribution) {
  for (const SortKernel kernel : kernels()) {
    const bool is_slow = engine() == Engine::shim && kernel == SortKernel::naive;
    for (const KeyType type : key_types) {
      for (const Order order : orders) {
        for (const Distribution distribution : distributions) {
          const KeySource source{distribution, dice_.roll(1, is_slow ? 300 : 20'000), 3};
          expect_sorts({kernel}, type, order, input_of(source, type, order));
        }
      }
    }
  }
}

TEST_P(Sort, KeepsKeysThatEqualTheMissingOnes) {
  for (const SortKernel kernel : kernels()) {
    const bool is_slow = engine() == Engine::shim && kernel == SortKernel::naive;
    for (const std::int64_t size : {1, 2, 3, is_slow ? 129 : 4097}) {
      for (const KeyType type : key_types) {
        const HostKeys extremes = extremes_of(type);
        HostKeys input(static_cast<std::size_t>(size));
        for (std::uint64_t& key : input) key = at(extremes, dice_.roll(0, 5));
        for (const Order order : orders) expect_sorts({kernel}, type, order, input);
      }
    }
  }
}

// The shim gets to these tile shapes with fewer keys, in shim_sort_test.cpp.
TEST_P(Sort, IsRightAtTheSizesOfTheLargerTiles) {
  if (engine() != Engine::gpu) GTEST_SKIP() << "only a GPU is fast enough";
  std::vector large_kernels{SortKernel::radix};
  if (!is_under_racecheck()) large_kernels.push_back(SortKernel::tuned);
  for (const auto& [type, size] : {std::pair(KeyType::u64, (1 << 20) + 77),
                                   {KeyType::u64, (1 << 22) + 5},
                                   {KeyType::f32, (1 << 21) + 1},
                                   {KeyType::u32, (1 << 25) + 12'345}}) {
    if (is_under_racecheck() && size > 1 << 23) continue;
    expect_sorts(large_kernels, type, Order::decreasing,
                 input_of({Distribution::uniform, size, 4}, type, Order::decreasing));
  }
}

TEST_P(Sort, MergesRunsOfAnyLengths) {
  for (const KeyType type : key_types) {
    for (const Order order : orders) {
      for (const Distribution distribution : distributions) {
        const HostKeys all = input_of({distribution, dice_.roll(1, 15'000), 5}, type, order);
        const std::array cuts{0L, std::ssize(all), dice_.roll(0, std::ssize(all))};
        const auto cut = all.begin() + at(cuts, std::min(2L, dice_.roll(0, 6)));
        EXPECT_TRUE(merged(sorted({all.begin(), cut}, type, order),
                           sorted({cut, all.end()}, type, order), type,
                           order) == sorted(all, type, order))
            << name_of(type) << " " << name_of(order) << " " << name_of(distribution);
      }
    }
  }
}

// A faulty GPU must end as a wrong result and not as a crash. The sanitizers watch the accesses.
TEST_P(Sort, MergesRunsThatAreNotSortedWithinTheirMemory) {
  for (const Distribution distribution : {Distribution::uniform, Distribution::reversed}) {
    const auto run = [&](std::int64_t size, std::uint64_t seed) {
      return input_of({distribution, size, seed}, KeyType::u64, Order::increasing);
    };
    const HostKeys result = merged(run(20'001, 1), run(17'000, 2), KeyType::u64, Order::increasing);
    EXPECT_FALSE(std::ranges::is_sorted(result));
  }
}

TEST_P(Sort, CountsTheKeysUpToAnyOrdinal) {
  const HostKeys keys =
      sorted(input_of({Distribution::few, 3000, 2}, KeyType::u32, Order::increasing), KeyType::u32,
             Order::increasing);
  const KeyBlock block(device(), {nullptr, std::ssize(keys)}, false);
  put_keys(device().queue(), block.keys(), keys);
  const std::vector<std::uint64_t> probes{0, 4, 9, 0xffffffff};
  const Buffer<std::uint64_t> ordinals(device(), 4);
  const Buffer<std::int64_t> counts(device(), 4);
  upload(device().queue(), ordinals.data(), probes);
  device().elements().generate(CountKeys{block.keys(), ordinals.data(), counts.data(), 4});
  const auto up_to = [&](std::uint64_t key) {
    return std::ranges::upper_bound(keys, key) - keys.begin();
  };
  EXPECT_THAT(download(device().queue(), counts.span()),
              ElementsAre(up_to(0), up_to(4), 3000, 3000));
}

TEST_P(Sort, MakesAnyPartOfTheInputOnTheDevice) {
  for (const KeyType type : key_types) {
    for (const Distribution distribution : distributions) {
      const KeySource source{distribution, 3000, 9};
      const KeyBlock block(device(), {nullptr, 2300, type, Order::decreasing}, false);
      device().elements().generate(MakeKeys{block.keys(), source, 700});
      const HostKeys all = input_of(source, type, Order::decreasing);
      EXPECT_TRUE(get_keys(device().queue(), block.keys()) ==
                  HostKeys(all.begin() + 700, all.end()));
    }
  }
}

TEST_P(Sort, TheVerifierCatchesSwappedLostAndDuplicatedKeys) {
  for (const KeyType type : key_types) {
    const Order order = at(orders, dice_.roll(0, 1));
    const HostKeys input = input_of({Distribution::uniform, 2500, 6}, type, order);
    const HostKeys right = sorted(input, type, order);
    EXPECT_EQ(verdict(input, right, type, order), "");
    for (const std::size_t i : {0UL, 255UL, 2498UL}) {
      HostKeys swapped = right;
      std::swap(swapped[i], swapped[i + 1]);
      EXPECT_EQ(verdict(input, swapped, type, order),
                fmt::format("1 key out of order, the last at index {}", i + 1));
      HostKeys duplicated = right;
      duplicated[i] = duplicated[i + 1];
      EXPECT_THAT(verdict(input, duplicated, type, order), HasSubstr("the hash differs"));
    }
    EXPECT_EQ(verdict(input, {right.begin() + 1, right.end()}, type, order),
              "the result has 2499 keys, not 2500");
  }
}

INSTANTIATE_CONTRACT(Sort);

}  // namespace
}  // namespace clusterbench::test
