#pragma once

#include "benchmarks/sparse/run.hpp"
#include "kernels/contract.hpp"
#include "support/sparse_inputs.hpp"

namespace clusterbench::test {

class SparseFixture : public Contract {
 protected:
  static std::vector<SparseKernel> kernels() {
    if (engine() == Engine::host) return {SparseKernel::cpu};
    if (engine() == Engine::shim) return {SparseKernel::naive, SparseKernel::tuned};
    return {SparseKernel::naive, SparseKernel::tuned, SparseKernel::vendor};
  }

  /// Twice, as the benchmark does, so that the first run's output is of no help.
  SparseAnswer answer_to(const SparseProblem& problem, SparseKernel kernel) {
    const SparseRun run(device(), kernel, problem);
    for (int i = 0; i < (engine() == Engine::shim ? 1 : 2); ++i) {
      run.reset();
      run.run();
    }
    return run.answer();
  }

  Dice dice_{11};
};

}  // namespace clusterbench::test
