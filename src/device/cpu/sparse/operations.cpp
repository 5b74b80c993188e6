#include "device/cpu/cpu_operations.hpp"
#include "device/cpu/sparse/conversions.hpp"
#include "device/cpu/sparse/eigen.hpp"

namespace clusterbench::cpu {
namespace {

template <typename T>
SparseTask prepare_as(const SparseCall& call, int threads) {
  using Call = EigenCall<T>;
  const auto eigen = [&](void (Call::*method)()) -> SparseTask {
    return [method, state = std::make_shared<Call>(call, threads)] { (*state.*method)(); };
  };
  const auto plain = [&](void (*loop)(const SparseCall&)) -> SparseTask {
    return [loop, call] { loop(call); };
  };
  const auto along_vector = [&](auto step) { return loops::along_vector<T>(call, step); };
  const T alpha = scalar_of<T>(call.options.alpha);
  const T beta = scalar_of<T>(call.options.beta);
  switch (call.operation) {
    case Operation::multiply_vector:
    case Operation::multiply_dense:
    case Operation::multiply_from_left:
      return suits_eigen(call) ? eigen(&Call::multiply_dense) : plain(loops::multiply<T>);
    case Operation::multiply_by_vector: return plain(loops::multiply_by_vector<T>);
    case Operation::sample: return plain(loops::sample<T>);
    case Operation::multiply_sparse: return eigen(&Call::multiply_sparse);
    case Operation::add: return eigen(&Call::add);
    case Operation::solve_vector:
    case Operation::solve_dense: return eigen(&Call::solve);
    case Operation::factor_ilu: return loops::factor<T>(call, factor_ilu0<T>);
    case Operation::factor_ic: return loops::factor<T>(call, factor_ic0<T>);
    case Operation::solve_bands:
    case Operation::solve_bands_unpivoted:
    case Operation::solve_strided_bands:
    case Operation::solve_interleaved_bands: return plain(loops::solve_bands<T>);
    case Operation::axpy: return along_vector([=](T value, T& y) { y += alpha * value; });
    case Operation::dot: return eigen(&Call::multiply_dense);
    case Operation::gather: return along_vector([](T& value, T x) { value = x; });
    case Operation::gather_and_clear:
      return along_vector([](T& value, T& y) { value = std::exchange(y, T{}); });
    case Operation::rotate:
      return along_vector([=](T& value, T& y) {
        y = alpha * y - beta * std::exchange(value, alpha * value + beta * y);
      });
    case Operation::scatter: return along_vector([](T value, T& y) { y = value; });
    case Operation::convert:
      if (call.a.format == Format::coo || call.c.format == Format::coo)
        return plain(loops::convert_rows);
      return call.c.format == Format::csc ? eigen(&Call::transpose) : plain(loops::convert<T>);
    case Operation::convert_blocks:
    case Operation::compress: return plain(loops::convert<T>);
    case Operation::to_dense: return plain(loops::to_dense<T>);
    case Operation::from_dense: return plain(loops::from_dense<T>);
  }
  throw failure("no such sparse operation");
}

class CpuSparse final : public SparseOperations {
 public:
  CpuSparse(HostQueue& queue, int threads) : queue_(queue), threads_(threads) {}

  PreparedCall prepare(SparseKernel /*kernel*/, const SparseCall& call) override {
    const auto work = std::make_shared<SparseTask>();
    queue_.submit([&] {
      *work = with_scalar<std::complex>(
          call.options.type, [&]<typename T>(T) { return prepare_as<T>(call, threads_); });
    });
    queue_.synchronize();
    return {[this, work] { queue_.submit([work] { (*work)(); }); }};
  }

  void pack(const Packing& packing) override {
    queue_.submit([=] {
      with_scalar<std::complex>(packing.type, [&]<typename T>(T) {
        for (std::int64_t i = 0; i < packing.count; ++i) {
          static_cast<T*>(packing.to)[i] = static_cast<const T*>(packing.from)[packing.indices[i]];
        }
      });
    });
  }

 private:
  HostQueue& queue_;
  int threads_;
};

}  // namespace

std::unique_ptr<SparseOperations> make_sparse(HostQueue& queue, int threads) {
  return std::make_unique<CpuSparse>(queue, threads);
}

}  // namespace clusterbench::cpu
