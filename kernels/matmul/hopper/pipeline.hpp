// A ring of stages in shared memory. A thread for each operand fills it through the copy engine,
// and the consumers' warps empty it.
#pragma once

#include "kernels/matmul/hopper/launch.hpp"
#include "kernels/matmul/hopper/layout.hpp"
#include "kernels/matmul/hopper/pieces.hpp"
#include "kernels/matmul/hopper/ptx.hpp"

namespace clusterbench::kernels::hopper {

inline constexpr int most_stages = 16;
/// Half of the warps of a tile with 192 lines.
inline constexpr int most_receiving_warps = 6;

/// The stages follow it in memory, and after them come the inbox and the consumers' own room.
struct alignas(pattern_bytes) Ring {
  std::uint64_t filled[most_stages];
  /// By the warps of all blocks of the layer, because a fetch writes to all.
  std::uint64_t emptied[most_stages];
  /// For each warp that gets the sums of other layers.
  std::uint64_t received[most_receiving_warps];

  __device__ void make_barriers(const Launch& launch, bool for_filling) {
    const std::uint32_t first = ptx::shared_address(for_filling ? filled : emptied);
    const int arrivals = for_filling ? 2 : launch.warps_in_turn() * launch.layer_blocks();
#pragma unroll
    for (int stage = 0; stage < most_stages; ++stage)
      ptx::make_barrier(first + 8 * stage, arrivals);
    if (!for_filling || launch.layers() == 1) return;
#pragma unroll
    for (std::uint64_t& barrier : received) ptx::make_barrier(ptx::shared_address(&barrier), 1);
  }

  __device__ std::byte* stage(const Launch& launch, int index) {
    return reinterpret_cast<std::byte*>(this + 1) + index * launch.stage_bytes;
  }

  __device__ std::byte* inbox(const Launch& launch) { return stage(launch, launch.stages); }

  template <typename T>
  __device__ T* room(const Launch& launch) {
    return reinterpret_cast<T*>(inbox(launch) + launch.inbox_bytes);
  }
};

/// A place in the ring. A barrier's phases alternate in parity, as the laps do.
struct RingPosition {
  int stage = 0;
  int parity = 0;

  __device__ void advance(int stages, int step = 1) {
    stage += step;
    if (stage < stages) return;
    stage -= stages;
    parity ^= 1;
  }
};

/// Fetches one operand.
class Producer {
 public:
  __device__ Producer(Ring& ring, const Launch& launch, const Maps& maps, int operand,
                      int line_depth)
      : ring_(ring),
        launch_(launch),
        maps_(maps.operands[operand]),
        side_(launch.sides[operand]),
        operand_(operand),
        share_(launch.sides[1 - operand].place() * side_.box_lines),
        first_stage_(ptx::shared_address(ring.stage(launch, 0)) +
                     (operand * launch.sides[0].lines + share_) * line_bytes),
        receivers_(side_.first_receivers << (side_.place() << side_.stride_bits)
                                         << (launch.own_layer() << launch.layer_bits)),
        first_depth_(launch.own_layer() * line_depth) {}

  /// Gets ready for `fetch`, and needs no barrier.
  __device__ void aim(const Piece& piece) {
    const int first_line = launch_.first_line(operand_, piece);
    // The copy engine is slow to fill lines with zeros. So the box that the operand ends in is cut
    // short, and those after it are left out.
    const int lines_left = side_.padded_extent - first_line;
    line_ = first_line + share_;
    bytes_ = min_of(side_.lines, max_of(lines_left, 0)) * line_bytes;
    map_ = lines_left - share_ >= side_.box_lines ? &maps_.box : &maps_.last_box;
    has_box_ = lines_left > share_;
  }

  __device__ void fetch(const Piece& piece) {
#pragma unroll 1
    for (int slice = piece.first_slice; slice < piece.first_slice + piece.slices; ++slice) {
      const int stage = await_empty_stage();
      const std::uint32_t filled = ptx::shared_address(&ring_.filled[stage]);
      const std::uint32_t to = first_stage_ + stage * launch_.stage_bytes;
      const int depth = first_depth_ + slice * launch_.schedule.tile.slice_depth;
      ptx::arrive_expecting(filled, bytes_);
      if (!has_box_) continue;
      if (side_.box_lines == side_.lines) {
        ptx::load_box(to, *map_, depth, line_, filled, side_.policy);
      } else {
        ptx::multicast_box(to, *map_, depth, line_, filled, static_cast<std::uint16_t>(receivers_),
                           side_.policy);
      }
    }
  }

  /// A block must not end while another can still arrive at its barriers.
  __device__ void drain() {
    if (launch_.layer_blocks() == 1) return;
    for (int stage = 0; stage < launch_.stages; ++stage) await_empty_stage();
  }

 private:
  __device__ int await_empty_stage() {
    const int stage = next_.stage;
    ptx::await_phase(ptx::shared_address(&ring_.emptied[stage]), next_.parity ^ 1);
    next_.advance(launch_.stages);
    return stage;
  }

  Ring& ring_;
  const Launch& launch_;
  const OperandMaps& maps_;
  const Side& side_;
  int operand_;
  int share_;  ///< where this block's box starts among the lines that it shares
  std::uint32_t first_stage_;
  int receivers_;
  int first_depth_;  ///< of this layer's part of a slice
  RingPosition next_;
  // Of the piece at hand.
  const CUtensorMap* map_ = nullptr;
  int line_ = 0;
  int bytes_ = 0;
  bool has_box_ = false;
};

/// Whole warps use it. They give the stages back in the order in which they took them.
class Consumer {
 public:
  struct Stage {
    const std::byte* first;
    const std::byte* second;
  };

  /// It takes every `turns`-th stage, from `turn` on. What it needs for each is pinned, because the
  /// matrix cores would wait while that is worked out again.
  __device__ Consumer(Ring& ring, const Launch& launch, int turn = 0, int turns = 1)
      : ring_(ring),
        launch_(launch),
        turns_(turns),
        stages_(uniform(launch.stages)),
        filled_(uniform(ptx::shared_address(ring.filled))),
        emptied_(pinned(own_emptied(ring, launch))),
        next_{turn},
        oldest_{turn} {}

  /// The stage that `take` will wait for. Callers work out its addresses first, to hide that work.
  [[nodiscard]] __device__ int next_stage() const { return next_.stage; }

  /// Waits until the next stage is filled.
  __device__ void take() {
    ptx::await_phase(filled_ + 8 * next_.stage, next_.parity);
    next_.advance(stages_, turns_);
  }

  [[nodiscard]] __device__ Stage stage(int index) const {
    const std::byte* const first = ring_.stage(launch_, index);
    return {first, first + launch_.sides[0].lines * line_bytes};
  }

  __device__ void give_back() {
    if (emptied_ != 0) ptx::arrive(emptied_ + 8 * oldest_.stage);
    oldest_.advance(stages_, turns_);
  }

 private:
  /// Each block of the layer is told by one lane. The other lanes get 0.
  __device__ static std::uint32_t own_emptied(Ring& ring, const Launch& launch) {
    const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
    if (lane >= launch.layer_blocks()) return 0;
    return ptx::address_in_block(ptx::shared_address(ring.emptied),
                                 (launch.own_layer() << launch.layer_bits) + lane);
  }

  Ring& ring_;
  const Launch& launch_;
  int turns_;
  int stages_;
  std::uint32_t filled_;
  std::uint32_t emptied_;
  RingPosition next_;
  RingPosition oldest_;
};

}  // namespace clusterbench::kernels::hopper
