#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/names.hpp"
#include "device/sparse/matrix.hpp"
#include "kernels/sparse/product.hpp"

namespace clusterbench {

enum class SparseKernel { naive, tuned, vendor, cpu };
enum class Format { csr, csc, coo, bsr, bsc, hyb };
enum class Diagonal { stored, unit };
enum class SolvePolicy { no_levels, levels };

// These are numbered as in hipSPARSE.
enum class StorageOrder { by_rows, by_columns };
enum class Copies { values, pattern };
enum class HybridSplit { mean_row, given_width, longest_row };

template <>
inline constexpr auto enum_names<SparseKernel> = std::array{"naive", "tuned", "vendor", "cpu"};
template <>
inline constexpr auto enum_names<ScalarType> = std::array{"f32", "f64", "c32", "c64"};
template <>
inline constexpr auto enum_names<IndexType> = std::array{"s", "d", "m"};
template <>
inline constexpr auto enum_names<Transpose> = std::array{"N", "T", "C"};
template <>
inline constexpr auto enum_names<Triangle> = std::array{"L", "U"};
template <>
inline constexpr auto enum_names<Diagonal> = std::array{"N", "U"};
template <>
inline constexpr auto enum_names<SolvePolicy> = std::array{"N", "L"};

/// A, B and C are sparse; X, W and Y are dense. A sparse vector is a matrix with one row.
enum class Operation {
  multiply_vector,     ///< Y = alpha op(A) X + beta Y
  multiply_dense,      ///< Y = alpha op(A) op(X) + beta Y
  multiply_from_left,  ///< the same for A^T, with X and Y by rows, which makes it Y = alpha X A +
                       ///< beta Y
  multiply_by_vector,  ///< Y = alpha op(X) A + beta Y, for a sparse vector A
  sample,              ///< C = alpha op(X) op(W) + beta C, where C has entries
  multiply_sparse,     ///< C = alpha A B
  add,                 ///< C = alpha A + beta B
  solve_vector,        ///< op(A) Y = alpha X, for a triangle A
  solve_dense,         ///< op(A) Y = alpha op(X)
  factor_ilu,          ///< C becomes L and U
  factor_ic,           ///< C, a lower triangle, becomes L
  solve_bands,         ///< Y becomes the solution for the bands that are the columns of X
  solve_bands_unpivoted,
  solve_strided_bands,      ///< each column of Y has its own bands, and is solved without pivoting
  solve_interleaved_bands,  ///< the same with pivoting, for Y and each band by rows; X may change
  axpy,                     ///< Y += alpha A
  dot,                      ///< Y = A X, with A conjugated if op(A) says so
  gather,                   ///< C's values come from X
  gather_and_clear,         ///< C's values come from Y, and leave zeros there
  rotate,                   ///< (C, Y) = (alpha C + beta Y, alpha Y - beta C), where C has entries
  scatter,                  ///< A's values go to Y
  convert,                  ///< C = A, in another format
  convert_blocks,           ///< the same, by the routines for blocks of any shape
  compress,                 ///< C has the entries of A that are larger than alpha
  to_dense,                 ///< Y = A
  from_dense,               ///< C = X
};

inline DeviceComplex<double> for_kernels(Complex value) { return {value.real(), value.imag()}; }

struct SparseOptions {
  ScalarType type = ScalarType::f64;
  IndexType index = IndexType::narrow;
  int base = 0;  ///< of the call's first sparse matrix
  Complex alpha = 1;
  Complex beta = 0;
  Transpose transpose_a = Transpose::none;  ///< of the first factor
  Transpose transpose_b = Transpose::none;
  Triangle triangle = Triangle::lower;
  Diagonal diagonal = Diagonal::stored;
  StorageOrder within_blocks = StorageOrder::by_rows;
  Copies copies = Copies::values;
  // These choose only how a result is reached.
  int algorithm = 0;  ///< as hipSPARSE numbers those of the operation; 0 is the library's choice
  SolvePolicy policy = SolvePolicy::levels;
  HybridSplit split = HybridSplit::mean_row;
  int ell_width = 0;

  [[nodiscard]] bool scales_output() const { return beta != 0.0; }
};

/// A sparse matrix in device memory. Where it has blocks, the three counts are in blocks.
struct SparseView {
  Format format = Format::csr;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t nnz = 0;
  void* major = nullptr;  ///< the offsets, or for `coo` the row indices
  void* minor = nullptr;
  void* values = nullptr;
  int base = 0;
  BlockShape block;
  /// For `hyb`, which is in the backend's own form. The arrays then serve to convert from or to
  /// `csr`.
  std::shared_ptr<std::shared_ptr<void>> hybrid;

  [[nodiscard]] bool has_blocks() const { return format == Format::bsr || format == Format::bsc; }
  [[nodiscard]] bool is_by_columns() const {
    return format == Format::csc || format == Format::bsc;
  }
  [[nodiscard]] std::int64_t value_count() const { return nnz * block.size(); }

  [[nodiscard]] std::int64_t major_count() const {
    if (format == Format::coo) return nnz;
    return (is_by_columns() ? cols : rows) + 1;
  }
};

/// With no gaps.
struct DenseView {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  void* data = nullptr;
  StorageOrder order = StorageOrder::by_columns;

  [[nodiscard]] std::int64_t size() const { return rows * cols; }
  [[nodiscard]] std::int64_t stride() const { return order == StorageOrder::by_rows ? cols : rows; }
  [[nodiscard]] std::int64_t place(std::int64_t row, std::int64_t col) const {
    return order == StorageOrder::by_rows ? row * cols + col : col * rows + row;
  }
};

/// C has room for exactly its result. Preparation may write the offsets of a C whose entries it has
/// to count; conversions between `csr` and `coo` write only `major`.
struct SparseCall {
  Operation operation = Operation::multiply_vector;
  SparseOptions options;
  SparseView a, b, c;
  DenseView x, w, y;

  [[nodiscard]] CsrProduct as_csr_product() const {
    return {options.type,
            options.index,
            a.base,
            a.rows,
            a.cols,
            a.nnz,
            a.major,
            a.minor,
            a.values,
            x.data,
            y.data,
            for_kernels(options.alpha),
            for_kernels(options.beta)};
  }
};

/// Queues one call. It must outlive the work that it queued.
using SparseTask = std::function<void()>;

struct PreparedCall {
  SparseTask task;
  /// The device memory that the task keeps beside its operands, if the backend can tell.
  std::optional<std::int64_t> analysis_bytes;
};

/// Sparse operations, queued on the device's main queue.
class SparseOperations {
 public:
  virtual ~SparseOperations() = default;

  /// Does the analysis, and may overwrite the outputs. Throws Unsupported if the library lacks the
  /// call. `naive` and `tuned` have only `multiply_vector`, for `csr` as it is. A must not change
  /// afterwards, since a task may work on its own copy.
  virtual PreparedCall prepare(SparseKernel kernel, const SparseCall& call) = 0;

  virtual void pack(const Packing& packing) = 0;
};

}  // namespace clusterbench
