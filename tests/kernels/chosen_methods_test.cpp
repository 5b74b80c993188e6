#include "device/gpu/chosen_methods.hpp"

#include "base/checked.hpp"
#include "device/backends.hpp"
#include "support/device_decorator.hpp"
#include "support/helpers.hpp"

namespace clusterbench::test {
namespace {

/// Its time passes only when a method says so.
class ClockedDevice final : public DeviceDecorator, private Queue {
 public:
  ClockedDevice() : DeviceDecorator(native_backends().open_cpu({})) {}

  Queue& queue() override { return *this; }
  std::unique_ptr<Event> make_event(EventUse /*use*/) override {
    return std::make_unique<Moment>();
  }

  /// Takes the fastest of methods that last these times, or refuse if theirs is 0.
  int choose_among(const std::vector<double>& times) {
    int last = -1;
    std::vector<gpu::Method> methods;
    methods.reserve(times.size());
    for (int method = 0; method < std::ssize(times); ++method) {
      methods.emplace_back([&, method](const Product&) {
        last = method;
        now_ += at(times, method);
        return at(times, method) > 0;
      });
    }
    gpu::ChosenMethods chosen(*this,
                              {"the test", "", [&](const Product&) { return methods; }, true});
    const Product product{.c = {nullptr, 1, 1, 1}};
    chosen.find_fastest(product);
    chosen.multiply(product);
    return last;
  }

  [[nodiscard]] double now() const { return now_; }

 private:
  struct Moment final : Event {
    double time = 0;
    bool reached() override { return true; }
    double seconds_since(Event& start) override { return time - dynamic_cast<Moment&>(start).time; }
  };

  void record(Event& event) override { dynamic_cast<Moment&>(event).time = now_; }
  void copy(void* /*to*/, const void* /*from*/, std::int64_t /*bytes*/) override {}
  void fill(void* /*to*/, std::byte /*value*/, std::int64_t /*bytes*/) override {}
  void wait_for(Event& /*event*/) override {}
  void pause() override {}
  void synchronize() override {}
  bool is_busy() override { return false; }

  double now_ = 0;
};

TEST(ChosenMethods, AreTheFastestOfThoseThatWork) {
  Dice dice(33);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<double> times(static_cast<std::size_t>(dice.roll(1, 64)));
    for (double& time : times)
      time = 1e-6 * static_cast<double>(dice.roll(0, 1) * dice.roll(51, 70));
    const std::int64_t fastest = dice.roll(0, std::ssize(times) - 1);
    at(times, fastest) = 50e-6;
    ASSERT_EQ(ClockedDevice().choose_among(times), fastest);
  }
}

TEST(ChosenMethods, OfAVeryLongProductComeFromTheFirstTwoThatWork) {
  ClockedDevice device;
  EXPECT_EQ(device.choose_among({0, 3, 2, 1}), 2);
  EXPECT_EQ(device.now(), 2 * 3 + 3 * 2);
}

TEST(ChosenMethods, AreLackingIfAllRefuse) {
  EXPECT_THROW(ClockedDevice().choose_among({0, 0}), Unsupported);
}

}  // namespace
}  // namespace clusterbench::test
