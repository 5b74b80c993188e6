#include "benchmarks/matmul/product_blocks.hpp"

#include <algorithm>

namespace clusterbench {
namespace {

constexpr std::int64_t alignment = 256;

/// One operand as this rank sees it.
struct Side {
  Side(const SummaPlan& plan, ElementType element_type, Operand operand)
      : type(element_type),
        outer(operand == Operand::a ? plan.rows : plan.cols),
        owner(operand == Operand::a ? &SummaStep::a_owner : &SummaStep::b_owner),
        position(operand == Operand::a ? plan.grid_col : plan.grid_row) {
    for (const SummaStep& step : plan.steps) {
      const std::int64_t room = round_up(bytes_of(step), alignment);
      if (owns(step)) {
        owned_bytes += room;
      } else {
        inbox_bytes = std::max(inbox_bytes, room);
      }
    }
  }

  [[nodiscard]] bool owns(const SummaStep& step) const { return step.*owner == position; }
  [[nodiscard]] std::int64_t bytes_of(const SummaStep& step) const {
    return panel_bytes(type, outer.size(), step.depth.size());
  }

  ElementType type;
  Range outer;
  int SummaStep::*owner;
  int position;
  std::int64_t owned_bytes = 0;
  std::int64_t inbox_bytes = 0;
};

std::vector<PanelPlace> lay_out(Device& device, const SummaPlan& plan, const Side& side,
                                const RandomOperand& source, std::byte* owned, std::byte* inboxes) {
  std::vector<PanelPlace> places;
  for (const SummaStep& step : plan.steps) {
    std::byte* const data =
        side.owns(step) ? owned : inboxes + std::ssize(places) % 2 * side.inbox_bytes;
    const Panel panel = panel_at(data, side.type, side.outer.size(), step.depth.size());
    places.push_back({panel, {data, side.bytes_of(step)}, step.*side.owner, side.owns(step)});
    if (side.owns(step)) {
      device.dense().fill(side.type, panel, source.from(side.outer.begin, step.depth.begin));
      owned += round_up(side.bytes_of(step), alignment);
    }
  }
  return places;
}

}  // namespace

std::int64_t ProductBlocks::bytes_needed(const SummaPlan& plan, ElementType type) {
  const Side a(plan, type, Operand::a);
  const Side b(plan, type, Operand::b);
  return a.owned_bytes + b.owned_bytes + 2 * (a.inbox_bytes + b.inbox_bytes) +
         block_bytes(type, plan.rows.size(), plan.cols.size());
}

ProductBlocks::ProductBlocks(Device& device, const SummaPlan& plan, const ProductInputs& inputs)
    : device_(device), type_(inputs.type), memory_(device, bytes_needed(plan, type_)) {
  const Side a(plan, type_, Operand::a);
  const Side b(plan, type_, Operand::b);
  const std::int64_t input_bytes = a.owned_bytes + b.owned_bytes;
  outputs_ = memory_.span().part(input_bytes, memory_.span().size - input_bytes);
  std::byte* const b_inboxes = outputs_.data + 2 * a.inbox_bytes;

  // Padding is read and sent along with the panels, so it must hold something.
  if (input_bytes > 0) device.queue().fill(memory_.data(), std::byte{0}, input_bytes);
  a_ = lay_out(device, plan, a, inputs.a, memory_.data(), outputs_.data);
  b_ = lay_out(device, plan, b, inputs.b, memory_.data() + a.owned_bytes, b_inboxes);
  c_ = block_at(b_inboxes + 2 * b.inbox_bytes, type_, plan.rows.size(), plan.cols.size());
}

// All ones is a NaN in the types of floating-point sums.
void ProductBlocks::poison() {
  if (outputs_.size > 0) device_.queue().fill(outputs_.data, std::byte{0xff}, outputs_.size);
}

void ProductBlocks::prepare(MatmulKernel kernel, std::size_t step, int spare_units) {
  if (c_.rows > 0 && c_.cols > 0)
    device_.dense().choose_method(kernel, product_of(step, spare_units));
}

void ProductBlocks::multiply(MatmulKernel kernel, std::size_t step, int spare_units) {
  if (c_.rows > 0 && c_.cols > 0) device_.dense().multiply(kernel, product_of(step, spare_units));
}

}  // namespace clusterbench
