#include "benchmarks/sparse/halo_plan.hpp"

#include <bit>

#include "base/checked.hpp"
#include "benchmarks/sparse/range.hpp"
#include "kernels/sparse/search.hpp"

namespace clusterbench {
namespace {

/// The first row before which there are at least `entries`.
std::int64_t row_after(const MatrixSource& source, std::int64_t entries) {
  return first_where<std::int64_t>(0, source.rows,
                                   [&](std::int64_t row) { return source.offset(row) >= entries; });
}

/// A set of columns that knows the place of each, at a bit and a half for a column.
class ColumnSet {
 public:
  explicit ColumnSet(std::int64_t cols) : words_(cols / 64 + 1) {}

  void insert(std::int64_t column) { words_[column / 64] |= bit_of(column); }

  /// Calls `visit` for each member in order. Places are known afterwards.
  template <typename Visit>
  void number(Visit visit) {
    std::int32_t count = 0;
    for (std::int64_t i = 0; i < words_.count(); ++i) {
      before_.push_back(count);
      for (std::uint64_t word = words_[i]; word != 0; word &= word - 1, ++count) {
        visit(64 * i + std::countr_zero(word));
      }
    }
  }

  [[nodiscard]] std::int32_t place_of(std::int64_t column) const {
    return before_[column / 64] + std::popcount(words_[column / 64] & (bit_of(column) - 1));
  }

 private:
  static std::uint64_t bit_of(std::int64_t column) { return std::uint64_t{1} << column % 64; }

  Array<std::uint64_t> words_;
  Array<std::int32_t> before_;
};

Range longest_stretch_within(const Matrix& rows, Range own) {
  Range longest;
  for (std::int64_t begin = 0, i = 0; i < rows.rows(); ++i) {
    const Range row = rows.row(i);
    if (row.size() > 0 &&
        (rows.columns[row.begin] < own.begin || rows.columns[row.end - 1] >= own.end)) {
      begin = i + 1;
    } else if (i + 1 - begin > longest.size()) {
      longest = {begin, i + 1};
    }
  }
  return longest;
}

/// The rows of `all` before and after `gap`, which counts from the first of them.
Matrix rows_around(const MatrixSource& source, ScalarType type, Range all, Range gap) {
  Matrix rows = source.make({all.begin, all.begin + gap.begin}, is_complex(type));
  rows.append_rows(source.make({all.begin + gap.end, all.end}, is_complex(type)));
  round_to(type, rows);
  return rows;
}

}  // namespace

RowSplit::RowSplit(const MatrixSource& source, int rank_count)
    : row_starts_{0}, cols_(source.cols) {
  const std::int64_t nnz = source.nnz();
  for (int rank = 0; rank < rank_count; ++rank) {
    const std::int64_t begin = row_starts_.back();
    const std::int64_t end = rank + 1 == rank_count
                                 ? source.rows
                                 : row_after(source, part_of(nnz, rank_count, rank).end);
    row_starts_.push_back(end);
    most_entries_ = std::max(most_entries_, source.entries_in({begin, end}));
  }
  if (nnz > 0)
    imbalance_ = static_cast<double>(most_entries_) * rank_count / static_cast<double>(nnz);
}

Range RowSplit::columns_of(int rank) const {
  return cols_ == row_starts_.back() ? rows_of(rank) : part_of(cols_, rank_count(), rank);
}

Range generated_rows(const MatrixSource& source, const RowSplit& split, int rank) {
  const Range rows = split.rows_of(rank);
  const Range own = split.columns_of(rank);
  const Range none{rows.size(), rows.size()};
  const std::optional<Formula> formula = source.formula();
  if (!formula) return none;
  const Range inner{
      std::max(rows.begin, own.begin == 0 ? 0 : own.begin + formula->reach),
      std::min(rows.end, own.end == source.cols ? rows.end : own.end - formula->reach)};
  return inner.size() > 0 ? Range{inner.begin - rows.begin, inner.end - rows.begin} : none;
}

HaloPlan plan_halo(const MatrixSource& source, ScalarType type, const RowSplit& split, int rank) {
  const Range generated = generated_rows(source, split, rank);
  const Matrix rows = rows_around(source, type, split.rows_of(rank), generated);
  const Range own = split.columns_of(rank);
  const auto is_own = [=](std::int64_t column) { return column >= own.begin && column < own.end; };
  HaloPlan plan{generated, rows.select({0, rows.rows()}, [&](auto, std::int64_t column, auto) {
                  return is_own(column);
                })};
  plan.interior.cols = own.size();
  for (std::int32_t& column : plan.interior.columns) column -= static_cast<std::int32_t>(own.begin);

  ColumnSet halo(rows.cols);
  for (const std::int32_t column : rows.columns) {
    if (!is_own(column)) halo.insert(column);
  }
  plan.wanted.resize(static_cast<std::size_t>(split.rank_count()));
  std::int64_t halo_size = 0;
  halo.number([&, owner = 0](std::int64_t column) mutable {
    while (column >= split.columns_of(owner).end) ++owner;
    at(plan.wanted, owner).push_back(narrow<std::int32_t>(column - split.columns_of(owner).begin));
    ++halo_size;
  });

  const Range inner = generated.size() > 0 ? Range{generated.begin, generated.begin}
                                           : longest_stretch_within(rows, own);
  for (const Range range : {Range{0, inner.begin}, Range{inner.end, rows.rows()}}) {
    if (range.size() == 0) continue;
    Matrix entries =
        rows.select(range, [&](auto, std::int64_t column, auto) { return !is_own(column); });
    entries.cols = halo_size;
    for (std::int32_t& column : entries.columns) column = halo.place_of(column);
    const std::int64_t skipped = range.begin < generated.begin ? 0 : generated.size();
    plan.boundaries.push_back({range.begin + skipped, std::move(entries)});
  }
  return plan;
}

}  // namespace clusterbench
