// The textbook sparse product: a thread for each row.
#include "kernels/portability/launch.hpp"
#include "kernels/sparse/launchers.hpp"
#include "kernels/sparse/scaled_rows.hpp"

namespace clusterbench::kernels {
namespace {

constexpr int threads = 256;

/// A CsrProduct as a kernel sees it: with its types, and counting from 0.
template <typename T, typename Offset, typename Column>
struct TypedProduct : ScaledRows<T> {
  using Value = T;

  explicit TypedProduct(const CsrProduct& product)
      : ScaledRows<T>(product),
        rows(product.rows),
        offsets(static_cast<const Offset*>(product.offsets)),
        columns(static_cast<const Column*>(product.columns)),
        values(static_cast<const T*>(product.values)),
        x(static_cast<const T*>(product.x)),
        base(product.base) {}

  [[nodiscard]] __device__ std::int64_t offset(std::int64_t row) const {
    return offsets[row] - base;
  }
  [[nodiscard]] __device__ T x_at(Column column) const { return x[column - base]; }

  std::int64_t rows;
  const Offset* offsets;
  const Column* columns;
  const T* values;
  const T* x;
  int base;
};

template <typename Action>
void with_types(const CsrProduct& product, Action action) {
  with_scalar<DeviceComplex>(product.type, [&]<typename T>(T) {
    if (product.index == IndexType::narrow) {
      action(TypedProduct<T, std::int32_t, std::int32_t>(product));
    } else if (product.index == IndexType::wide) {
      action(TypedProduct<T, std::int64_t, std::int64_t>(product));
    } else {
      action(TypedProduct<T, std::int64_t, std::int32_t>(product));
    }
  });
}

template <typename Product>
__global__ void row_kernel(Product product) {
  for (std::int64_t row = thread_in_grid(); row < product.rows; row += threads_in_grid()) {
    typename Product::Value sum{};
    const std::int64_t end = product.offset(row + 1);
    for (std::int64_t entry = product.offset(row); entry < end; ++entry) {
      sum += product.values[entry] * product.x_at(product.columns[entry]);
    }
    product.finish_row(row, sum);
  }
}

}  // namespace

void multiply_csr_naive(const CsrProduct& product, hipStream_t stream) {
  with_types(product, [&]<typename Product>(const Product& typed) {
    launch(row_kernel<Product>, blocks_for(product.rows, threads), threads, stream, typed);
  });
}

}  // namespace clusterbench::kernels
