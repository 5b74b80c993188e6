#include <set>

#include "benchmarks/matmul/check.hpp"
#include "kernels/contract.hpp"
#include "support/reference_product.hpp"

namespace clusterbench::test {
namespace {

/// A whole product on one device, in steps of `depth`.
struct Computed {
  Computed(Device& on, MatmulKernel kernel, ElementType type, const Shape& shape,
           std::int64_t depth, std::uint64_t seed = 7, double magnitude = 0)
      : device(on),
        plan(plan_alone(shape, type, depth)),
        inputs(type, shape.k, seed, depth, magnitude),
        blocks(on, plan, inputs) {
    run(kernel);
  }

  void run(MatmulKernel kernel) {
    blocks.poison();
    for (std::int64_t step = 0; step < plan.steps(); ++step) blocks.multiply(kernel, step);
  }

  std::vector<std::byte> bits() {
    const std::int64_t bytes = block_bytes(inputs.type, plan.shape.m, plan.shape.n);
    return download(device.queue(),
                    Span<std::byte>{static_cast<std::byte*>(blocks.c().data), bytes});
  }

  ProductVerdict check() { return check_product(device, inputs, blocks); }
  void add(std::int64_t row, std::int64_t col, double amount) {
    spoil(device, inputs.type, blocks.c(), row, col, amount);
  }

  Device& device;
  SummaPlan plan;
  ProductInputs inputs;
  ProductBlocks blocks;
};

class Matmul : public Contract {
 protected:
  std::vector<MatmulKernel> kernels(ElementType type) {
    using enum MatmulKernel;
    if (engine() == Engine::host) return {cpu};
    std::vector all{tuned, mma, rowwise, colwise, naive, tiled};
    // An f16 kernel of cuBLAS 13.1 crashes under racecheck, even if that is told to leave it out.
    if (engine() == Engine::gpu && !is_under_racecheck()) all.insert(all.begin() + 1, vendor);
    if (engine() == Engine::shim && is_narrow_type(type)) std::erase(all, tuned);  // it is `mma`
    std::erase_if(all, [&](MatmulKernel kernel) {
      return !product_skip_reason(kernel, type, device().facts().architecture.value_or("")).empty();
    });
    return all;
  }

  MatmulKernel fastest(ElementType type) { return kernels(type).front(); }

  template <typename Body>
  void for_each_kernel(Body body) {
    for (const ElementType type : element_types) {
      for (const MatmulKernel kernel : kernels(type)) {
        EXPECT_NO_THROW(body(type, kernel)) << name_of(kernel) << " " << name_of(type);
      }
    }
  }

