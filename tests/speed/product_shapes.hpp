// The shapes on which matrix products are compared: five of each kind, drawn from a seed.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/checked.hpp"
#include "benchmarks/matmul/summa_plan.hpp"
#include "speed/draws.hpp"

namespace clusterbench {

struct ShapeCase {
  std::string kind;
  Shape shape;
  int steps = 1;  ///< all but the first add to C
};

inline std::vector<ShapeCase> product_shapes(std::uint64_t seed) {
  Draws draws(seed);
  const auto between = [&](auto... range) { return draws.between(range...); };
  // The weights of attention and feed-forward layers, as N and K.
  constexpr auto layers = std::to_array<std::array<std::int64_t, 2>>({{2304, 768},
                                                                      {768, 3072},
                                                                      {4096, 4096},
                                                                      {6144, 4096},
                                                                      {14336, 4096},
                                                                      {4096, 14336},
                                                                      {8192, 8192}});

  std::vector<ShapeCase> cases{{"deep", {512, 512, 32768}},
                               {"small", {1024, 1024, 1024}},
                               {"ragged", {3000, 3000, 3000}},
                               {"layer", {128, 14336, 4096}}};
  for (int round = 0; round < 5; ++round) {
    cases.push_back(
        {"small", {between(128, 1500, 8), between(128, 1500, 8), between(128, 1500, 8)}});
    cases.push_back({"ragged", {between(1000, 6000), between(1000, 6000), between(1000, 6000)}});
    cases.push_back(
        {"tall", {between(8192, 131072), between(32, 512, 16), between(256, 4096, 16)}});
    cases.push_back(
        {"wide", {between(32, 512, 16), between(8192, 131072), between(256, 4096, 16)}});
    cases.push_back(
        {"deep", {between(64, 1024, 16), between(64, 1024, 16), between(16384, 262144)}});
    cases.push_back(
        {"shallow", {between(2048, 12288), between(2048, 12288), between(16, 256, 16)}});
    const auto [n, k] = at(layers, draws.below(std::ssize(layers)));
    cases.push_back({"layer", {between(16, 4096, 16), n, k}});
    cases.push_back(
        {"panels",
         {between(2048, 8192, 256), between(2048, 8192, 256), 3 * between(256, 2048, 64)},
         3});
  }
  return cases;
}

}  // namespace clusterbench
