#include "kernels/matmul/planner.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

namespace clusterbench::kernels {
namespace {

// In nanoseconds, fitted to the times of many schedules on an H200.
constexpr double cache_time_per_byte = 0.055e-3;
constexpr double read_time_per_byte = 0.23e-3;
constexpr double write_time_per_byte = 0.3e-3;
constexpr double reread_time_per_byte = 0.058e-3;
constexpr double partial_time_per_byte = 0.33e-3;
constexpr double second_kernel_time = 3150;
constexpr double time_per_term = 40;

// On Hopper, the fastest schedule was nearly always among so many.
constexpr std::size_t most_schedules = 64;
constexpr std::size_t most_of_one_tile = 3;
constexpr double most_error = 1.5;
/// A longer product runs at the power limit, where brief timings mislead, and the model errs least.
constexpr double longest_timed = 500e3;

int ceil_of(std::int64_t value, int divisor) { return static_cast<int>(ceil_div(value, divisor)); }

/// The compute units, or groups of them, that can each take a tile.
int places_for(const TileOption& option, const Product& product, int units) {
  // A cluster lies within one group of 16 or 18 units, so those of four or more leave some over.
  const int usable = option.units > 2 ? units * 10 / 11 : units;
  return std::max(1, std::min(usable, units - product.spare_units) / option.units);
}

double bytes_of(std::int64_t rows, std::int64_t cols, ElementType type) {
  return static_cast<double>(rows) * static_cast<double>(cols * size_of(type));
}

double operand_bytes(const Product& p) { return bytes_of(p.c.rows + p.c.cols, p.a.depth, p.type); }

/// The larger operand, if it is read from memory only once. Streamed data never pushes stale data
/// out of the cache, so operands that would fit there are not streamed.
Streamed streamed_of(const Product& p, const Tile& tile, bool is_one_wave, double cache_bytes) {
  if (operand_bytes(p) <= cache_bytes) return Streamed::none;
  if (p.c.rows >= p.c.cols)
    return is_one_wave || p.c.cols <= tile.cols ? Streamed::a : Streamed::none;
  return is_one_wave || p.c.rows <= tile.rows ? Streamed::b : Streamed::none;
}

double busiest_unit_time(const TileOption& option, const Schedule& schedule, int places,
                         bool accumulate) {
  const double piece_time = option.piece_time + (accumulate ? option.accumulating_time : 0);
  const auto time_of = [&](int jobs, int slices, int pieces) {
    if (jobs == 0) return 0.0;
    const int own = ceil_of(jobs, places);
    // The tiles that a unit has at once fill each other's stalls.
    const double stalls = (option.lone_slice_time - option.slice_time) *
                          ceil_of(own, option.resident) / std::min(own, option.resident);
    return slices * (own * option.slice_time + stalls) + own * (pieces * piece_time);
  };
  const int share = ceil_of(std::int64_t{schedule.shared_tiles()} * schedule.slices,
                            std::max(schedule.stream_k_jobs, 1));
  return time_of(schedule.whole_tiles, schedule.slices, 1) +
         time_of(schedule.stream_k_jobs, share, schedule.is_in_step() ? 1 : 2);
}

/// From the cache into shared memory.
double fetched_bytes(const Schedule& schedule, const Product& p) {
  const bool shares_reads = schedule.whole_tiles == 0 && schedule.is_interleaved;
  const int tiles_in_side = shares_reads ? 2 : 1;
  return bytes_of(p.c.rows * ceil_div(p.c.cols, tiles_in_side * schedule.tile.cols) +
                      p.c.cols * ceil_div(p.c.rows, tiles_in_side * schedule.tile.rows),
                  p.a.depth, p.type);
}

double memory_time(const Schedule& schedule, const Product& p, double cache_bytes) {
  const double operands = operand_bytes(p);
  const double results = bytes_of(p.c.rows, p.c.cols, sum_type(p.type)) * (p.accumulate ? 2 : 1);
  const double time = operands * read_time_per_byte + results * write_time_per_byte;
  if (schedule.is_in_step()) return time;
  const double out_of_step =
      fetched_bytes(schedule, p) * schedule.shared_tiles() / schedule.order.tiles();
  return time + out_of_step * std::min(1.0, operands / cache_bytes) * reread_time_per_byte;
}

double adding_time(const Schedule& schedule, const Product& p, const Speeds& speeds) {
  if (schedule.stream_k_jobs == 0) return 0;
  const int pieces = schedule.is_in_step() ? schedule.stream_k_jobs : schedule.slots();
  const double bytes =
      pieces * bytes_of(std::min<std::int64_t>(schedule.tile.rows, p.c.rows),
                        std::min<std::int64_t>(schedule.tile.cols, p.c.cols), sum_type(p.type));
  return second_kernel_time + bytes * partial_time_per_byte / speeds.cache +
         time_per_term * schedule.stream_k_jobs / schedule.shared_tiles();
}

}  // namespace

std::vector<Schedule> schedules_of(const TileOption& option, const Product& product,
                                   const Resources& resources) {
  const Tile& tile = option.tile;
  const int places = places_for(option, product, resources.units);
  const int workers = std::min(places * option.resident, Schedule::most_stream_k_jobs);
  const int down = ceil_of(product.c.rows, tile.rows);
  const int across = ceil_of(product.c.cols, tile.cols);
  if (std::int64_t{down} * across > std::numeric_limits<int>::max() / 2) return {};
  const int tiles = down * across;
  if (option.takes_one_piece && tiles > workers) return {};
  const double square =
      std::sqrt(static_cast<double>(workers) / resources.dies * tile.cols / tile.rows);
  const Schedule whole{
      .tile = tile,
      .order = {down, across, std::clamp(static_cast<int>(std::lround(square)), 1, down)},
      .slices = ceil_of(product.a.depth, tile.slice_depth),
      // More workers would take as many rounds, and share less of the cache.
      .workers = ceil_of(tiles, ceil_of(tiles, workers)),
      .dies = Divisor(resources.dies),
      .streamed = streamed_of(product, tile, tiles <= workers, resources.cache_bytes)};

  std::vector<Schedule> schedules{whole};
  const int last_round = tiles % workers;
  if (last_round == 0) return schedules;
  const auto share_among = [&](int stream_k_jobs) {
    if (stream_k_jobs <= last_round || stream_k_jobs > std::int64_t{last_round} * whole.slices)
      return;
    Schedule split = whole;
    split.share(last_round, stream_k_jobs, resources.scratch);
    if (option.takes_one_piece && !split.is_in_step()) return;
    split.is_interleaved = option.shares_reads && split.is_in_step();
    split.workers = std::min(workers, split.jobs());
    const std::int64_t slot_bytes = size_of(sum_type(product.type)) * tile.rows * tile.cols;
    if (split.slots() * slot_bytes > resources.scratch_bytes) return;
    schedules.push_back(split);
    if (!split.is_interleaved || split.whole_tiles > 0 || down == 1 || across == 1) return;
    // Neighbours then share the other operand.
    split.order = {down, across, 1};
    schedules.push_back(split);
  };
  std::set<int> counts;
  for (int parts = 2; parts * last_round < workers; parts += 1 + parts / 4)
    counts.insert(parts * last_round);
  for (int count = places; count <= workers; count += places)
    counts.insert({count, count / last_round * last_round});
  std::ranges::for_each(counts, share_among);
  return schedules;
}

double predicted_time(const TileOption& option, const Schedule& schedule, const Product& product,
                      const Resources& resources) {
  const Speeds& speeds = resources.speeds;
  const int places = places_for(option, product, resources.units);
  // Each of the three slows the others somewhat, even while it is not the limit.
  return std::hypot(busiest_unit_time(option, schedule, places, product.accumulate) / speeds.unit,
                    fetched_bytes(schedule, product) * cache_time_per_byte / speeds.cache,
                    memory_time(schedule, product, resources.cache_bytes) / speeds.memory) +
         option.once_time + adding_time(schedule, product, speeds);
}

std::vector<Schedule> promising_schedules(std::span<const TileOption> options,
                                          const Product& product, const Resources& resources) {
  std::multimap<double, Schedule> by_time;
  for (const TileOption& option : options) {
    std::multimap<double, Schedule> own;
    for (const Schedule& schedule : schedules_of(option, product, resources))
      own.emplace(predicted_time(option, schedule, product, resources), schedule);
    std::copy_n(own.begin(), std::min(own.size(), most_of_one_tile),
                std::inserter(by_time, by_time.end()));
  }
  const double least = by_time.begin()->first;
  std::vector<Schedule> schedules;
  for (const auto& [time, schedule] : by_time) {
    if (schedules.size() == (least > longest_timed ? 1 : most_schedules)) break;
    if (time <= least * most_error) schedules.push_back(schedule);
  }
  return schedules;
}

}  // namespace clusterbench::kernels
