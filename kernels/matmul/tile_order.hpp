#pragma once

#include "kernels/data/divisor.hpp"

namespace clusterbench::kernels {

struct TilePosition {
  int row;
  int col;
};

/// Walks bands of tile rows column by column. Blocks that run together then cover a compact patch
/// of C, and find each other's operands in the cache.
class TileOrder {
 public:
  constexpr TileOrder() = default;
  /// A band is not higher than C.
  constexpr TileOrder(int rows, int cols, int band_rows)
      : tiles_(rows * cols),
        whole_bands_(rows / band_rows),
        band_tiles_(band_rows * cols),
        band_rows_(band_rows),
        last_rows_(rows % band_rows == 0 ? band_rows : rows % band_rows) {}

  [[nodiscard]] HOST_DEVICE constexpr int tiles() const { return tiles_; }

  HOST_DEVICE constexpr TilePosition operator[](int index) const {
    const int band = index / band_tiles_;
    const int in_band = index % band_tiles_;
    const int col = band < whole_bands_ ? in_band / band_rows_ : in_band / last_rows_;
    const int height = band < whole_bands_ ? band_rows_.value() : last_rows_.value();
    return {band * band_rows_.value() + in_band - col * height, col};
  }

 private:
  int tiles_ = 0;
  int whole_bands_ = 0;
  Divisor band_tiles_;
  Divisor band_rows_;
  Divisor last_rows_;
};

}  // namespace clusterbench::kernels
