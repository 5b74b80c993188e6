#include "benchmarks/sparse/matrices/generators.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/checked.hpp"

namespace clusterbench {
namespace {

Array<std::int64_t> rmat_block_entries(std::int64_t rows, int levels) {
  using patterns::RMat;
  const auto share = [](int bits, int ones) {
    return std::pow(0.76, bits - ones) * std::pow(0.24, ones);
  };
  const double total = RMat{rows, levels, nullptr}.sum_before(
      rows, [&](int level, int ones) { return share(levels - level, ones); });
  Array<std::int64_t> entries(RMat::place_of(levels + 1, 0));
  for (int ones = 0; ones <= levels; ++ones) {
    const double edges = 15 * static_cast<double>(rows) * share(levels, ones) / total;
    entries[RMat::place_of(0, ones)] = std::min<std::int64_t>(1 + std::llround(edges), rows);
  }
  for (int level = 1; level <= levels; ++level) {
    for (int ones = 0; ones <= levels - level; ++ones) {
      entries[RMat::place_of(level, ones)] =
          entries[RMat::place_of(level - 1, ones)] + entries[RMat::place_of(level - 1, ones + 1)];
    }
  }
  return entries;
}

class Generator final : public MatrixSource {
 public:
  Generator(const GeneratedMatrix& matrix, std::int64_t reach)
      : MatrixSource(name_of(matrix.kind), matrix.rows, matrix.cols),
        matrix_(matrix),
        reach_(reach) {
    if (matrix.kind != MatrixKind::rmat) return;
    block_entries_ = rmat_block_entries(rows, static_cast<int>(matrix.extent));
    matrix_.block_entries = block_entries_.data();
  }
  Generator(Generator&&) = delete;

  [[nodiscard]] std::int64_t offset(std::int64_t row) const override { return matrix_.offset(row); }

  [[nodiscard]] Matrix make(Range range, bool as_complex) const override {
    Matrix matrix{.cols = cols, .is_complex = as_complex};
    matrix.offsets.make_room(range.size() + 1);
    matrix.make_room(entries_in(range));
    for (std::int64_t row = range.begin; row < range.end; ++row) {
      const std::int64_t length = entries_in({row, row + 1});
      for (std::int64_t i = 0; i < length; ++i) {
        const auto [column, value] = matrix_.entry(row, length, i, as_complex);
        matrix.append(column, {value.real, value.imag});
      }
      matrix.end_row();
    }
    return matrix;
  }

  [[nodiscard]] std::optional<Formula> formula() const override {
    return Formula{matrix_, block_entries_, reach_};
  }

 private:
  GeneratedMatrix matrix_;
  std::int64_t reach_;
  Array<std::int64_t> block_entries_;
};

class Stored final : public MatrixSource {
 public:
  Stored(std::string source_name, std::shared_ptr<const Matrix> matrix)
      : MatrixSource(std::move(source_name), matrix->rows(), matrix->cols),
        matrix_(std::move(matrix)) {}

  [[nodiscard]] std::int64_t offset(std::int64_t row) const override {
    return matrix_->offsets[row];
  }

  [[nodiscard]] Matrix make(Range range, bool /*as_complex*/) const override {
    return matrix_->select(range, [](auto...) { return true; });
  }

 private:
  std::shared_ptr<const Matrix> matrix_;
};

std::int64_t nearest_side(std::int64_t rows) {
  const auto cube = [](std::int64_t side) { return side * side * side; };
  std::int64_t side = 1;
  while (cube(side + 1) - rows < rows - cube(side)) ++side;
  return side;
}

}  // namespace

SharedSource generated_source(const Recipe& recipe) {
  const std::int64_t rows = recipe.rows;
  const std::int64_t cols = recipe.cols.value_or(rows);
  const std::int64_t longest = std::max(rows, cols);
  if (longest > max_dimension) {
    throw usage_error("{} rows or columns are too many: the limit is {}", longest, max_dimension);
  }
  const auto generator = [&](std::int64_t extent, std::int64_t reach) {
    return std::make_shared<Generator>(
        GeneratedMatrix{recipe.kind, rows, cols, recipe.seed, extent}, reach);
  };
  if (recipe.kind == MatrixKind::random) {
    const std::int64_t nnz = recipe.nnz.value_or(rows * std::min<std::int64_t>(16, cols));
    if (nnz > rows * cols) {
      throw usage_error("{} non-zeros do not fit in a matrix of {} by {}", nnz, rows, cols);
    }
    return generator(nnz, longest);
  }
  const std::string name = name_of(recipe.kind);
  if (recipe.nnz) throw usage_error("-z sets the non-zeros of --matrix random, not of {}", name);
  if (recipe.kind == MatrixKind::powerlaw) return generator(0, longest);
  if (cols != rows) {
    throw usage_error("--matrix {} is square; random and powerlaw can be rectangular", name);
  }
  if (recipe.kind == MatrixKind::banded) {
    const std::int64_t half = std::min<std::int64_t>(16, rows - 1);
    return generator(half, half);
  }
  if (recipe.kind == MatrixKind::rmat) {
    return generator(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(rows))), rows);
  }
  const std::int64_t side = nearest_side(rows);
  const std::int64_t points = side * side * side;
  return std::make_shared<Generator>(
      GeneratedMatrix{recipe.kind, points, points, recipe.seed, side},
      side * side + (recipe.kind == MatrixKind::stencil27 ? side + 1 : 0));
}

SharedSource stored_source(std::string name, std::shared_ptr<const Matrix> matrix) {
  return std::make_shared<Stored>(std::move(name), std::move(matrix));
}

}  // namespace clusterbench
