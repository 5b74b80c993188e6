#include <mutex>

#include "base/parallel.hpp"
#include "device/cpu/cpu_operations.hpp"

namespace clusterbench::cpu {
namespace {

class CpuElements final : public ElementOperations {
 public:
  CpuElements(HostQueue& queue, int threads) : queue_(queue), threads_(threads) {}

  void generate(const Generation& job) override {
    submit(job, [](const auto& held, Range range) {
      for (std::int64_t i = range.begin; i < range.end; ++i) held(i);
    });
  }

  void inspect(const Inspection& job, Tally* tallies, int /*tally_count*/) override {
    submit(job, [tallies, mutex = std::make_shared<std::mutex>()](const auto& held, Range range) {
      Tally tally;
      for (std::int64_t i = range.begin; i < range.end; ++i) tally += held(i);
      const std::scoped_lock lock(*mutex);
      *tallies += tally;
    });
  }

 private:
  template <typename Job, typename Body>
  void submit(const Job& job, Body body) {
    queue_.submit([=, threads = threads_] {
      std::visit(
          [&](const auto& held) {
            in_parallel(threads, held.size(), [&](Range range) { body(held, range); });
          },
          job);
    });
  }

  HostQueue& queue_;
  int threads_;
};

}  // namespace

std::unique_ptr<ElementOperations> make_elements(HostQueue& queue, int threads) {
  return std::make_unique<CpuElements>(queue, threads);
}

}  // namespace clusterbench::cpu
