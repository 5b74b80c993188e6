#include <set>

#include "benchmarks/catalog.hpp"
#include "benchmarks/matmul/check.hpp"
#include "kernels/matmul/tile_order.hpp"
#include "support/helpers.hpp"
#include "support/reference_product.hpp"

namespace clusterbench::test {
namespace {

TEST(BlasCall, NarrowExtentsAreMultiplesOf16BytesInsideTheOperands) {
  Dice dice(2);
  for (int round = 0; round < 100; ++round) {
    const Shape shape{dice.roll(1, 2000), dice.roll(1, 2000), dice.roll(1, 2000)};
    for (const ElementType type : element_types) {
      SCOPED_TRACE(describe(shape, type));
      const BlasCall call({type, panel_at(nullptr, type, shape.m, shape.k),
                           panel_at(nullptr, type, shape.n, shape.k),
                           block_at(nullptr, type, shape.m, shape.n)});
      ASSERT_EQ(call.n, shape.m);
      if (!is_narrow_type(type)) {
        ASSERT_TRUE(call.m == shape.n && call.k == shape.k);
        continue;
      }
      ASSERT_EQ(call.m * size_of(type), (shape.n * size_of(type) + 15) / 16 * 16);
      ASSERT_EQ(call.k * size_of(type),
                round_up(shape.k * size_of(type), shape.k < 1024 ? 16 : 128));
      ASSERT_TRUE(call.m <= call.result_stride && call.k <= call.first_stride);
      ASSERT_LE(size_of(type) * call.m * call.first_stride, panel_bytes(type, shape.n, shape.k));
    }
  }
}

TEST(BlasCall, ALongKOfANarrowTypeFillsItsLastCacheLine) {
  const auto told = [](ElementType type, std::int64_t k) {
    return BlasCall({type, panel_at(nullptr, type, 80, k), panel_at(nullptr, type, 112, k),
                     block_at(nullptr, type, 80, 112)})
        .k;
  };
  EXPECT_EQ(told(ElementType::fp8, 141068), 141184);
  EXPECT_EQ(told(ElementType::bf16, 141068), 141120);
  EXPECT_EQ(told(ElementType::f64, 141068), 141068);
}

TEST(BlasCall, ItsPartsCoverAllOfK) {
  EXPECT_EQ(safe_parts(198592, 66), 65);
  EXPECT_EQ(safe_parts(32768, 8), 8);
  Dice dice(3);
  for (int round = 0; round < 3000; ++round) {
    const auto wanted = static_cast<int>(dice.roll(1, 132));
    const auto k = static_cast<int>(128 * wanted * dice.roll(1, 20) + 8 * dice.roll(0, 16));
    const int parts = safe_parts(k, wanted);
    ASSERT_TRUE(parts >= 1 && parts <= wanted);
    for (const int slice : {32, 64, 128}) ASSERT_GE(round_up(k / parts, slice) * parts, k);
  }
}

TEST(TileOrder, VisitsEveryTileOnce) {
  for (int rows = 1; rows < 20; ++rows) {
    for (int cols = 1; cols < 6; ++cols) {
      std::set<std::pair<int, int>> seen;
      for (int index = 0; index < rows * cols; ++index) {
        const auto [row, col] = kernels::TileOrder(rows, cols, std::min(rows, 8))[index];
        ASSERT_TRUE(row >= 0 && row < rows && col >= 0 && col < cols);
        ASSERT_TRUE(seen.emplace(row, col).second);
      }
    }
  }
}

TEST(Divisor, AgreesWithDivision) {
  Dice dice(6);
  constexpr int most = std::numeric_limits<int>::max();
  for (int round = 0; round < 20'000; ++round) {
    const auto divisor = static_cast<int>(dice.roll(1, most >> dice.roll(0, 30)));
    const int multiple = static_cast<int>(dice.roll(1, most / divisor)) * divisor;
    for (const int number : {0, multiple - 1, multiple, most}) {
      ASSERT_EQ(number / Divisor(divisor), number / divisor);
      ASSERT_EQ(number % Divisor(divisor), number % divisor);
    }
  }
}

// The tolerance is derived from this mean and variance.
TEST(Inputs, AreUniformAndDependOnTheSeed) {
  const ProductInputs inputs(ElementType::f32, 300, 1);
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < 90'000; ++i) {
    const double value = inputs.a.at<float>(i / 300, i % 300);
    ASSERT_TRUE(value >= -1 && value < 1);
    sum += value;
    squares += value * value;
  }
  EXPECT_NEAR(sum / 90'000, 0, 0.01);
  EXPECT_NEAR(squares / 90'000, 1.0 / 3, 0.01);
  EXPECT_NE(inputs.a.at<float>(3, 4), inputs.b.at<float>(3, 4));
  EXPECT_NE(inputs.a.at<float>(3, 4), ProductInputs(ElementType::f32, 300, 2).a.at<float>(3, 4));
}

TEST(Inputs, IntegerSumsCannotOverflow) {
  for (const std::int64_t k : {1L, 2L, 8192L, 2'000'000'000L}) {
    const std::int64_t limit = ProductInputs(ElementType::i32, k, 1).a.integer_limit;
    EXPECT_LT(limit * limit * k, 1L << 31);
    EXPECT_GE((limit + 1) * (limit + 1) * k, 1L << 31);
  }
  EXPECT_EQ(uniform_integer(0, 5), -5);
  EXPECT_EQ(uniform_integer(~0UL, 5), 5);
}

TEST(WideReal, KeepsWhatADoubleLoses) {
  WideReal sum = WideReal{1 + 0x1p-40, 0} * (1 - 0x1p-40);
  sum += WideReal{-1, 0};
  EXPECT_EQ(sum.magnitude(), 0x1p-80);
}

std::vector<std::string> planned(Arguments arguments, const JobFacts& job) {
  const Benchmark matmul = matmul_benchmark();
  for (const ListOption& list : matmul.options) arguments[list.name];
  std::vector<std::string> cases;
  for (const Case& which : matmul.plan(arguments, job)) {
    cases.push_back(fmt::format("{} {} {}{}", name_of(which.scope), text_of(which.params, "kernel"),
                                text_of(which.params, "m"),
                                which.unavailable.empty() ? "" : " skipped"));
  }
  return cases;
}

TEST(MatmulCases, DefaultsDependOnTheBackendAndTheRankCount) {
  EXPECT_THAT(planned({}, {.rank_count = 4, .on_gpus = true, .sized_for = 4}),
              ElementsAre("local tuned 8192", "local vendor 8192", "cluster tuned 16384",
                          "cluster vendor 16384"));
  EXPECT_THAT(planned({}, {.rank_count = 8, .sized_for = 8}),
              ElementsAre("local cpu 1024", "cluster cpu 3072"));
}

TEST(MatmulCases, MatrixCoresGetALargerBlockInClusterScope) {
  EXPECT_THAT(planned({{"type", {"bf16"}}, {"kernel", {"tuned"}}},
                      {.rank_count = 4, .on_gpus = true, .sized_for = 4}),
              ElementsAre("local tuned 8192", "cluster tuned 32768"));
}

TEST(MatmulCases, AStrongStudyTakesWhatItsBaseCanHoldAndSolveInTenSeconds) {
  const auto side = [](int base, const char* type, double flop_per_s) {
    return planned({{"type", {type}}, {"kernel", {"tuned"}}, {"scope", {"cluster"}}},
                   {.rank_count = 512,
                    .on_gpus = true,
                    .device_bytes = 80'000'000'000,
                    .figures = {{std::string("device.matmul.") + type, {flop_per_s}}},
                    .sized_for = base,
                    .scaling = ScalingMode::strong});
  };
  EXPECT_THAT(side(8, "f32", 54e12), ElementsAre("cluster tuned 126976"));   // 9.5 s
  EXPECT_THAT(side(1, "bf16", 695e12), ElementsAre("cluster tuned 81920"));  // 54 GB
}

TEST(MatmulCases, OnlyAKernelGivenByNameIsListedAsSkipped) {
  const JobFacts gpu{.on_gpus = true, .architectures = {"sm_90"}};
  EXPECT_THAT(planned({{"type", {"i32"}}, {"scope", {"local"}}, {"kernel", {"all"}}}, gpu),
              ElementsAre("local rowwise 2048", "local colwise 2048", "local naive 2048",
                          "local tiled 2048", "local tuned 2048", "local cpu 2048"));
  EXPECT_THAT(planned({{"type", {"i32"}}, {"scope", {"local"}}, {"kernel", {"vendor"}}}, gpu),
              ElementsAre("local vendor 8192 skipped"));
}

TEST(MatmulCases, NarrowTypesTakeTheKernelsThatEveryGpuHas) {
  const auto on = [](std::set<std::string> architectures, const std::string& type,
                     std::vector<std::string> kernels = {}) {
    return planned({{"type", {type}}, {"scope", {"local"}}, {"kernel", std::move(kernels)}},
                   {.on_gpus = true, .architectures = std::move(architectures)});
  };
  EXPECT_THAT(on({"sm_90"}, "bf16"), ElementsAre("local tuned 8192", "local vendor 8192"));
  EXPECT_THAT(on({"sm_75", "sm_90"}, "i8"), ElementsAre("local vendor 8192"));
  EXPECT_THAT(on({"gfx1100"}, "f16", {"tuned"}), ElementsAre("local tuned 8192 skipped"));
  for (const char* architecture : {"sm_89", "sm_100", "gfx942"}) {
    for (const char* type : {"tf32", "bf16", "fp8"})
      EXPECT_THAT(on({architecture}, type), ElementsAre("local tuned 8192", "local vendor 8192"));
  }
  EXPECT_THAT(on({"sm_80"}, "fp8"), ElementsAre("local vendor 8192 skipped"));
  EXPECT_THAT(on({"sm_90"}, "f64", {"mma"}), ElementsAre("local mma 8192"));
  EXPECT_THAT(on({"sm_90"}, "f32", {"mma"}), ElementsAre("local mma 8192 skipped"));
  EXPECT_THAT(on({"gfx90a"}, "tf32"), ElementsAre("local vendor 8192 skipped"));
  EXPECT_THAT(on({"sm_75"}, "tf32"), ElementsAre("local vendor 8192 skipped"));
  EXPECT_THAT(on({"gfx90a"}, "f64"), ElementsAre("local tuned 8192", "local vendor 8192"));
}

TEST(MatmulCases, AllAsksOnlyForTypesWithMatrixCores) {
  const auto types = [](const JobFacts& job) {
    return matmul_benchmark().runs_of(Preset::standard, job).front().arguments.at("type");
  };
  EXPECT_THAT(types({}), ElementsAre("f32", "f64"));
  EXPECT_THAT(types({.on_gpus = true, .architectures = {"gfx90a"}}),
              ElementsAre("f32", "f64", "f16", "bf16", "i8"));
  EXPECT_THAT(types({.on_gpus = true, .architectures = {"gfx950"}}),
              ElementsAre("f32", "f64", "f16", "bf16", "i8", "fp8"));
}

}  // namespace
}  // namespace clusterbench::test
