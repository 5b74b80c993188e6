#include "benchmarks/sparse/matrices/generators.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/checked.hpp"
#include "kernels/data/search.hpp"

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
  explicit Generator(const GeneratedMatrix& matrix)
      : MatrixSource(name_of(matrix.kind), matrix.rows, matrix.cols), matrix_(matrix) {
    if (matrix.kind != MatrixKind::rmat) return;
    block_entries_ = rmat_block_entries(rows, static_cast<int>(matrix.extent));
    matrix_.block_entries = block_entries_.data();
  }
  Generator(Generator&&) = delete;

  [[nodiscard]] std::int64_t offset(std::int64_t row) const override { return matrix_.offset(row); }

  void visit_row(std::int64_t row, bool as_complex, const EntryVisitor& visit) const override {
    const std::int64_t length = matrix_.length(row);
    for (std::int64_t i = 0; i < length; ++i) {
      const std::int64_t column = matrix_.column(row, length, i);
      const auto [real, imag] = matrix_.value(row, length, column, as_complex);
      visit(column, {real, imag});
    }
  }

  [[nodiscard]] std::optional<Formula> formula() const override {
    return Formula{matrix_, block_entries_};
  }

 private:
  GeneratedMatrix matrix_;
  Array<std::int64_t> block_entries_;
};

std::int64_t nearest_side(std::int64_t rows) {
  const auto cube = [](std::int64_t side) { return side * side * side; };
  std::int64_t side = 1;
  while (cube(side + 1) - rows < rows - cube(side)) ++side;
  return side;
}

}  // namespace

std::optional<Triple> Formula::reach() const {
  if (matrix.is_stencil()) return Triple{1, 1, 1};
  if (matrix.kind == MatrixKind::banded) return Triple{matrix.extent, 0, 0};
  return std::nullopt;
}

GeneratedMatrix Formula::pattern_of(const Box& box) const {
  if (box.size() == matrix.rows) return matrix;
  return {matrix.kind, box.size(), box.size(), matrix.seed, std::min(matrix.extent, box.size() - 1),
          box.count};
}

std::int64_t MatrixSource::row_after(std::int64_t entries) const {
  return first_where<std::int64_t>(0, rows,
                                   [&](std::int64_t row) { return offset(row) >= entries; });
}

Matrix MatrixSource::make(Range range, bool as_complex) const {
  Matrix matrix{
      .cols = cols, .is_complex = as_complex, .offsets = Array<std::int64_t>(range.size() + 1)};
  matrix.set_nnz(entries_in(range));
  on_own_cores(
      range.size(),
      [&](Range own) {
        std::int64_t entry = entries_in(Range{range.begin, range.begin + own.begin});
        const EntryVisitor add = [&](std::int64_t column, Complex value) {
          matrix.set(entry++, column, value);
        };
        for (std::int64_t i = own.begin; i < own.end; ++i) {
          visit_row(range.begin + i, as_complex, add);
          matrix.offsets[i + 1] = entry;
        }
      },
      matrix.row_weight());
  return matrix;
}

std::int64_t MatrixSource::entries_in(const Box& box) const {
  if (box.size() == 0) return 0;
  if (box.side == Box::endless) return entries_in(range_in(box));
  return formula()->matrix.stencil().entries_in(box.first, box.count);
}

SharedSource generated_source(const Recipe& recipe) {
  const std::int64_t rows = recipe.rows;
  const std::int64_t cols = recipe.cols.value_or(rows);
  if (const std::int64_t longest = std::max(rows, cols); longest > max_generated_dimension)
    throw usage_error("{} rows or columns are too many: the limit is 2^40", longest);
  const auto generator = [&](std::int64_t extent) {
    return std::make_shared<Generator>(
        GeneratedMatrix{recipe.kind, rows, cols, recipe.seed, extent});
  };
  if (recipe.kind == MatrixKind::random) {
    const std::int64_t nnz = recipe.nnz.value_or(rows * std::min<std::int64_t>(16, cols));
    if (ceil_div(nnz, rows) > cols) {
      throw usage_error("{} non-zeros do not fit in a matrix of {} by {}", nnz, rows, cols);
    }
    return generator(nnz);
  }
  const std::string name = name_of(recipe.kind);
  if (recipe.nnz) throw usage_error("-z sets the non-zeros of --matrix random, not of {}", name);
  if (recipe.kind == MatrixKind::powerlaw) return generator(0);
  if (cols != rows) {
    throw usage_error("--matrix {} is square; random and powerlaw can be rectangular", name);
  }
  if (recipe.kind == MatrixKind::banded) return generator(std::min<std::int64_t>(16, rows - 1));
  if (recipe.kind == MatrixKind::rmat)
    return generator(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(rows))));
  const std::int64_t side = nearest_side(rows);
  const Triple sides{side, side, side};
  return std::make_shared<Generator>(
      GeneratedMatrix{recipe.kind, sides.product(), sides.product(), recipe.seed, 0, sides});
}

}  // namespace clusterbench
