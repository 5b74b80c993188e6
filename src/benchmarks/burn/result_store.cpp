#include "benchmarks/burn/result_store.hpp"

namespace clusterbench {

ResultStore::ResultStore(Device& device, std::int64_t bytes)
    : device_(device), ring_(device, bytes), tallies_(device, max_tallies) {}

std::uint64_t ResultStore::checksum_of(Span<std::byte> result, std::int64_t offset) {
  if (result.size == 0) return 0;
  return tally_of(device_, Checksum{result.data, result.size, offset}, tallies_.data()).hash;
}

void ResultStore::add(Span<std::byte> result, std::uint64_t checksum, std::string name) {
  const std::int64_t start =
      std::exchange(end_, end_ + round_up(result.size, Checksum::word_bytes));
  while (!copies_.empty() && copies_.front().start + ring_.span().size < end_) check_oldest();
  if (copies_.size() == most_copies) check_oldest();
  const auto [first, second] =
      parts_of(copies_.emplace_back(Copy{start, result.size, checksum, std::move(name)}));
  device_.queue().copy(first.data, result.data, first.size);
  device_.queue().copy(second.data, result.data + first.size, second.size);
}

void ResultStore::check_all() {
  while (!copies_.empty()) check_oldest();
}

std::pair<Span<std::byte>, Span<std::byte>> ResultStore::parts_of(const Copy& copy) const {
  const Span<std::byte> ring = ring_.span();
  const std::int64_t first = copy.start % ring.size;
  const std::int64_t before_end = std::min(copy.bytes, ring.size - first);
  return {ring.part(first, before_end), ring.part(0, copy.bytes - before_end)};
}

void ResultStore::check_oldest() {
  const Copy& copy = copies_.front();
  const auto [first, second] = parts_of(copy);
  if (checksum_of(first) + checksum_of(second, first.size) != copy.checksum) {
    throw Error(ExitCode::wrong,
                fmt::format("the result of {} changed after it was stored, in the {} bytes from "
                            "byte {} of the store",
                            copy.name, copy.bytes, copy.start % ring_.span().size));
  }
  copies_.pop_front();
}

}  // namespace clusterbench
