#include "benchmarks/burn/result_store.hpp"

#include "support/deferred_device.hpp"
#include "support/device_decorator.hpp"
#include "support/helpers.hpp"

namespace clusterbench::test {
namespace {

/// Remembers its first allocation, which is a store's ring.
class Watched final : public DeviceDecorator {
 public:
  Watched() : DeviceDecorator(make_deferred_device()) {}

  Allocation allocate(std::int64_t bytes) override {
    Allocation memory = DeviceDecorator::allocate(bytes);
    if (ring == nullptr) ring = static_cast<std::byte*>(memory.get());
    return memory;
  }

  void flip(std::byte* byte, std::int64_t bit) {
    const std::byte old = download(queue(), Span<std::byte>{byte, 1}).front();
    queue().fill(byte, old ^ std::byte{1} << bit, 1);
  }

  std::byte* ring = nullptr;
};

TEST(ResultStore, FindsAnyFlippedBitOfAnyCopyThatIsNotYetOverwritten) {
  Dice dice(33);
  for (int trial = 0; trial < 200; ++trial) {
    Watched device;
    const std::int64_t ring_bytes = 16 * dice.roll(8, 40);
    ResultStore store(device, ring_bytes);
    const Buffer<std::byte> result(device, 128);
    std::int64_t start = 0;
    std::int64_t bytes = 0;
    const auto add = [&](const std::string& name) {
      start += round_up(bytes, 16);
      bytes = dice.roll(1, 128);
      device.queue().fill(result.data(), static_cast<std::byte>(dice.roll(0, 255)), bytes);
      store.add(result.span().part(0, bytes), store.checksum_of(result.span().part(0, bytes)),
                name);
    };
    for (std::int64_t i = dice.roll(0, 30); i > 0; --i) add("an early run");
    add("the spoilt run");
    EXPECT_DOUBLE_EQ(store.laps() * static_cast<double>(ring_bytes),
                     static_cast<double>(start + round_up(bytes, 16)));
    device.flip(device.ring + (start + dice.roll(0, bytes - 1)) % ring_bytes, dice.roll(0, 7));
    EXPECT_THAT(error_of([&] {
                  for (int i = 0; i < trial % 2 * 41; ++i) add("a later run");
                  if (trial % 2 == 0) store.check_all();
                }),
                HasSubstr("exit 3: the result of the spoilt run changed"));
  }
}

TEST(ResultStore, TellsResultsApartThatDifferOnlyInTheirOrder) {
  Watched device;
  ResultStore store(device, 16);
  const Buffer<std::byte> result(device, 32);
  const auto checksum_of = [&](const std::vector<std::int64_t>& words) {
    upload(device.queue(), result.data(), words);
    return store.checksum_of(result.span());
  };
  EXPECT_NE(checksum_of({1, 2, 3, 4}), checksum_of({2, 1, 3, 4}));
  EXPECT_NE(checksum_of({1, 2, 3, 4}), checksum_of({3, 4, 1, 2}));
}

}  // namespace
}  // namespace clusterbench::test
