// How a product is cut into jobs for the blocks of a grid. Plain arithmetic.
#pragma once

#include <cstdint>

#include "kernels/data/arithmetic.hpp"
#include "kernels/matmul/operands.hpp"
#include "kernels/matmul/tile_order.hpp"

namespace clusterbench::kernels {

/// The part of C that a block of threads computes at a time, or on Hopper a cluster of blocks.
struct Tile {
  int variant = 0;  ///< its place in the kernel's own table
  int rows = 0;
  int cols = 0;
  int slice_depth = 0;  ///< K is cut only at multiples of this
};

/// Some slices of one tile.
struct Piece {
  static constexpr int in_c = -1;

  int row = 0;
  int col = 0;
  int first_slice = 0;
  int slices = 0;
  int slot = in_c;  ///< where its sums go, among the partial sums
};

/// The operand, if any, whose lines the cache is to drop first.
enum class Streamed : std::uint8_t { none, a, b };

/// The hybrid Stream-K schedule. Each of the first `whole_tiles` is one job. The other tiles would
/// leave compute units idle, so their slices are laid end to end, and dealt out evenly to
/// `stream_k_jobs` further jobs. Those leave partial sums, which a second kernel adds in a fixed
/// order. No block ever waits for another.
struct Schedule {
  /// A Stream-K job has no more slices than a tile, so they lie in one tile or two.
  static constexpr int most_pieces = 2;
  /// Keeps the products of two counts of jobs inside an int.
  static constexpr int most_stream_k_jobs = 1 << 15;

  Tile tile;
  TileOrder order;
  int slices = 0;  ///< of one tile
  int whole_tiles = order.tiles();
  int workers = 0;  ///< how many jobs run at once, which is no fewer than `stream_k_jobs`
  int stream_k_jobs = 0;
  Divisor by_stream_k_jobs{1};
  Divisor by_shared_tiles{1};
  void* partial_sums = nullptr;  ///< `slots()` row-major tiles
  Divisor dies{1};
  /// Jobs that need the same slices are neighbours in `job_for_shared_reads`. They must be in step.
  bool is_interleaved = false;
  Streamed streamed = Streamed::none;

  /// Deals the last `tiles` out to `count` jobs, which is more than they are, and no more than
  /// their slices.
  constexpr void share(int tiles, int count, void* room) {
    whole_tiles = order.tiles() - tiles;
    stream_k_jobs = count;
    by_stream_k_jobs = Divisor(count);
    by_shared_tiles = Divisor(tiles);
    partial_sums = room;
  }

  /// Whether the slices of every Stream-K job lie in one tile. Jobs of different tiles then need
  /// the same slices at the same time.
  [[nodiscard]] constexpr bool is_in_step() const {
    return stream_k_jobs == 0 || stream_k_jobs % shared_tiles() == 0;
  }

  [[nodiscard]] HOST_DEVICE constexpr int jobs() const { return whole_tiles + stream_k_jobs; }
  [[nodiscard]] HOST_DEVICE constexpr int shared_tiles() const {
    return order.tiles() - whole_tiles;
  }
  [[nodiscard]] constexpr int slots() const {
    return stream_k_jobs == 0 ? 0 : stream_k_jobs + shared_tiles() - 1;
  }

  /// The dies get the blocks in turn. So that the tiles which share a die's cache are neighbours,
  /// each die gets one run of the whole tiles.
  [[nodiscard]] HOST_DEVICE constexpr int job_for_dies(int block) const {
    if (block >= whole_tiles) return block;
    const int die = block % dies;
    return die * (whole_tiles / dies) + min_of(die, whole_tiles % dies) + block / dies;
  }

  /// The order for a GPU whose neighbouring blocks share their reads.
  [[nodiscard]] HOST_DEVICE constexpr int job_for_shared_reads(int place) const {
    if (place < whole_tiles || !is_interleaved) return place;
    const int rest = place - whole_tiles;
    const int jobs_in_tile = stream_k_jobs / by_shared_tiles;
    return whole_tiles + rest % by_shared_tiles * jobs_in_tile + rest / by_shared_tiles;
  }

