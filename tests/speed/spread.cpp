// Our sparse product in f64 beside the faster of the library's two algorithms.
//
//   spread SEED [FILE...]    over the matrices of that seed, and over the real ones of those files
#include <future>

#include "base/sizes.hpp"
#include "benchmarks/sparse/matrices/matrix_file.hpp"
#include "benchmarks/sparse/run.hpp"
#include "device/backends.hpp"
#include "device/cpu/host_memory.hpp"
#include "speed/matrix_spread.hpp"
#include "speed/turns.hpp"

namespace clusterbench {
namespace {

SparseProblem problem_of(Matrix matrix) {
  SparseRequest request = usual_request(find_routine("csrmv"));
  if (matrix.is_complex) request.options.type = ScalarType::c64;
  return make_problem(request, std::move(matrix), max_dimension);
}

/// Prints and returns the library's time over ours.
double compare(Device& device, const std::string& name, const SparseProblem& problem) {
  const SparseRun ours(device, SparseKernel::tuned, problem);
  ours.run();
  if (const std::string fault = check_answer(problem, ours.answer()).fault; !fault.empty())
    throw failure("{}: {}", name, fault);
  std::vector<std::function<void()>> runs{[&] { ours.run(); }};
  for (const int algorithm : {2, 3}) {
    SparseCall call = ours.call();
    call.options.algorithm = algorithm;
    runs.push_back(device.sparse().prepare(SparseKernel::vendor, call).task);
  }
  const std::vector<double> times = times_in_turns(
      device, [&] { ours.reset(); }, runs, 0.02);
  const double ratio = std::min(times[1], times[2]) / times[0];
  fmt::print("{}, {} entries: {:.1f} us, {:.3f} times as fast as the library\n", name,
             problem.a->nnz(), 1e6 * times[0], ratio);
  return ratio;
}

void compare_spread(Device& device, std::uint64_t seed) {
  const std::vector<MatrixCase> cases = matrix_spread(seed);
  std::vector<std::future<SparseProblem>> problems;
  problems.reserve(cases.size());
  for (const MatrixCase& which : cases)
    problems.push_back(
        std::async(std::launch::async, [&] { return problem_of(which.make(seed)); }));
  for (const auto& problem : problems) problem.wait();
  std::vector<double> ratios;
  ratios.reserve(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i)
    ratios.push_back(compare(device, cases[i].name, problems[i].get()));
  print_spread("generated", ratios);
}

}  // namespace
}  // namespace clusterbench

int main(int count, char** arguments) {
  using namespace clusterbench;
  try {
    if (count < 2) throw usage_error("give a seed");
    const auto device = native_backends().open_gpu(0);
    compare_spread(*device, static_cast<std::uint64_t>(parse_size(arguments[1])));
    std::vector<double> ratios;
    for (int i = 2; i < count; ++i)
      ratios.push_back(compare(*device, arguments[i],
                               problem_of(read_matrix_file(arguments[i], free_host_memory()))));
    if (!ratios.empty()) print_spread("files", ratios);
  } catch (const Error& error) {
    fmt::print(stderr, "spread: {}\n", error.what());
    return 1;
  }
}
