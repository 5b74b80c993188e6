#include "benchmarks/matmul/summa.hpp"

namespace clusterbench {

Summa::Summa(Device& device, ProductBlocks& blocks)
    : compute_(device.queue()),
      blocks_(blocks),
      ready_(device.make_event(EventUse::ordering)),
      steps_(blocks.places(Operand::a).size()),
      transfer_(device.make_transfer_queue()) {
  for (StepEvents& events : steps_) {
    events = {device.make_event(EventUse::timing), device.make_event(EventUse::timing),
              device.make_event(EventUse::timing), device.make_event(EventUse::timing)};
  }
}

int Summa::spare_units(std::size_t step, const GridLinks& links) const {
  int units = 0;
  if (links.in_turn_with != nullptr || step + 1 == steps_.size()) return units;
  for (const Communicator* link : {links.row, links.column}) {
    if (link != nullptr) units = std::max(units, link->compute_units());
  }
  return units;
}

void Summa::prepare(MatmulKernel kernel, const GridLinks& links) {
  for (std::size_t step = 0; step < steps_.size(); ++step)
    blocks_.prepare(kernel, step, spare_units(step, links));
}

void Summa::run(MatmulKernel kernel, const GridLinks& links) {
  has_partners_ = links.row != nullptr || links.column != nullptr;
  compute_.record(*ready_);
  transfer_->wait_for(*ready_);
  // Queueing a product does not hold the host, so the next fetch overlaps it.
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    fetch(step, links);
    if (links.in_turn_with == nullptr) {
      multiply(kernel, step, links);
      continue;
    }
    const Group& sharers = links.in_turn_with->group();
    for (int turn = 0; turn < sharers.size(); ++turn) {
      sharers.align();
      if (turn != sharers.rank()) continue;
      multiply(kernel, step, links);
      compute_.synchronize();
    }
  }
}

void Summa::multiply(MatmulKernel kernel, std::size_t step, const GridLinks& links) {
  compute_.wait_for(*steps_[step].arrived);
  compute_.record(*steps_[step].started);
  blocks_.multiply(kernel, step, spare_units(step, links));
  compute_.record(*steps_[step].finished);
}

void Summa::fetch(std::size_t step, const GridLinks& links) {
  // The panels land where those of two steps before lay.
  if (step >= 2) transfer_->wait_for(*steps_[step - 2].finished);
  transfer_->record(*steps_[step].requested);
  for (const auto& [operand, link] :
       {std::pair(Operand::a, links.row), std::pair(Operand::b, links.column)}) {
    const PanelPlace& place = blocks_.places(operand)[step];
    if (link != nullptr) link->broadcast(place.bytes, place.owner, *transfer_);
  }
  transfer_->record(*steps_[step].arrived);
}

double Summa::compute_seconds() const {
  double seconds = 0;
  for (const StepEvents& step : steps_) seconds += step.finished->seconds_since(*step.started);
  return seconds;
}

double Summa::transfer_seconds() const {
  if (!has_partners_) return 0;
  double seconds = 0;
  for (const StepEvents& step : steps_) seconds += step.arrived->seconds_since(*step.requested);
  return seconds;
}

Traffic traffic_of(const ProductBlocks& blocks, const Grid& grid) {
  Traffic traffic;
  for (const auto& [operand, ranks] :
       {std::pair(Operand::a, grid.cols), std::pair(Operand::b, grid.rows)}) {
    for (const PanelPlace& place : blocks.places(operand)) {
      if (place.owned) {
        traffic.sent += place.bytes.size * (ranks - 1);
      } else {
        traffic.received += place.bytes.size;
      }
    }
  }
  return traffic;
}

}  // namespace clusterbench