  /// All slices of a tile.
  [[nodiscard]] HOST_DEVICE constexpr Piece whole(int index) const {
    const TilePosition position = order[index];
    return {position.row * tile.rows, position.col * tile.cols, 0, slices};
  }

  /// It has no slices if the job has no such piece.
  [[nodiscard]] HOST_DEVICE constexpr Piece piece(int job, int index) const {
    if (job < whole_tiles) return index == 0 ? whole(job) : Piece{};
    const int stream_k_job = job - whole_tiles;
    // A tile is `stream_k_jobs` parts long, and a job has `shared_tiles()` of those.
    const int shared_tile = stream_k_job * shared_tiles() / by_stream_k_jobs + index;
    const int begin = stream_k_job * shared_tiles() - shared_tile * stream_k_jobs;
    Piece piece = whole(whole_tiles + shared_tile);
    piece.first_slice = slice_at(begin);
    piece.slices = slice_at(begin + shared_tiles()) - piece.first_slice;
    piece.slot = stream_k_job + shared_tile;
    return piece;
  }

  /// The slots of one of the shared tiles are all those from its first to its last.
  [[nodiscard]] HOST_DEVICE constexpr int first_slot(int shared_tile) const {
    const int job = shared_tile * stream_k_jobs / by_shared_tiles;
    const int parts_inside = (job + 1) * shared_tiles() - shared_tile * stream_k_jobs;
    const bool has_no_slice = std::int64_t{parts_inside} * slices < stream_k_jobs;
    return shared_tile + job + (has_no_slice ? 1 : 0);
  }
  [[nodiscard]] HOST_DEVICE constexpr int last_slot(int shared_tile) const {
    return shared_tile + ((shared_tile + 1) * stream_k_jobs - 1) / by_shared_tiles;
  }

  /// Where the sums of a piece go, from its corner on.
  template <typename S>
  [[nodiscard]] HOST_DEVICE Block sums_of(const Block& c, const Piece& piece) const {
    const auto rows = min_of<std::int64_t>(c.rows - piece.row, tile.rows);
    const auto cols = min_of<std::int64_t>(c.cols - piece.col, tile.cols);
    if (piece.slot == Piece::in_c) return {&c.at<S>(piece.row, piece.col), rows, cols, c.stride};
    return {static_cast<S*>(partial_sums) + piece.slot * tile.rows * tile.cols, rows, cols,
            tile.cols};
  }

  /// A piece as a product of its own, which is at most one tile large.
  template <typename T>
  [[nodiscard]] HOST_DEVICE Product part_of(const Product& p, const Piece& piece) const {
    const int first = piece.first_slice * tile.slice_depth;
    const std::int64_t depth =
        min_of(p.a.depth - first, std::int64_t{piece.slices} * tile.slice_depth);
    const Block c = sums_of<Sum<T>>(p.c, piece);
    return {p.type,
            {&p.a.at<T>(piece.row, first), c.rows, depth, p.a.stride},
            {&p.b.at<T>(piece.col, first), c.cols, depth, p.b.stride},
            c,
            p.accumulate && piece.slot == Piece::in_c};
  }

 private:
  /// Rounded down, and inside the tile.
  [[nodiscard]] HOST_DEVICE constexpr int slice_at(int parts) const {
    const int inside = min_of(max_of(parts, 0), stream_k_jobs);
    return inside * (slices / by_stream_k_jobs) +
           inside * (slices % by_stream_k_jobs) / by_stream_k_jobs;
  }
};

// With a larger argument nvcc makes other code of the kernels, in which shallow products are
// slower.
static_assert(sizeof(Schedule) <= 128);

}  // namespace clusterbench::kernels