  void expect_right(const Shape& shape, std::int64_t depth) {
    for_each_kernel([&](ElementType type, MatmulKernel kernel) {
      const Computed product(device(), kernel, type, shape, depth);
      EXPECT_TRUE(matches_reference(device(), product.inputs, product.blocks))
          << name_of(kernel) << " in steps of " << depth;
    });
  }
};

TEST_P(Matmul, IsRightAtTheEdgesOfTiles) {
  for (const Shape& shape : std::vector<Shape>{{1, 1, 1},
                                               {128, 128, 16},
                                               {129, 127, 17},
                                               {3, 130, 8},
                                               {2, 257, 129},
                                               {17, 15, 32},
                                               {5, 6, 33},
                                               {16, 16, 131},
                                               {1153, 2, 3}}) {
    expect_right(shape, shape.k);
  }
}

TEST_P(Matmul, IsRightAtRandomShapesAndAccumulates) {
  Dice dice(1);
  const std::int64_t longest = engine() == Engine::shim ? 140 : 300;
  for (int round = 0; round < (engine() == Engine::shim ? 3 : 8); ++round) {
    const Shape shape{dice.roll(1, longest), dice.roll(1, longest), dice.roll(1, longest / 2)};
    expect_right(shape, dice.roll(shape.k / 3 + 1, shape.k));
  }
}

// A block of a persistent grid then computes several tiles, and the host widens several pieces.
TEST_P(Matmul, IsRightOverManyTiles) {
  if (engine() == Engine::shim) GTEST_SKIP() << "too large for the shim";
  const std::vector<Shape> shapes =
      engine() == Engine::gpu
          ? std::vector<Shape>{{2305, 4101, 9}, {2400, 2049, is_under_racecheck() ? 133 : 1333}}
          : std::vector<Shape>{{1030, 1027, 5}, {3, 2, 2500}};
  for (const ElementType type : element_types) {
    for (const Shape& shape : shapes) {
      Computed product(device(), fastest(type), type, shape, shape.k * 3 / 4);
      EXPECT_TRUE(product.check().is_right()) << describe(shape, type);
    }
  }
}

// These shapes are split along K, or take a tile of their own, and `burn` compares bits.
TEST_P(Matmul, IsRightAndGivesTheSameBitsAtShapesOfEveryKind) {
  if (engine() == Engine::host) GTEST_SKIP() << "only a GPU has schedules";
  Dice dice(5);
  std::vector<Shape> shapes{{5, 18, 700}};
  const std::int64_t most_work = 1L << (is_under_racecheck() ? 28 : 32);
  while (engine() == Engine::gpu && shapes.size() < (is_sanitized() ? 5 : 25)) {
    const auto extent = [&](int bits) { return dice.roll(1, 1 << dice.roll(5, bits)); };
    const Shape shape{extent(14), extent(14), extent(18)};
    if (shape.m * shape.n * shape.k < most_work) shapes.push_back(shape);
  }
  for_each_kernel([&](ElementType type, MatmulKernel kernel) {
    if (kernel < MatmulKernel::mma) return;
    for (const Shape& shape : shapes) {
      Computed product(device(), kernel, type, shape, shape.k * 2 / 3 + 1);
      EXPECT_TRUE(product.check().is_right()) << name_of(kernel) << " " << describe(shape, type);
      const std::vector<std::byte> first = product.bits();
      product.run(kernel);
      EXPECT_TRUE(product.bits() == first) << name_of(kernel) << " " << describe(shape, type);
    }
  });
}

// Each operand has an allocation of its own, so that the sanitizers see a step past any of them.
TEST_P(Matmul, TouchesNothingOutsideItsOperands) {
  const Shape shape{131, 5, 51};
  constexpr std::int64_t stride = 32;
  for_each_kernel([&](ElementType type, MatmulKernel kernel) {
    const Buffer<std::byte> a(device(), panel_bytes(type, shape.m, shape.k));
    const Buffer<std::byte> b(device(), panel_bytes(type, shape.n, shape.k));
    const Buffer<std::byte> c(device(), block_bytes(type, shape.m, stride));
    for (const auto* buffer : {&a, &b, &c}) {
      const bool needs_zeros =
          is_narrow_type(type) && kernel == MatmulKernel::vendor && buffer != &c;
      device().queue().fill(buffer->data(), needs_zeros ? std::byte{0} : std::byte{0xff},
                            buffer->span().size);
    }
    const Product product{type,
                          panel_at(a.data(), type, shape.m, shape.k),
                          panel_at(b.data(), type, shape.n, shape.k),
                          {c.data(), shape.m, shape.n, stride}};
    const ProductInputs inputs(type, shape.k, 3);
    device().dense().fill(type, product.a, inputs.a);
    device().dense().fill(type, product.b, inputs.b);
    device().dense().multiply(kernel, product);

    EXPECT_TRUE(
        matches_reference(device(), inputs, shape.k, {{0, shape.m}, {0, shape.n}}, product.c))
        << name_of(kernel);
    const std::int64_t size = size_of(sum_type(type));
    const std::int64_t end = kernel == MatmulKernel::vendor ? padded_extent(type, shape.n) * size
                                                            : round_up(shape.n * size, 16);
    const Span<std::byte> padding = c.span().part(end, stride * size - end);
    EXPECT_THAT(download(device().queue(), padding), testing::Each(std::byte{0xff}))
        << name_of(kernel) << " " << name_of(type);
    if (kernel != MatmulKernel::mma) return;
    // Its runs can be shorter than the 16 bytes in which partial sums are read.
    const Span<std::byte> last_run = c.span().part(shape.n * size, end - shape.n * size);
    EXPECT_THAT(download(device().queue(), last_run), testing::Each(std::byte{0})) << name_of(type);
  });
}

INSTANTIATE_CONTRACT(Matmul);

class ProductCheck : public Matmul {
 protected:
  Computed compute(ElementType type, const Shape& shape, std::uint64_t seed = 7) {
    return {device(), fastest(type), type, shape, shape.k, seed};
  }
};

TEST_P(ProductCheck, PassesRightProductsWithRoomToSpare) {
  Dice dice(2);
  for (std::uint64_t seed = 0; seed < (engine() == Engine::shim || is_sanitized() ? 4 : 150);
       ++seed) {
    const auto extent = [&] {
      return dice.roll(1, 1 << dice.roll(0, engine() == Engine::shim ? 6 : 9));
    };
    const Shape shape{extent(), extent(), extent()};
    for (const ElementType type : element_types) {
      const ProductVerdict verdict = compute(type, shape, seed).check();
      EXPECT_LE(verdict.residual, verdict.tolerance / 2) << describe(shape, type);
    }
  }
}

TEST_P(ProductCheck, HoldsAtEveryMagnitude) {
  const Shape shape{9, 20, 70};
  for (const ElementType type : element_types) {
    std::set<std::vector<std::byte>> results;
    for (const double magnitude : {-1.0, 0.0, 0.4, 1.0}) {
      Computed product(device(), fastest(type), type, shape, shape.k, 7, magnitude);
      EXPECT_TRUE(product.check().is_right()) << name_of(type) << " " << magnitude;
      results.insert(product.bits());
      product.add(
          1, 2, sum_type(type) == ElementType::i32 ? 1 : 2 * product.inputs.tolerance(strip_width));
      EXPECT_FALSE(product.check().is_right()) << name_of(type) << " " << magnitude;
    }
    EXPECT_GE(results.size(), 3) << name_of(type);
  }
}

TEST_P(ProductCheck, FindsOneSlightlyWrongElementAnywhere) {
  const Shape shape{9, strip_width + 37, 21};
  Dice dice(3);
  for (const ElementType type : element_types) {
    for (const auto& [row, col] : std::vector<std::pair<std::int64_t, std::int64_t>>{
             {0, 0},
             {shape.m - 1, shape.n - 1},
             {dice.roll(0, shape.m - 1), dice.roll(0, shape.n - 1)}}) {
      Computed product = compute(type, shape);
      product.add(
          row, col,
          sum_type(type) == ElementType::i32 ? 1 : 2 * product.inputs.tolerance(strip_width));
      const ProductVerdict verdict = product.check();
      EXPECT_FALSE(verdict.is_right()) << name_of(type);
      EXPECT_EQ(verdict.row, row);
      EXPECT_TRUE(verdict.cols.begin <= col && col < verdict.cols.end);
    }
  }
}

TEST_P(ProductCheck, FindsOneWrongElementHoweverDeepTheProduct) {
  if (engine() == Engine::shim) GTEST_SKIP() << "too large for the shim";
  if (is_sanitized()) GTEST_SKIP() << "too large for a sanitizer";
  const bool is_gpu = engine() == Engine::gpu;
  for (const Shape& shape :
       {Shape{is_gpu ? 300 : 2, is_gpu ? 1100 : 3, 150'000}, {2, 3, is_gpu ? 30'000'000 : 10}}) {
    for_each_kernel([&](ElementType type, MatmulKernel kernel) {
      if (kernel < MatmulKernel::mma) return;
      Computed product(device(), kernel, type, shape, shape.k);
      EXPECT_TRUE(product.check().is_right()) << name_of(kernel) << " " << describe(shape, type);
      const bool is_whole = product.inputs.a.integer_limit > 0;
      product.add(1, 2, is_whole ? 1 : std::sqrt(static_cast<double>(shape.k)) / 3 / 5);
      EXPECT_FALSE(product.check().is_right()) << name_of(kernel) << " " << describe(shape, type);
    });
  }
}

TEST_P(ProductCheck, ReachesTheLastRowOfATallBlock) {
  if (engine() == Engine::shim) GTEST_SKIP() << "too large for the shim";
  Computed product = compute(ElementType::f32, {70'000, 3, 2});
  EXPECT_TRUE(product.check().is_right());
  product.add(69'999, 2, 0.001);
  EXPECT_EQ(product.check().row, 69'999);
  EXPECT_FALSE(product.check().is_right());
}

TEST_P(ProductCheck, FindsErrorsThatAPlainSumWouldCancel) {
  for (const ElementType type : element_types) {
    Computed product = compute(type, {4, 8, 8});
    product.add(1, 2, 1);
    product.add(1, 5, -1);
    EXPECT_FALSE(product.check().is_right()) << name_of(type);
  }
}

TEST_P(ProductCheck, FindsNaNsAndOutputsThatWereNeverWritten) {
  Computed with_nan = compute(ElementType::f32, {6, 7, 8});
  with_nan.add(2, 3, std::numeric_limits<double>::quiet_NaN());
  EXPECT_FALSE(with_nan.check().is_right());
  for (const ElementType type : element_types) {
    Computed product = compute(type, {6, 7, 8});
    product.blocks.poison();
    EXPECT_FALSE(product.check().is_right()) << name_of(type);
  }
}

TEST_P(ProductCheck, DoesNotTrustTheStoredOperands) {
  Computed product = compute(ElementType::f32, {6, 7, 8});
  device().queue().fill(product.blocks.product_of(product.blocks.results().front(), 0).a.data,
                        std::byte{0}, 4);
  product.blocks.multiply(fastest(ElementType::f32), 0);
  EXPECT_FALSE(product.check().is_right());
}

INSTANTIATE_CONTRACT(ProductCheck);

}  // namespace
}  // namespace clusterbench::test
