// A consumer's warp for the narrow types. Four of them multiply 64 lines of the first operand
// together.
#pragma once

#include "kernels/matmul/hopper/epilogue.hpp"
#include "kernels/matmul/hopper/layers.hpp"
#include "kernels/matmul/tile_options.hpp"

namespace clusterbench::kernels::hopper {

template <typename T, int Cols>
class NarrowWarp {
  /// The room for a second gives narrower tiles another stage, and they send their boxes at
  /// leisure.
  static constexpr int outbox_boxes = Cols > 208 ? 2 : 1;

 public:
  static int room_bytes(const Launch& launch) {
    return launch.consumer_warps() * int{sizeof(Outbox<outbox_boxes>)};
  }

  __device__ NarrowWarp(Ring& ring, const Launch& launch, const Maps& maps, int warp)
      : consumer_(ring, launch),
        epilogue_(ring.room<Outbox<outbox_boxes>>(launch)[warp], launch, maps),
        ring_(ring),
        launch_(launch),
        first_line_(warp * warp_lines),
        a_start_(uniform_start(consumer_.stage(0).first + warp / 4 * 64 * line_bytes)),
        b_start_(uniform_start(consumer_.stage(0).second)),
        stage_stride_(uniform(launch.stage_bytes / descriptor_unit)) {}

  /// Computes the current piece, and advances.
  __device__ void compute(Pieces& pieces) {
    const int slices = pieces.current().slices;
    Sums sums;
    // Between runs of slices, while the cores are busy, the warp does one other thing: it sends a
    // held box, far enough from the last that it need not wait for that, or finds the next piece.
    const int run = max_of(1, min_of(slices / (held_boxes + 2), 4));
    bool is_last_run = false;
#pragma unroll 1
    for (int slice = 0;;) {
      const int end = is_last_run ? slices : min_of(slice + run, slices);
#pragma unroll 1
      for (; slice < end; ++slice) {
        // A slice starts before the wait for the one before, so that the cores always have work.
        start_slice(sums, slice > 0);
        ptx::await_wgmma_batches<1>();
        if (slice > 0) consumer_.give_back();
      }
      if (is_last_run) break;
      if (has_held()) {
        send_held();
      } else {
        target_ = Target(launch_, pieces.current(), first_line_, 0);
        // In a deeper piece the additions are a small part, and the operands need the memory more.
        if (slices <= 16) target_.prefetch<Sum<T>>(launch_, warp_lines, Cols);
        pieces.advance();
        is_last_run = true;
      }
    }
    ptx::await_wgmma_batches<0>();
    consumer_.give_back();
#pragma unroll
    for (int i = 0; i < Cols / 2; ++i) ptx::settle(sums[i]);
    if constexpr (may_have_layers(false, Cols)) {
      if (!add_up_layers<Cols / 2>(ring_, launch_, first_line_ / warp_lines, sums))
        target_.width = 0;
    }

#pragma unroll
    for (int box = 0; box < boxes - held_boxes; ++box)
      epilogue_.send(target_, box * box_cols, [&](auto fill) { fill(sums + box * sums_in_box); });
    // What is left of a box goes straight from the registers.
    if constexpr (Cols % box_cols > 0)
      target_.store<Cols % box_cols / 8>(launch_, sums + boxes * sums_in_box, 0, boxes * box_cols);
#pragma unroll
    for (int i = 0; i < held_boxes * sums_in_box; ++i)
      held_[i] = sums[(boxes - held_boxes) * sums_in_box + i];
    next_held_ = (boxes - held_boxes) * box_cols;
    // Unless the compiler knows that the lanes meet again, it keeps descriptors in slow registers.
    __syncwarp();
  }

  __device__ void finish() {
#pragma unroll 1
    while (has_held()) send_held();
    epilogue_.finish();
  }

 private:
  using Sums = Sum<T>[ptx::most_sums];
  static constexpr int boxes = Cols / box_cols;
  /// Beside the sums, a thread needs about 32.
  static constexpr int spare_registers =
      consumer_registers(most_hopper_lines(false, Cols)) - Cols / 2 - 32;
  /// The matrix cores rest while a tile leaves. So as many of its boxes as the registers have room
  /// for wait there, and leave between the first slices of the next.
  static constexpr int held_boxes = min_of(boxes, spare_registers / sums_in_box);

  __device__ static std::uint32_t uniform_start(const std::byte* lines) {
    return uniform(descriptor_start(ptx::shared_address(lines)));
  }

  __device__ void start_slice(Sums& sums, bool keep) {
    const int offset = consumer_.next_stage() * stage_stride_;
    const std::uint32_t a = a_start_ + offset;
    const std::uint32_t b = b_start_ + offset;
    consumer_.take();
    ptx::open_wgmma_batch();
#pragma unroll
    for (int step = 0; step < line_bytes / step_bytes; ++step) {
      ptx::wgmma<T, Cols>(sums, matrix_descriptor(a, step), matrix_descriptor(b, step),
                          keep || step > 0);
    }
    ptx::close_wgmma_batch();
  }

  [[nodiscard]] __device__ bool has_held() const {
    return next_held_ < min_of(boxes * box_cols, target_.width);
  }

  __device__ void send_held() {
    epilogue_.send(target_, next_held_, [&](auto fill) {
    // Registers have no addresses, so each box has code of its own.
#pragma unroll
      for (int i = 0; i < held_boxes; ++i) {
        if (next_held_ == (boxes - held_boxes + i) * box_cols) fill(held_ + i * sums_in_box);
      }
    });
    next_held_ += box_cols;
    __syncwarp();
  }

  Consumer consumer_;
  Epilogue<Sum<T>, outbox_boxes> epilogue_;
  Ring& ring_;
  const Launch& launch_;
  int first_line_;  ///< of the first operand, among those of the block
  // In a descriptor's units, so that a slice needs only two sums to find its operands.
  std::uint32_t a_start_;
  std::uint32_t b_start_;
  int stage_stride_;
  Target target_;
  int next_held_ = 0;  ///< its first line of the second operand
  Sum<T> held_[max_of(held_boxes, 1) * sums_in_box];
};

}  // namespace clusterbench::kernels::hopper
