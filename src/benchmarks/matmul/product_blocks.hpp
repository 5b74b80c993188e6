#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "benchmarks/matmul/inputs.hpp"
#include "benchmarks/matmul/summa_plan.hpp"
#include "device/buffer.hpp"

namespace clusterbench {

enum class Operand { a, b };

/// Where one step's panel of one operand lies on this rank.
struct PanelPlace {
  Panel panel;
  Span<std::byte> bytes;
  int owner = 0;  ///< its rank among those that need the panel
  bool owned = false;
};

/// A rank's three blocks, and room for two travelling panels of each operand. A and B are stored
/// panel after panel, so that a panel is sent from where it lies. Even and odd steps receive into
/// different room.
class ProductBlocks {
 public:
  static std::int64_t bytes_needed(const SummaPlan& plan, ElementType type);

  /// Allocates, and queues the making of the inputs.
  ProductBlocks(Device& device, const SummaPlan& plan, const ProductInputs& inputs);

  /// Queues the overwriting of C and of received panels, so that nothing stale can pass a check.
  void poison();

  /// Lets the kernel choose its method for a step, outside the timing. It may spoil C.
  void prepare(MatmulKernel kernel, std::size_t step, int spare_units = 0);

  /// Queues C = A B for the first step, and C += A B for the others.
  void multiply(MatmulKernel kernel, std::size_t step, int spare_units = 0);

  [[nodiscard]] const std::vector<PanelPlace>& places(Operand operand) const {
    return operand == Operand::a ? a_ : b_;
  }
  [[nodiscard]] const Block& c() const { return c_; }

 private:
  [[nodiscard]] Product product_of(std::size_t step, int spare_units) const {
    return {type_, a_[step].panel, b_[step].panel, c_, step > 0, spare_units};
  }

  Device& device_;
  ElementType type_;
  Buffer<std::byte> memory_;
  Span<std::byte> outputs_;
  std::vector<PanelPlace> a_;
  std::vector<PanelPlace> b_;
  Block c_;
};

}  // namespace clusterbench
