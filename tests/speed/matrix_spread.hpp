// The matrices on which sparse products are compared: kinds that people bring, drawn from a seed.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "device/sparse/matrix.hpp"
#include "speed/draws.hpp"

namespace clusterbench {

/// A square matrix that is still to be made.
struct MatrixCase {
  using Columns = std::vector<std::int64_t>;

  std::string name;
  std::int64_t rows = 0;
  /// Adds a row's columns, in any order. Those that repeat or lie outside are dropped.
  std::function<void(std::int64_t row, Draws&, Columns&)> add_columns;

  [[nodiscard]] Matrix make(std::uint64_t seed) const {
    Matrix matrix{.cols = rows};
    Draws draws(seed);
    Columns columns;
    for (std::int64_t row = 0; row < rows; ++row) {
      columns.assign(1, row);
      add_columns(row, draws, columns);
      std::ranges::sort(columns);
      columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
      for (const std::int64_t column : columns) {
        if (0 <= column && column < rows) matrix.append(column, 2 * draws.share() - 1);
      }
      matrix.end_row();
    }
    return matrix;
  }
};

/// Finite elements. Each node of a cube has `unknowns`, and meets about `neighbours` of the 26
/// around it. As a mesh generator would, it scrambles the numbers within runs of 2^`disorder`
/// nodes.
inline MatrixCase mesh(std::int64_t entries, std::int64_t unknowns, std::int64_t neighbours,
                       std::int64_t disorder) {
  const std::int64_t nodes = entries / (unknowns * unknowns * (neighbours + 1));
  const std::int64_t side = std::llround(std::cbrt(nodes));
  // It is its own inverse.
  const auto scrambled = [=](std::int64_t node) {
    const std::int64_t half = disorder / 2;
    const std::int64_t mask = (1 << half) - 1;
    return node >> 2 * half << 2 * half | (node & mask) << half | (node >> half & mask);
  };
  return {fmt::format("mesh of {} by {}, disorder {}", unknowns, unknowns, disorder),
          nodes * unknowns, [=](std::int64_t row, Draws&, auto& columns) {
            const std::int64_t node = scrambled(row / unknowns);
            for (std::int64_t i = 0; i < 27; ++i) {
              const std::int64_t other =
                  node + ((i / 9 - 1) * side + i / 3 % 3 - 1) * side + i % 3 - 1;
              Draws edge(static_cast<std::uint64_t>(std::min(node, other) * 14 + std::abs(i - 13)));
              if (other < 0 || (other != node && edge.below(26) >= neighbours)) continue;
              for (std::int64_t k = 0; k < unknowns; ++k)
                columns.push_back(scrambled(other) * unknowns + k);
            }
          }};
}

/// A column up to `reach` from the diagonal, and mostly much nearer.
inline std::int64_t near(std::int64_t row, std::int64_t reach, Draws& draws) {
  return row + (2 * draws.below(2) - 1) * draws.between(1, static_cast<double>(reach));
}

inline MatrixCase roads(std::int64_t entries, std::int64_t reach) {
  return {fmt::format("roads within {}", reach), entries / 3,
          [=](std::int64_t row, Draws& draws, auto& columns) {
            for (auto left = draws.below(5); left > 0; --left)
              columns.push_back(near(row, reach, draws));
          }};
}

/// `far_percent` of its wires lead anywhere, and a few rails meet a great many rows.
inline MatrixCase circuit(std::int64_t entries, std::int64_t far_percent, std::int64_t rails) {
  const std::int64_t rows = entries / 5;
  return {fmt::format("circuit, {}% far, {} rails", far_percent, rails), rows,
          [=](std::int64_t row, Draws& draws, auto& columns) {
            const bool is_rail = row % (rows / rails) == 7;
            for (auto left = is_rail ? std::min<std::int64_t>(400'000, rows / 4) : draws.below(9);
                 left > 0; --left) {
              const bool is_far = is_rail || draws.below(100) < far_percent;
              columns.push_back(is_far ? draws.below(rows) : near(row, 2000, draws));
            }
          }};
}

inline MatrixCase band(std::int64_t entries, std::int64_t length, std::int64_t reach) {
  return {fmt::format("band, {} a row within {}", length, reach), entries / length,
          [=](std::int64_t row, Draws& draws, auto& columns) {
            for (std::int64_t i = 0; i < length; ++i)
              columns.push_back(row - reach + draws.below(2 * reach));
          }};
}

/// Links between pages. A few pages have very many, and those that leave a site go to popular ones.
inline MatrixCase web(std::int64_t entries, std::int64_t far_percent) {
  const std::int64_t rows = entries / 8;
  return {fmt::format("web, {}% far", far_percent), rows,
          [=](std::int64_t row, Draws& draws, auto& columns) {
            for (auto left = std::llround(2 * std::pow(1e-6 + draws.share(), -0.75)); left > 0;
                 --left) {
              columns.push_back(draws.below(100) < far_percent
                                    ? draws.between(1, static_cast<double>(rows)) * 7919 % rows
                                    : near(row, 500, draws));
            }
          }};
}

inline std::vector<MatrixCase> matrix_spread(std::uint64_t seed) {
  std::vector<MatrixCase> cases{mesh(30'000'000, 3, 16, 0), mesh(2'000'000, 3, 16, 0),
                                roads(12'000'000, 1000), circuit(10'000'000, 10, 4),
                                band(30'000'000, 600, 5000)};
  Draws draws(seed);
  // Each kind comes in a size that fits the cache, one that does not, and one between.
  for (const double least : {5e5, 3e6, 1.5e7}) {
    const auto entries = [&] { return draws.between(least, 3 * least); };
    // A braced list draws its numbers in order.
    const auto add = [&](auto kind, const auto& arguments) {
      cases.push_back(std::apply(kind, arguments));
    };
    add(mesh, std::array{entries(), 2 + draws.below(5), 10 + draws.below(17), draws.below(9)});
    add(mesh, std::array{entries(), std::int64_t{1}, 6 + draws.below(12), 4 + draws.below(13)});
    add(roads, std::array{entries(), draws.between(30, 1e5)});
    add(circuit, std::array{entries(), draws.between(1, 50), draws.between(2, 8)});
    add(band, std::array{entries(), draws.between(100, 1000), draws.between(1500, 30'000)});
    add(web, std::array{entries(), draws.between(5, 50)});
  }
  return cases;
}

}  // namespace clusterbench
