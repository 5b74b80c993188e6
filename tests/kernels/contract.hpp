#pragma once

#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "support/helpers.hpp"

namespace clusterbench::test {

enum class Engine { host, shim, gpu };

/// So few that small matrices fill the shim's device.
inline constexpr int shim_sparse_units = 2;

/// A backend that must keep the contract.
struct Target {
  std::string name;
  Engine engine;
  std::function<std::unique_ptr<Device>()> open;  ///< gives null if this machine has none

  friend std::ostream& operator<<(std::ostream& out, const Target& target) {
    return out << target.name;
  }
};

/// tests/sanitize names its tool. All make a launch slow, and racecheck follows only about 10^9
/// multiplications a second.
inline bool is_sanitized() { return process_environment("TEST_SANITIZER").has_value(); }
inline bool is_under_racecheck() { return process_environment("TEST_SANITIZER") == "racecheck"; }

/// Each test program defines its own.
std::vector<Target> targets();

class Contract : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override {
    device_ = GetParam().open();
    if (!device_) GTEST_SKIP() << "this machine or build has no GPU";
  }

  Device& device() { return *device_; }
  static Engine engine() { return GetParam().engine; }

 private:
  std::unique_ptr<Device> device_;
};

}  // namespace clusterbench::test

#define INSTANTIATE_CONTRACT(Suite)                                 \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(targets()), \
                           testing::PrintToStringParamName())
