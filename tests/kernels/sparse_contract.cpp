// The product of a CSR matrix and a vector, for which we have kernels of our own.
#include "kernels/sparse/tiles/layout.hpp"
#include "kernels/sparse_fixture.hpp"

namespace clusterbench::test {
namespace {

class Sparse : public SparseFixture {
 protected:
  /// Small whole numbers make every order of summation exact.
  void expect_multiplies(const std::vector<std::int64_t>& lengths, const SparseOptions& options) {
    expect_multiplies(lengths, std::ranges::max(lengths) + dice_.roll(1, 50), options);
  }

  SparseProblem expect_multiplies(const std::vector<std::int64_t>& lengths, std::int64_t cols,
                                  const SparseOptions& options) {
    SparseProblem problem{{&find_routine("csrmv"), options}};
    problem.a = whole_matrix(lengths, cols, is_complex(options.type), dice_);
    problem.x = whole_vector(cols, is_complex(options.type), dice_);
    problem.y = whole_vector(std::ssize(lengths), is_complex(options.type), dice_);
    const Array<Complex> wanted = plain_product(options, *problem.a, problem.x, problem.y);
    for (const SparseKernel kernel : kernels()) {
      if (kernel == SparseKernel::vendor && options.index == IndexType::mixed) continue;
      // It gives a row to one thread.
      if (kernel == SparseKernel::naive && std::ranges::max(lengths) > 1'000'000) continue;
      EXPECT_TRUE(answer_to(problem, kernel).values == wanted)
          << name_of(kernel) << ", " << name_of(options.type) << ", " << name_of(options.index)
          << ", " << lengths.size() << " rows, " << problem.a->nnz() << " entries";
    }
    return problem;
  }

  std::int64_t analysis_bytes(const SparseProblem& problem) {
    return SparseRun(device(), SparseKernel::tuned, problem).analysis().bytes.value_or(0);
  }

  /// Only the sweep keeps a copy of the entries.
  bool takes_the_sweep(const SparseProblem& problem) {
    return analysis_bytes(problem) > problem.a->nnz() * (size_of(problem.options.type) + 6);
  }

