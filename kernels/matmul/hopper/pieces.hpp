#pragma once

#include "kernels/matmul/hopper/launch.hpp"

namespace clusterbench::kernels::hopper {

/// Goes through the pieces of this block's jobs.
class Pieces {
 public:
  __device__ explicit Pieces(const Launch& launch)
      : schedule_(launch.schedule),
        place_(static_cast<int>(blockIdx.x) >> launch.cluster_bits),
        piece_(schedule_.piece(schedule_.job_for_shared_reads(place_), 0)) {}

  [[nodiscard]] __device__ bool any_left() const { return piece_.slices > 0; }
  [[nodiscard]] __device__ const Piece& current() const { return piece_; }

  /// A Stream-K job is a block's last, and only its second piece can be empty.
  __device__ void advance() {
    if (place_ < schedule_.whole_tiles) {
      place_ += schedule_.workers;
    } else {
      ++index_;
    }
    const bool is_left = place_ < schedule_.jobs() && index_ < Schedule::most_pieces;
    piece_ = is_left ? schedule_.piece(schedule_.job_for_shared_reads(place_), index_) : Piece{};
  }

 private:
  const Schedule& schedule_;
  int place_;
  int index_ = 0;
  Piece piece_;
};

}  // namespace clusterbench::kernels::hopper
