// Who holds what in a distributed sparse product, and who needs what. No MPI, and no device.
#pragma once

#include <vector>

#include "benchmarks/sparse/matrices/generators.hpp"

namespace clusterbench {

/// Gives each rank consecutive rows, with about equally many entries. It may get none.
class RowSplit {
 public:
  RowSplit(const MatrixSource& source, int rank_count);

  [[nodiscard]] int rank_count() const { return static_cast<int>(row_starts_.count() - 1); }
  [[nodiscard]] Range rows_of(int rank) const { return {row_starts_[rank], row_starts_[rank + 1]}; }

  /// The part of x: that of its rows if the matrix is square, and otherwise an equal one.
  [[nodiscard]] Range columns_of(int rank) const;

  /// Of any rank, and that over the mean.
  [[nodiscard]] std::int64_t most_entries() const { return most_entries_; }
  [[nodiscard]] double imbalance() const { return imbalance_; }

 private:
  Array<std::int64_t> row_starts_;
  std::int64_t cols_;
  std::int64_t most_entries_ = 0;
  double imbalance_ = 1;
};

/// Consecutive rows of a rank, with the entries that need the halo.
struct Boundary {
  std::int64_t first_row = 0;  ///< among the rank's
  Matrix entries;              ///< its columns are places in the halo
};

/// One rank's rows, taken apart. The halo holds the entries of x that it needs from other ranks.
struct HaloPlan {
  /// Rows that the device makes itself, counted among the rank's. They need no halo.
  Range generated;
  Matrix interior;  ///< of the other rows: the entries in its own columns, counted from the first
  std::vector<Boundary> boundaries;  ///< around the longest stretch of rows that needs no halo
  /// For each rank, the places in its part of x. The halo is these lists, one after another.
  std::vector<std::vector<std::int32_t>> wanted;
};

/// Those of a rank's rows that are known to need no halo without being made. A file has none.
Range generated_rows(const MatrixSource& source, const RowSplit& split, int rank);

/// Throws Unsupported if the type cannot hold the values.
HaloPlan plan_halo(const MatrixSource& source, ScalarType type, const RowSplit& split, int rank);

}  // namespace clusterbench
