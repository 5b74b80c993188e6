#include "device/elements.hpp"

#include <algorithm>

#include "device/buffer.hpp"

namespace clusterbench {

Tally tally_of(Device& device, const Inspection& job, Tally* room) {
  constexpr std::int64_t elements_per_tally = 256;
  const std::int64_t size = std::visit([](const auto& held) { return held.size(); }, job);
  const auto count =
      std::min<std::int64_t>(round_up(size / elements_per_tally + 1, 8), max_tallies);
  const Buffer<Tally> own(device, room == nullptr ? count : 0);
  const Span<Tally> tallies{room == nullptr ? own.data() : room, count};
  device.queue().fill(tallies.data, std::byte{0}, tallies.bytes());
  device.elements().inspect(job, tallies.data, narrow<int>(count));
  Tally sum;
  for (const Tally& tally : download(device.queue(), tallies)) sum += tally;
  if (sum.count != size) throw device_error("the check reached {} of {} elements", sum.count, size);
  return sum;
}

}  // namespace clusterbench
