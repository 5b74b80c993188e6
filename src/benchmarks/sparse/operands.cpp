#include "benchmarks/sparse/operands.hpp"
#include "benchmarks/sparse/layout.hpp"

namespace clusterbench {
namespace {

/// Arrays are converted a piece at a time, so that there is no second copy of a large one.
constexpr std::int64_t piece_size = 1 << 22;

template <typename T, typename Source>
void upload_as(Queue& queue, void* to, std::int64_t count, Source source) {
  Array<T> piece(std::min(count, piece_size));
  for (std::int64_t first = 0; first < count; first += piece.count()) {
    const std::int64_t size = std::min(piece.count(), count - first);
    for_each_index(size, [&](std::int64_t i) { piece[i] = static_cast<T>(source(first + i)); });
    queue.copy(static_cast<T*>(to) + first, piece.data(), size * std::int64_t{sizeof(T)});
    queue.synchronize();
  }
}

template <typename Source>
void upload_scalars(Queue& queue, ScalarType type, void* to, std::int64_t count, Source source) {
  with_scalar<std::complex>(type, [&]<typename T>(T) {
    upload_as<T>(queue, to, count, [&](std::int64_t i) {
      const Complex value = source(i);
      return scalar_as<T>(value.real(), value.imag());
    });
  });
}

template <typename Index>
void upload_indices(Queue& queue, std::int64_t index_bytes, std::int64_t added,
                    const Array<Index>& indices, void* to) {
  const auto source = [&](std::int64_t i) { return indices[i] + added; };
  index_bytes == 4 ? upload_as<std::int32_t>(queue, to, indices.count(), source)
                   : upload_as<std::int64_t>(queue, to, indices.count(), source);
}

template <typename T, typename Wide>
Array<Wide> download_as(Queue& queue, Span<std::byte> from, Wide less = {}) {
  Array<Wide> values(from.size / std::int64_t{sizeof(T)});
  Array<T> piece(std::min(values.count(), piece_size));
  for (std::int64_t first = 0; first < values.count(); first += piece.count()) {
    const std::int64_t size = std::min(piece.count(), values.count() - first);
    queue.copy(piece.data(), reinterpret_cast<T*>(from.data) + first,
               size * std::int64_t{sizeof(T)});
    queue.synchronize();
    for_each_index(size, [&](std::int64_t i) { values[first + i] = Wide(piece[i]) - less; });
  }
  return values;
}

}  // namespace

DeviceDense::DeviceDense(Device& device, ScalarType type, const Dense& dense, StorageOrder order)
    : memory_(device, dense.values.count() * size_of(type)),
      view_{dense.rows, dense.cols, memory_.data(), order} {
  upload_scalars(device.queue(), type, memory_.data(), view_.size(), [&](std::int64_t i) {
    return order == StorageOrder::by_columns ? dense.values[i]
                                             : dense(i / dense.cols, i % dense.cols);
  });
}

DeviceDense::DeviceDense(Device& device, ScalarType type, std::int64_t size)
    : memory_(device, size * size_of(type)), view_{size, 1, memory_.data()} {}

Array<Complex> DeviceDense::download(Queue& queue, ScalarType type) const {
  Dense stored;
  stored.values = download_values(queue, type, bytes());
  if (view_.order == StorageOrder::by_columns) return std::move(stored.values);
  stored.rows = view_.cols;
  stored.cols = view_.rows;
  return transposed(stored, Transpose::plain).values;
}

DeviceMatrix::DeviceMatrix(Device& device, const SparseOptions& options, const Matrix& matrix,
                           SparseView layout)
    : view_(std::move(layout)) {
  view_.rows = ceil_div(matrix.rows(), view_.block.rows);
  view_.cols = ceil_div(matrix.cols, view_.block.cols);
  if (view_.format == Format::hyb) view_.hybrid = std::make_shared<std::shared_ptr<void>>();
  // The usual format needs no copy.
  view_.format == Format::csr
      ? put(device, options, matrix)
      : put(device, options, stored_as(matrix, view_, options.within_blocks));
}

DeviceMatrix::DeviceMatrix(Device& device, const SparseOptions& options, SparseView view)
    : view_(std::move(view)) {
  allocate(device, options);
}

void DeviceMatrix::put(Device& device, const SparseOptions& options, const Matrix& entries) {
  const Array<std::int64_t> major = major_indices(entries, view_);
  view_.nnz = entries.nnz();
  allocate(device, options);
  Queue& queue = device.queue();
  upload_indices(queue, offset_size(options.index), view_.base, major, major_.data);
  upload_indices(queue, column_size(options.index), view_.base, entries.columns, minor_.data);
  upload_scalars(queue, options.type, values_.data, entries.real.count(),
                 [&](std::int64_t i) { return entries.value(i); });
}

void DeviceMatrix::allocate(Device& device, const SparseOptions& options) {
  // Libraries refuse a null pointer even for an empty array, and our kernels read whole runs.
  const auto array_of = [&](std::int64_t bytes) {
    const Span<std::byte> room = memory_.emplace_back(device, round_up(bytes + 1, 64)).span();
    device.queue().fill(room.data + bytes, std::byte{0}, room.size - bytes);
    return room.part(0, bytes);
  };
  major_ = array_of(view_.major_count() * offset_size(options.index));
  minor_ = array_of(view_.nnz * column_size(options.index));
  values_ = array_of(view_.value_count() * size_of(options.type));
  view_.major = major_.data;
  view_.minor = minor_.data;
  view_.values = values_.data;
}

Array<Complex> download_values(Queue& queue, ScalarType type, Span<std::byte> from) {
  return with_scalar<std::complex>(
      type, [&]<typename T>(T) { return download_as<T, Complex>(queue, from); });
}

Array<std::int64_t> download_indices(Queue& queue, std::int64_t index_bytes, int base,
                                     Span<std::byte> from) {
  return index_bytes == 4 ? download_as<std::int32_t, std::int64_t>(queue, from, base)
                          : download_as<std::int64_t, std::int64_t>(queue, from, base);
}

}  // namespace clusterbench
