// The main loop of the portable kernels, pipelined at two levels: slices travel to shared memory
// while earlier ones are multiplied, and the next fragment travels to registers while the current
// one is.
#pragma once

#include "kernels/matmul/schedule.hpp"
#include "kernels/portability/async_copy.hpp"
#include "kernels/portability/occupancy.hpp"
#include "kernels/portability/overlap.hpp"
#include "kernels/portability/unhoisted.hpp"

namespace clusterbench::kernels {

/// Computes a product of at most one tile.
///
/// `Shape` has the number of `stages`, and of `steps` in a slice. Its `LoaderA` and `LoaderB` fetch
/// the slices, and its `Sums` multiply a fragment in each step.
template <typename Shape>
__device__ __forceinline__ void multiply_part(const Product& part, typename Shape::Stage* stages) {
  static_assert(Shape::async || Shape::stages == 2, "registers hold only one slice");
  const int slices = (static_cast<int>(part.a.depth) + Shape::slice_depth - 1) / Shape::slice_depth;
  typename Shape::LoaderA a(part.a);
  typename Shape::LoaderB b(part.b);
  const auto fetch = [&](typename Shape::Stage& stage, bool wanted) {
    a.fetch(stage.a, wanted);
    b.fetch(stage.b, wanted);
    if constexpr (Shape::async) close_copy_batch();
  };

  // The last slice is multiplied first, so that the main loop meets only whole ones.
#pragma unroll
  for (int stage = 1; stage < Shape::stages - 1; ++stage) fetch(stages[stage], stage < slices);
  const auto last_a = a.read_ragged(part.a, (slices - 1) * Shape::slice_depth);
  const auto last_b = b.read_ragged(part.b, (slices - 1) * Shape::slice_depth);
  a.write(stages[0].a, last_a);
  b.write(stages[0].b, last_b);
  __syncthreads();

  typename Shape::Sums sums;
  typename Shape::Sums::Fragment fragments[2];
  int reading = 0;
  int writing = Shape::stages - 1;
  const auto turn_ring = [&] {
    if constexpr (Shape::async) {
      await_copy_batches<Shape::stages - 2>();
    } else {
      // The wait for the slice's loads would else move ahead of the work that is to hide it.
      if constexpr (Shape::keeps_order) keep_order();
      a.deposit(stages[writing].a);
      b.deposit(stages[writing].b);
    }
    __syncthreads();
    writing = reading;
    reading = reading == Shape::stages - 1 ? 0 : reading + 1;
  };
  sums.read(fragments[0], stages[reading], 0);

#pragma unroll 1
  for (int slices_left = slices; slices_left > 0; --slices_left) {
    if constexpr (Shape::steps == 1) {
      // An instruction that takes a whole slice leaves no later step to hide the loads behind.
      fetch(stages[writing], slices_left >= Shape::stages);
      sums.add(fragments[0]);
      turn_ring();
      sums.read(fragments[0], stages[reading], 0);
    } else {
#pragma unroll
      for (int step = 0; step < Shape::steps; ++step) {
        if (step == Shape::steps - 1) turn_ring();
        sums.read(fragments[(step + 1) % 2], stages[reading], (step + 1) % Shape::steps);
        if (step == 0) fetch(stages[writing], slices_left >= Shape::stages);
        sums.add(fragments[step % 2]);
      }
    }
  }
  invite_next_kernel();
  sums.store(part);
}

/// Does the job of this block, in a grid that has a block for each.
template <typename Shape>
__device__ __forceinline__ void do_job(const Product& product, const Schedule& schedule,
                                       typename Shape::Stage* stages) {
  const auto block = static_cast<int>(blockIdx.x);
  const int job = may_have_dies ? schedule.job_for_dies(block) : block;
#pragma unroll 1
  for (int index = 0; index < Schedule::most_pieces; ++index) {
    const Piece piece = schedule.piece(unhoisted_uniform(job), index);
    if (piece.slices == 0) continue;
    if (index > 0) __syncthreads();
    multiply_part<Shape>(schedule.part_of<typename Shape::Element>(product, piece), stages);
  }
}

}  // namespace clusterbench::kernels