  /// Enough for the sweep on this device.
  std::int64_t many_entries() {
    return engine() == Engine::gpu ? device().facts().compute_units.value_or(1) * 50'000 : 3200;
  }
};

TEST_P(Sparse, MultipliesInEveryTypeIndexWidthAndBase) {
  for (const ScalarType type : scalar_types) {
    for (const IndexType index : {IndexType::narrow, IndexType::wide, IndexType::mixed}) {
      std::vector<std::int64_t> lengths(static_cast<std::size_t>(dice_.roll(1, 150)));
      for (std::int64_t& length : lengths) length = dice_.roll(0, 1 << dice_.roll(0, 8));
      expect_multiplies(lengths, {type,
                                  index,
                                  static_cast<int>(dice_.roll(0, 1)),
                                  {-2, is_complex(type) ? 3.0 : 0},
                                  static_cast<double>(dice_.roll(0, 2))});
    }
  }
}

TEST_P(Sparse, MultipliesRowsThatSpanManyTilesAndTilesOfEmptyRows) {
  std::vector<std::int64_t> lengths(40'000);
  lengths[3] = 80'000;
  lengths[4] = 5000;
  lengths[2600] = 1;
  expect_multiplies(lengths, {.beta = 1});
  expect_multiplies({80'000}, {.type = ScalarType::c64});
}

TEST_P(Sparse, MultipliesRowsThatEndAtTheEdgesOfTiles) {
  constexpr int least = tiles::least_length;
  constexpr int slack = tiles::slack_for(least);
  for (const std::int64_t length : {least - slack - 1, least - slack, least - 1, least, least + 1,
                                    least + slack, least + slack + 1, tiles::most_entries}) {
    std::vector lengths{length, length, 0L, length};
    expect_multiplies(lengths, {});
    // With these empty rows, the matrix is one of short rows.
    lengths.resize(400);
    expect_multiplies(lengths, {});
  }
  for (const std::int64_t length : {1, 7, 27, 32, 33, 47, 64, 70}) {
    expect_multiplies(std::vector(static_cast<std::size_t>(5000 / length), length), {});
  }
}

TEST_P(Sparse, MultipliesRowsThatEndAtTheEdgesOfTheLongestTiles) {
  constexpr int most = tiles::most_length;
  constexpr int slack = tiles::slack_for(most);
  const std::int64_t units =
      engine() == Engine::gpu ? device().facts().compute_units.value_or(1) : shim_sparse_units;
  const std::int64_t at_once = units * tiles::resident_tiles(size_of(ScalarType::f64));
  for (const std::int64_t length :
       {most - slack - 1, most - slack, most - 1, most, most + 1, tiles::most_entries}) {
    // The further rows fill one wave, and make the matrix one of short rows or of long ones.
    for (const std::int64_t further : {3, 100}) {
      std::vector lengths{length, length, 0L, length};
      std::int64_t nnz = 3 * length;
      while (tiles::count_for(std::ssize(lengths) + 1, nnz + further, most) <= at_once)
        nnz += lengths.emplace_back(further);
      while (tiles::length_for(std::ssize(lengths), nnz, at_once) < most) {
        ++lengths.back();
        ++nnz;
      }
      ASSERT_EQ(tiles::count_for(std::ssize(lengths), nnz, most), at_once);
      expect_multiplies(lengths, {});
    }
  }
}

TEST_P(Sparse, MultipliesShortRowsAmongLongOnes) {
  for (const ScalarType type : scalar_types) {
    std::vector<std::int64_t> lengths(120);
    for (std::int64_t& length : lengths) length = dice_.roll(0, dice_.roll(0, 2) == 0 ? 400 : 17);
    const SparseProblem problem = expect_multiplies(lengths, 100'000, {.type = type});
    EXPECT_EQ(tiles::stride_for(problem.a->rows(), problem.a->nnz()), tiles::long_stride);
  }
}

TEST(SparseTiles, FillTheirLastWaveWithinTheirRoom) {
  Dice dice(12);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::int64_t rows = dice.roll(1, 1L << dice.roll(1, 30));
    const std::int64_t nnz = dice.roll(0, 1L << dice.roll(1, 34));
    const std::int64_t at_once = dice.roll(1, 2000);
    const int length = tiles::length_for(rows, nnz, at_once);
    ASSERT_THAT(length, AllOf(testing::Ge(tiles::least_length), testing::Le(tiles::most_length)));
    ASSERT_EQ(ceil_div(tiles::count_for(rows, nnz, length), at_once),
              ceil_div(tiles::count_for(rows, nnz, tiles::most_length), at_once));
  }
  EXPECT_EQ(tiles::count_for(0, 1'400'000, tiles::length_for(0, 1'400'000, 660)), 2 * 660);
}

TEST_P(Sparse, NarrowsTheColumnsOfTilesThatHaveFewWindows) {
  if (engine() == Engine::host) GTEST_SKIP() << "tiles are a GPU's kernel";
  // Rows this short never take the sweep.
  const std::vector<std::int64_t> lengths(1500, 3);
  const std::int64_t reach = tiles::most_windows * tiles::window_columns;
  const std::int64_t narrow = analysis_bytes(expect_multiplies(lengths, reach, {.base = 1}));
  for (const std::int64_t cols : {reach + tiles::window_columns, 5 * reach}) {
    const std::int64_t wide = analysis_bytes(expect_multiplies(lengths, cols, {.base = 1}));
    EXPECT_LE(wide, tiles::layout_bytes(1500, 4500));
    EXPECT_TRUE(cols < 2 * reach || wide > narrow + 2 * 4500);
  }
}

TEST_P(Sparse, ANaNStaysInItsRow) {
  for (const std::int64_t length : {5, 41}) {
    SparseProblem problem = expect_multiplies(std::vector(900, length), 900, {});
    for (std::int64_t row = 1; row < 900; row += 2) {
      const Range entries = problem.a->row(row);
      problem.a->real[entries.begin] = problem.a->real[entries.end - 1] = std::nan("");
    }
    for (const SparseKernel kernel : kernels()) {
      const Array<Complex> y = answer_to(problem, kernel).values;
      for (std::int64_t row = 0; row < 900; ++row)
        ASSERT_EQ(std::isnan(y[row].real()), row % 2 == 1) << name_of(kernel);
    }
  }
}

TEST_P(Sparse, SweepsScatteredRowsOfAnyLength) {
  if (engine() == Engine::host) GTEST_SKIP() << "the sweep is a GPU's kernel";
  for (const ScalarType type : scalar_types) {
    // One row fills whole blocks, as does a stretch of empty ones.
    std::vector<std::int64_t> lengths(type == ScalarType::c64 ? 600 : 0);
    for (std::int64_t entries = 0; entries < many_entries(); entries += lengths.back())
      lengths.push_back(dice_.roll(0, 1 << dice_.roll(0, 8)));
    at(lengths, dice_.roll(0, std::ssize(lengths) - 1)) = many_entries() / 2;
    const SparseOptions options{type,
                                static_cast<IndexType>(static_cast<int>(type) % 3),
                                static_cast<int>(dice_.roll(0, 1)),
                                {-2, is_complex(type) ? 3.0 : 0},
                                is_single(type) ? 0.0 : 2.0};
    EXPECT_TRUE(takes_the_sweep(expect_multiplies(lengths, many_entries() + 100'000, options)));
  }
}

TEST_P(Sparse, SweepsOnlyScatteredMatricesAndAlwaysToTheSameBits) {
  if (engine() == Engine::host) GTEST_SKIP() << "the sweep is a GPU's kernel";
  const auto problem_of = [](const Recipe& recipe) {
    return make_problem(usual_request(find_routine("csrmv")),
                        generated_source(recipe)->make({0, recipe.rows}, false), max_dimension);
  };
  EXPECT_FALSE(takes_the_sweep(problem_of({MatrixKind::banded, many_entries() / 32})));
  // Every third entry moves next to the one before, so the two compete for a step.
  SparseProblem problem = problem_of({MatrixKind::powerlaw, many_entries() / 8, 1 << 18});
  std::int64_t entry = 0;
  problem.a->for_each([&](std::int64_t row, std::int64_t, Complex) {
    if (entry > problem.a->offsets[row] && entry % 3 == 0)
      problem.a->columns[entry] = problem.a->columns[entry - 1] + 1;
    ++entry;
  });
  EXPECT_TRUE(takes_the_sweep(problem));
  const SparseAnswer answer = answer_to(problem, SparseKernel::tuned);
  EXPECT_EQ(check_answer(problem, answer).fault, "");
  EXPECT_TRUE(answer_to(problem, SparseKernel::tuned).values == answer.values);
}

TEST_P(Sparse, ScalesYIfThereAreNoEntries) {
  expect_multiplies({0}, {});
  expect_multiplies({0, 0, 0}, {.beta = 2});
}

TEST_P(Sparse, PacksTheListedEntries) {
  for (const ScalarType type : scalar_types) {
    const Dense x = whole_vector(300, is_complex(type), dice_);
    const std::vector<std::int32_t> places{299, 0, 7, 7};
    const DeviceDense from(device(), type, x);
    const DeviceDense to(device(), type, Dense(4, 1));
    const Buffer<std::int32_t> indices(device(), 4);
    upload(device().queue(), indices.data(), places);
    device().sparse().pack({type, 4, indices.data(), from.view().data, to.view().data});
    EXPECT_THAT(download_values(device().queue(), type, to.bytes()),
                ElementsAre(x(299, 0), x(0, 0), x(7, 0), x(7, 0)));
  }
}

INSTANTIATE_CONTRACT(Sparse);

}  // namespace
}  // namespace clusterbench::test
