#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/names.hpp"
#include "device/sparse/matrix.hpp"
#include "kernels/sparse/matrices/generated_matrix.hpp"

namespace clusterbench {

template <>
inline constexpr auto enum_names<MatrixKind> =
    std::array{"stencil7", "stencil27", "banded", "random", "powerlaw", "rmat"};

/// What a device needs to make a matrix itself.
struct Formula {
  GeneratedMatrix matrix;
  std::span<const std::int64_t> block_entries;  ///< to which `matrix` points
  std::int64_t reach = 0;                       ///< no entry is further from the diagonal
};

/// A matrix of which a rank can have any rows without making the others.
class MatrixSource {
 public:
  MatrixSource(std::string source_name, std::int64_t row_count, std::int64_t column_count)
      : name(std::move(source_name)), rows(row_count), cols(column_count) {}
  virtual ~MatrixSource() = default;

  /// The entries before `row`, which may be `rows`. Takes constant time.
  [[nodiscard]] virtual std::int64_t offset(std::int64_t row) const = 0;

  /// Generated values have imaginary parts if `as_complex`. Those of a file are what they are.
  [[nodiscard]] virtual Matrix make(Range range, bool as_complex) const = 0;

  /// Empty for a file.
  [[nodiscard]] virtual std::optional<Formula> formula() const { return std::nullopt; }

  [[nodiscard]] std::int64_t entries_in(Range range) const {
    return offset(range.end) - offset(range.begin);
  }
  [[nodiscard]] std::int64_t nnz() const { return offset(rows); }

  std::string name;
  std::int64_t rows;
  std::int64_t cols;
};

using SharedSource = std::shared_ptr<const MatrixSource>;

struct Recipe {
  MatrixKind kind = MatrixKind::stencil7;
  std::int64_t rows = 1;             ///< a stencil takes the nearest cube
  std::optional<std::int64_t> cols;  ///< for `random` and `powerlaw`
  std::optional<std::int64_t> nnz;   ///< for `random`
  std::uint64_t seed = 0;
};

/// Each row has its diagonal entry, which is real and outweighs the rest of the row, so solves and
/// factorisations are stable. Throws usage errors.
SharedSource generated_source(const Recipe& recipe);

SharedSource stored_source(std::string name, std::shared_ptr<const Matrix> matrix);

}  // namespace clusterbench
