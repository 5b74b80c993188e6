// Proposes a product's tile and how K is split, by a model of their costs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/matmul/schedule.hpp"

namespace clusterbench::kernels {

/// How many times as fast a GPU's parts are as those of the H200, on which the times were fitted.
struct Speeds {
  double unit = 1;  ///< one compute unit, in the product's type
  double cache = 1;
  double memory = 1;
};

/// What a product may use of a GPU.
struct Resources {
  int units = 0;
  int shared_bytes = 0;  ///< of one block
  void* scratch = nullptr;
  std::int64_t scratch_bytes = 0;
  int dies = 1;  ///< that get the blocks of a grid in turn, each with a cache of its own
  double cache_bytes = 50e6;
  Speeds speeds;
};

/// A tile that a kernel offers. Times are in nanoseconds on an H200.
struct TileOption {
  Tile tile;
  int units = 1;                 ///< that one tile takes
  int resident = 1;              ///< how many tiles a unit works on at once
  double slice_time = 0;         ///< of a unit that is kept busy
  double lone_slice_time = 0;    ///< of a tile that has its unit to itself
  double piece_time = 0;         ///< to start a piece and store its sums
  double accumulating_time = 0;  ///< on top of that, if they are added to C
  double once_time = 0;          ///< to start the grid, and to store what no later piece hides
  bool shares_reads = false;     ///< with neighbouring blocks that want the same at the same time
  bool takes_one_piece = false;  ///< a worker cannot go on to a second
};

/// The schedule that leaves K whole, and those that split it.
std::vector<Schedule> schedules_of(const TileOption& option, const Product& product,
                                   const Resources& resources);

/// Without what every schedule takes, such as the launch.
double predicted_time(const TileOption& option, const Schedule& schedule, const Product& product,
                      const Resources& resources);

/// Those that are worth timing, in the order of their predicted times. There must be an option.
std::vector<Schedule> promising_schedules(std::span<const TileOption> options,
                                          const Product& product, const Resources& resources);

}  // namespace clusterbench::kernels
