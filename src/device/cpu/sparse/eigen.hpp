// The cpu kernel, where Eigen has the operation. Set-up copies op(A) into Eigen's compressed rows,
// with 32-bit indices, so each operation is compiled once for each precision.
#pragma once

#include <Eigen/SparseCore>
#include <numeric>

#include "base/checked.hpp"
#include "base/parallel.hpp"
#include "device/cpu/sparse/host_sparse.hpp"

namespace clusterbench::cpu {

/// For the others, a copy in Eigen's format would not time the format that was asked for.
inline bool suits_eigen(const SparseCall& product) {
  return (product.a.format == Format::csr || product.a.format == Format::csc) &&
         product.y.order == StorageOrder::by_columns;
}

template <typename T>
class EigenCall {
 public:
  using Sparse = Eigen::SparseMatrix<T, Eigen::RowMajor>;
  using Full = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  using Column = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, 1>>;

  EigenCall(const SparseCall& call, int threads)
      : call_(call),
        options_(call.options),
        alpha_(scalar_of<T>(options_.alpha)),
        beta_(scalar_of<T>(options_.beta)),
        threads_(static_cast<int>(
            std::clamp<std::int64_t>(call.a.nnz * call.y.cols / worth_a_thread, 1, threads))),
        a_(load(call.a)),
        b_(load(call.b)) {
    const bool transposes =
        options_.transpose_a != Transpose::none && call.operation != Operation::dot;
    if ((call.a.format == Format::csc) != transposes) a_ = Sparse(a_.transpose());
    if (options_.transpose_a == Transpose::conjugate) a_.coeffs() = a_.coeffs().conjugate();
  }

  void multiply_dense() {
    const T* x = right_side();
    in_parallel(threads_, threads_, [&](Range parts) {
      const int first = first_row_of(parts.begin);
      const int count = first_row_of(parts.end) - first;
      for (std::int64_t j = 0; j < call_.y.cols; ++j) {
        Column y(static_cast<T*>(call_.y.data) + j * a_.rows() + first, count);
        if (beta_ == T{}) {
          y.setZero();
        } else if (beta_ != T{1}) {
          y *= beta_;
        }
        const Eigen::Map<const typename Column::PlainObject> column(x + j * a_.cols(), a_.cols());
        y.noalias() += a_.middleRows(first, count) * (alpha_ * column);
      }
    });
  }

  void solve() {
    const bool is_by_rows = call_.y.order == StorageOrder::by_rows;
    Full spare(is_by_rows ? call_.y.rows : 0, call_.y.cols);
    Eigen::Map<Full> y(is_by_rows ? spare.data() : values_of<T>(call_.y), call_.y.rows,
                       call_.y.cols);
    y = alpha_ * Eigen::Map<const Full>(right_side(), y.rows(), y.cols());
    const bool is_unit = options_.diagonal == Diagonal::unit;
    if ((options_.triangle == Triangle::lower) == (options_.transpose_a == Transpose::none)) {
      is_unit ? solve_as<Eigen::UnitLower>(y) : solve_as<Eigen::Lower>(y);
    } else {
      is_unit ? solve_as<Eigen::UnitUpper>(y) : solve_as<Eigen::Upper>(y);
    }
    if (is_by_rows) view_of(call_.y) = y;
  }

  void multiply_sparse() { store(a_ * b_, alpha_); }
  void add() { store(alpha_ * a_ + beta_ * b_); }
  void transpose() { store(a_.transpose()); }

 private:
  static constexpr std::int64_t worth_a_thread = 1 << 16;

  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;

  static Eigen::Map<Full, 0, Strides> view_of(const DenseView& view) {
    return {values_of<T>(view), view.rows, view.cols, Strides(view.place(0, 1), view.place(1, 0))};
  }

  /// Compressed columns come out as the transpose.
  Sparse load(const SparseView& view) const {
    if (view.major == nullptr) return {};
    const bool flips = view.format == Format::csc;
    const std::int64_t rows = view.rows * view.block.rows;
    const std::int64_t cols = view.cols * view.block.cols;
    Sparse matrix(flips ? cols : rows, flips ? rows : cols);
    matrix.resizeNonZeros(narrow<int>(view.value_count()));
    int* offsets = matrix.outerIndexPtr();
    int count = 0;
    for_each_entry<T>(view, options_, [&](std::int64_t row, std::int64_t column, T value) {
      ++offsets[(flips ? column : row) + 1];
      matrix.innerIndexPtr()[count] = static_cast<int>(flips ? row : column);
      matrix.valuePtr()[count++] = value;
    });
    std::partial_sum(offsets, offsets + matrix.rows() + 1, offsets);
    return matrix;
  }

  void store(const Sparse& matrix, T factor = 1) const {
    const SparseView& c = call_.c;
    if (matrix.nonZeros() != c.nnz) {
      throw failure("Eigen's result has {} entries, not {}", matrix.nonZeros(), c.nnz);
    }
    const Indices major = major_of(c, options_);
    const Indices minor = minor_of(c, options_);
    for (int i = 0; i <= matrix.rows(); ++i) major.set(i, matrix.outerIndexPtr()[i]);
    for (int k = 0; k < c.nnz; ++k) {
      minor.set(k, matrix.innerIndexPtr()[k]);
      if (options_.copies == Copies::values) values_of<T>(c)[k] = factor * matrix.valuePtr()[k];
    }
  }

  /// op(X)
  const T* right_side() {
    const DenseView& x = call_.x;
    if (options_.transpose_b == Transpose::none && x.order == StorageOrder::by_columns)
      return values_of<T>(x);
    transposed_ = view_of(x);
    if (options_.transpose_b != Transpose::none) transposed_.transposeInPlace();
    if (options_.transpose_b == Transpose::conjugate) transposed_ = transposed_.conjugate();
    return transposed_.data();
  }

  /// Gives the threads equally many entries.
  [[nodiscard]] int first_row_of(std::int64_t part) const {
    if (part == threads_) return static_cast<int>(a_.rows());
    const int* offsets = a_.outerIndexPtr();
    const std::int64_t entry = part_of(a_.nonZeros(), threads_, part).begin;
    return static_cast<int>(std::lower_bound(offsets, offsets + a_.rows(), entry) - offsets);
  }

  template <int Mode>
  void solve_as(Eigen::Map<Full>& y) const {
    a_.template triangularView<Mode>().solveInPlace(y);
  }

  SparseCall call_;
  SparseOptions options_;
  T alpha_;
  T beta_;
  int threads_;
  Sparse a_;
  Sparse b_;
  Full transposed_;
};

}  // namespace clusterbench::cpu
