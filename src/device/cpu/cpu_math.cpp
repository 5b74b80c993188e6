#include "base/parallel.hpp"
#include "device/cpu/cpu_operations.hpp"

namespace clusterbench::cpu {
namespace {

template <typename T>
void map_range(const Mapping& mapping, Range range) {
  for (std::int64_t i = range.begin; i < range.end; ++i) {
    T value[]{static_cast<const T*>(mapping.x)[i]};
    apply_repeatedly(value, mapping.repeat, PlainMath{});
    static_cast<T*>(mapping.y)[i] = value[0];
  }
}

class CpuMath final : public MathOperations {
 public:
  CpuMath(HostQueue& queue, int threads) : queue_(queue), threads_(threads) {}

  void map(MathKernel /*kernel*/, const Mapping& mapping) override {
    queue_.submit([=, threads = threads_] {
      in_parallel(threads, mapping.size, [&](Range range) {
        with_real(mapping.type, [&]<typename T>(T) { map_range<T>(mapping, range); });
      });
    });
  }

 private:
  HostQueue& queue_;
  int threads_;
};

}  // namespace

std::unique_ptr<MathOperations> make_math(HostQueue& queue, int threads) {
  return std::make_unique<CpuMath>(queue, threads);
}

}  // namespace clusterbench::cpu
