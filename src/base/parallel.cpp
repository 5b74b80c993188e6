#include "base/parallel.hpp"

#include <sched.h>

#include <future>
#include <vector>

namespace clusterbench {

void in_parallel(int threads, std::int64_t count, const RangeBody& body) {
  const std::int64_t parts = std::clamp<std::int64_t>(count, 1, threads);
  std::vector<std::future<void>> helpers;
  for (std::int64_t part = 1; part < parts; ++part)
    helpers.push_back(std::async(std::launch::async, std::cref(body), part_of(count, parts, part)));
  body(part_of(count, parts, 0));
  for (std::future<void>& helper : helpers) helper.get();
}

void on_own_cores(std::int64_t count, const RangeBody& body, std::int64_t weight) {
  constexpr std::int64_t least_work = 1 << 17;
  // More gain little, because the memory limits them.
  constexpr std::int64_t most_threads = 16;
  const std::int64_t wanted = std::min(count * weight / least_work, most_threads);
  cpu_set_t cores{};
  if (wanted < 2 || sched_getaffinity(0, sizeof cores, &cores) != 0) return body({0, count});
  in_parallel(std::min(static_cast<int>(wanted), CPU_COUNT(&cores)), count, body);
}

}  // namespace clusterbench
