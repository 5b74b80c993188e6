// The tuned products cut a matrix into parts, some of them in the middle of a row. What a part
// holds of a row that ends in a later one is its carry, which a second kernel adds. So no sum
// depends on the order of the parts.
#pragma once

#include <cstdint>

namespace clusterbench {

/// A row, and the parts that carry into it.
struct SplitRow {
  std::int32_t row;
  std::int32_t first_part;
  std::int32_t parts;
};

struct Carries {
  void* sums = nullptr;  ///< one for each part
  const SplitRow* rows = nullptr;
  std::int64_t row_count = 0;
  int most_parts = 0;  ///< of one row
};

}  // namespace clusterbench
