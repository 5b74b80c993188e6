// Our matrix products beside `vendor`.
//
//   alternate                 large squares of every type
//   alternate SEED TYPE...    those types over the shapes of that seed
#include "base/sizes.hpp"
#include "base/units.hpp"
#include "benchmarks/matmul/check.hpp"
#include "device/backends.hpp"
#include "speed/product_shapes.hpp"
#include "speed/turns.hpp"

namespace clusterbench {
namespace {

/// Prints and returns our rate over the vendor's.
double compare(Device& device, MatmulKernel ours, ElementType type, const ShapeCase& which,
               double seconds) {
  const Shape& shape = which.shape;
  const SummaPlan plan = plan_alone(shape, type, shape.k / which.steps);
  const ProductInputs inputs(type, shape.k, 1, plan.depth);
  ProductBlocks blocks(device, plan, inputs);
  std::vector<std::function<void()>> runs;
  for (const MatmulKernel kernel : {ours, MatmulKernel::vendor}) {
    runs.emplace_back([&, kernel] {
      for (std::int64_t step = 0; step < plan.steps(); ++step) blocks.multiply(kernel, step);
    });
    blocks.prepare(kernel);
    blocks.poison();
    runs.back()();
    if (!check_product(device, inputs, blocks).is_right())
      throw failure("{} is wrong for {} {}", name_of(kernel), name_of(type),
                    format_shape(shape.m, shape.n, shape.k));
  }
  const std::vector<double> times = times_in_turns(
      device, [&] { blocks.poison(); }, runs, seconds);
  const double work = 2 * static_cast<double>(shape.m * shape.n * shape.k);
  const double own = work / times.front();
  const double theirs = work / times.back();
  fmt::print("{} {} {}x{}x{}: {} {}, {:.3f} of vendor's {}\n", name_of(type), which.kind, shape.m,
             shape.n, shape.k, name_of(ours), format_decimal(own, "OP/s"), own / theirs,
             format_decimal(theirs, "OP/s"));
  return own / theirs;
}

void compare_squares(Device& device) {
  using enum ElementType;
  for (const MatmulKernel kernel : {MatmulKernel::tuned, MatmulKernel::mma}) {
    for (const ElementType type : {f32, f64, tf32, f16, bf16, i8, fp8}) {
      try {
        compare(device, kernel, type, {"square", {8192, 8192, 8192}},
                kernel == MatmulKernel::tuned ? 1 : 0.5);
      } catch (const Unsupported& skip_reason) {
        fmt::print("{}\n", skip_reason.what());
      }
    }
  }
}

void compare_shapes(Device& device, std::uint64_t seed, ElementType type) {
  std::vector<double> ratios;
  for (const ShapeCase& which : product_shapes(seed))
    ratios.push_back(compare(device, MatmulKernel::tuned, type, which, 0.05));
  print_spread(name_of(type), ratios);
}

}  // namespace
}  // namespace clusterbench

int main(int count, char** arguments) {
  using namespace clusterbench;
  try {
    const auto device = native_backends().open_gpu(0);
    if (count == 1) compare_squares(*device);
    for (int i = 2; i < count; ++i) {
      compare_shapes(*device, static_cast<std::uint64_t>(parse_size(arguments[1])),
                     from_name<ElementType>(arguments[i]));
    }
  } catch (const Error& error) {
    fmt::print(stderr, "alternate: {}\n", error.what());
    return 1;
  }
}
