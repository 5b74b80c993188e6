#pragma once

#include "benchmarks/burn/link_load.hpp"

namespace clusterbench {

/// One kind of work in a burn.
struct BurnKind {
  std::string name;
  std::string metric;
  double share = 1;  ///< of a usual turn's time
  /// Each lap over the memory has inputs of its own. The workload must have an `output`.
  std::function<std::unique_ptr<Workload>(Device&, std::uint64_t lap)> make;
};

/// Takes the kinds in turns, and is timed by the first. It leaves out any other that the device
/// lacks. `links` may be null.
std::unique_ptr<Workload> make_burn_workload(Device& device, const std::vector<BurnKind>& kinds,
                                             std::int64_t store_bytes,
                                             std::unique_ptr<LinkLoad> links);

}  // namespace clusterbench
