#include "kernels/portability/overlap.hpp"
#include "kernels/portability/warp.hpp"
#include "kernels/sparse/launchers.hpp"
#include "kernels/sparse/scaled_rows.hpp"

namespace clusterbench::kernels {
namespace {

constexpr int threads = 256;

/// `lanes` neighbouring threads share a row.
template <typename T>
__global__ void carry_kernel(ScaledRows<T> result, Carries carries, int lanes) {
  const std::int64_t index = thread_in_grid() / lanes;
  const int own = thread_in_block() % lanes;
  const SplitRow split = index < carries.row_count ? carries.rows[index] : SplitRow{};
  const bool finishes = own == 0 && split.parts > 0;
  await_previous_kernel();
  T y = finishes ? result.y[split.row] : T{};
  T sum{};
#pragma unroll 8
  for (int part = own; part < split.parts; part += lanes)
    sum += static_cast<const T*>(carries.sums)[split.first_part + part];
  for (int mask = lanes / 2; mask > 0; mask /= 2) sum += shuffle_xor(sum, mask);
  if (finishes) result.y[split.row] = y += sum * result.alpha;
}

}  // namespace

void add_carries(const CsrProduct& product, const Carries& carries, hipStream_t stream) {
  if (carries.row_count == 0) return;
  int lanes = 1;
  while (lanes < 32 && 4 * lanes < carries.most_parts) lanes *= 2;
  with_scalar<DeviceComplex>(product.type, [&]<typename T>(T) {
    launch_early<carry_kernel<T>>({ceil_div(carries.row_count * lanes, threads), threads}, stream,
                                  ScaledRows<T>(product), carries, lanes);
  });
}

}  // namespace clusterbench::kernels
