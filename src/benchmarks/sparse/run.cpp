#include "benchmarks/sparse/run.hpp"

#include <algorithm>

#include "benchmarks/sparse/layout.hpp"

namespace clusterbench {
namespace {

// It makes a negative index, -1.7e38 in single precision and -5.3e303 in double. A NaN would spoil
// right answers: rocSPARSE multiplies what the output held by beta even where beta is 0.
constexpr std::byte poison{0xfe};

DeviceMatrix place(Device& device, const SparseProblem& problem,
                   const std::optional<Matrix>& matrix, const SparseView& layout) {
  return matrix ? DeviceMatrix(device, problem.options, *matrix, layout) : DeviceMatrix();
}

SparseView as_rows(SparseView view) {
  view.format = Format::csr;
  return view;
}

}  // namespace

Output::Output(Device& device, Span<std::byte> bytes, bool is_read)
    : queue_(device.queue()), bytes_(bytes), saved_(device, is_read ? bytes.size : 0) {
  queue_.copy(saved_.data(), bytes.data, saved_.span().size);
}

void Output::reset() const {
  if (!is_restored()) return queue_.fill(bytes_.data, poison, bytes_.size);
  queue_.copy(bytes_.data, saved_.data(), bytes_.size);
}

SparseRun::SparseRun(Device& device, SparseKernel kernel, const SparseProblem& problem)
    : device_(device),
      kernel_(kernel),
      writes_(problem.routine->method.writes),
      call_(layout_of(problem)),
      a_(place(device, problem, problem.a, call_.a)),
      b_(place(device, problem, problem.b, call_.b)),
      c_(place(device, problem, problem.c, call_.c)),
      x_(device, problem.options.type, problem.x, call_.x.order),
      w_(device, problem.options.type, problem.w, call_.w.order),
      y_(device, problem.options.type, problem.y, call_.y.order) {
  prepare(problem.routine->method);
}

SparseRun::SparseRun(Device& device, SparseKernel kernel, const SparseRequest& request,
                     DeviceMatrix a, DeviceDense x, DeviceDense y)
    : device_(device),
      kernel_(kernel),
      writes_(request.routine->method.writes),
      call_(layout_of(request)),
      a_(std::move(a)),
      x_(std::move(x)),
      y_(std::move(y)) {
  prepare(request.routine->method);
}

void SparseRun::prepare(const Method& method) {
  call_ = {call_.operation, call_.options, a_.view(), b_.view(),
           c_.view(),       x_.view(),     w_.view(), y_.view()};
  if (call_.a.format == Format::hyb) convert(as_rows(call_.a), call_.a);
  list_outputs(method);
  reset();
  task_ = analysis_.prepare(device_, kernel_, call_);
}

void SparseRun::convert(const SparseView& from, const SparseView& to) const {
  const SparseTask task =
      device_.sparse().prepare(kernel_, {Operation::convert, call_.options, from, {}, to}).task;
  task();
  device_.queue().synchronize();
}

void SparseRun::list_outputs(const Method& method) {
  const bool is_read = method.in_place || call_.options.scales_output();
  const auto add = [&](Span<std::byte> bytes, bool restores = false) {
    outputs_.emplace_back(device_, bytes, restores);
  };
  switch (method.writes) {
    case Writes::x_and_y: add(x_.bytes(), true); [[fallthrough]];
    case Writes::y: return add(y_.bytes(), is_read);
    case Writes::c_values_and_y: add(y_.bytes(), true); [[fallthrough]];
    case Writes::c_values: return add(c_.values(), is_read);
    case Writes::c_major: return add(c_.major());
    // The analysis may be what writes the offsets, so they are poisoned only once.
    case Writes::c_entries: Output(device_, c_.major(), false).reset(); break;
    case Writes::c_whole: add(c_.major()); break;
  }
  add(c_.minor());
  add(c_.values());
}

void SparseRun::reset() const {
  for (const Output& output : outputs_) output.reset();
}

SparseAnswer SparseRun::answer() const {
  Queue& queue = device_.queue();
  const SparseOptions& options = call_.options;
  if (call_.c.major == nullptr) return {y_.download(queue, options.type)};
  if (call_.c.format == Format::hyb) convert(call_.c, as_rows(call_.c));
  SparseAnswer answer{
      download_values(queue, options.type, c_.values()),
      download_indices(queue, offset_size(options.index), call_.c.base, c_.major()),
      download_indices(queue, column_size(options.index), call_.c.base, c_.minor())};
  if (writes_ == Writes::c_values_and_y)
    std::ranges::copy(y_.download(queue, options.type), std::back_inserter(answer.values));
  return answer;
}

}  // namespace clusterbench
