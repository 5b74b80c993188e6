#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

namespace clusterbench {

/// For each problem, which of a kernel's methods solves it. A problem's name has no line break,
/// and where two devices of one model have the same name, they number their methods alike.
using MethodChoices = std::map<std::string, int>;

/// The choices that a device has made by timing. Devices that are compared must run the same
/// methods, so their ranks agree on them.
class MethodBook {
 public:
  /// The choice for a problem, which `adopt` may change later. The reference stays valid.
  const int& propose(const std::string& problem, int method) {
    recent_.insert(problem);
    return choices_[problem] = method;
  }

  /// What was proposed since the last call.
  MethodChoices take_proposals() {
    MethodChoices proposals;
    for (const std::string& problem : std::exchange(recent_, {}))
      proposals[problem] = choices_.at(problem);
    return proposals;
  }

  void adopt(const MethodChoices& agreed) {
    for (const auto& [problem, method] : agreed) choices_.at(problem) = method;
  }

 private:
  MethodChoices choices_;
  std::set<std::string> recent_;
};

}  // namespace clusterbench
