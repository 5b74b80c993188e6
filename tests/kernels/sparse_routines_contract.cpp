// Every sparse routine with its options, and the check of its answer.
#include <map>

#include "benchmarks/sparse/options.hpp"
#include "kernels/sparse_fixture.hpp"

namespace clusterbench::test {
namespace {

class SparseRoutines : public SparseFixture {
 protected:
  /// Each routine in each precision, with the options that it takes set at random.
  template <typename Action>
  void for_each_problem(int rounds, Action action) {
    if (engine() == Engine::shim) GTEST_SKIP() << "the libraries do not run under the shim";
    const SparseKernel kernel = kernels().back();
    std::map<std::string_view, std::int64_t> refusals;
    for (int round = 0; round < rounds; ++round) {
      for (const Routine& routine : sparse_routines()) {
        for (const ScalarType type : scalar_types) {
          SCOPED_TRACE(fmt::format("{} {}, round {}", routine.name, name_of(type), round));
          if (routine.name == "roti" && is_complex(type)) continue;
          const SparseProblem problem = random_problem(routine, type, round > 0);
          SCOPED_TRACE(options_of(problem));
          try {
            action(problem, answer_to(problem, kernel));
          } catch (const Unsupported& lack) {
            ++refusals[routine.name];
            EXPECT_EQ(engine(), Engine::gpu) << lack.what();
            EXPECT_TRUE(a_library_may_lack(problem)) << lack.what();
          } catch (const Error& error) {
            ADD_FAILURE() << error.what();
          }
        }
      }
    }
    for (const auto& [name, count] : refusals) {
      if (find_routine(name).uses(Format::hyb)) continue;
      EXPECT_LT(count, (rounds - 1) * std::ssize(scalar_types)) << name << " took no option";
    }
  }

  /// The only refusals that are no fault. Every library has all the other options.
  static bool a_library_may_lack(const SparseProblem& problem) {
    const SparseOptions& options = problem.options;
    const bool conjugates =
        options.transpose_a == Transpose::conjugate || options.transpose_b == Transpose::conjugate;
    const bool is_vector_product = problem.routine->operation == Operation::multiply_vector;
    if (is_vector_product && problem.routine->format == Format::csr) return false;
    if (problem.routine->uses(Format::hyb)) return true;
    if (problem.routine->has(trait::base_c) && (problem.base_b || problem.base_c)) return true;
    if (problem.routine->name == "gemvi" && options.transpose_a != Transpose::none) return true;
    return options.index == IndexType::wide || (conjugates && is_complex(options.type));
  }

  static std::string options_of(const SparseRequest& request) {
    std::string text = fmt::format("width {}", request.width);
    for (const RequestOption& option : request_options()) {
      if (option.applies(*request.routine) && option.get(request) != option.get({}))
        text += fmt::format(" --{} {}", option.list.name, text_of(option.get(request)));
    }
    return text;
  }

  /// One that can run. Libraries differ too much in their algorithms and in mixed indices.
  SparseRequest random_request(const Routine& routine, ScalarType type, bool is_varied) {
    SparseRequest request = usual_request(routine);
    request.options.type = type;
    request.width = routine.width_option.empty() || !is_varied ? 1 : dice_.roll(1, 5);
    for (const RequestOption& option : request_options()) {
      const std::string& name = option.list.name;
      if (!is_varied || !option.applies(routine) || name.ends_with("_alg")) continue;
      std::vector<std::string> values = option.list.choices;
      if (name == "indextype") values.pop_back();
      if (values.empty() && name.find("blockdim") != std::string::npos)
        values = {"2", "3", "4", "5"};
      if (values.empty())
        values = name.starts_with("alpha") || name.starts_with("beta")
                     ? std::vector<std::string>{"0.5", "-0.75"}
                     : std::vector<std::string>{"3"};
      SparseRequest changed = request;
      if (dice_.roll(0, 2) > 0)
        option.set(changed, at(values, dice_.roll(0, std::ssize(values) - 1)));
      if (routine_skip_reason(changed, 1, 1).empty()) request = changed;
    }
    return request;
  }

  SparseProblem random_problem(const Routine& routine, ScalarType type, bool is_varied) {
    const SparseRequest request = random_request(routine, type, is_varied);
    const std::int64_t rows = routine.has(trait::vector) ? 1 : dice_.roll(20, 90);
    const std::int64_t cols = routine.has(trait::square) ? rows : dice_.roll(20, 90);
    const SharedSource source = generated_source({MatrixKind::random, rows, cols, rows * 7, 3});
    return make_problem(request, source->make({0, rows}, is_complex(type)), 1 << 20);
  }
};

TEST_P(SparseRoutines, EveryRoutinePassesItsCheck) {
  for_each_problem(6, [](const SparseProblem& problem, const SparseAnswer& answer) {
    EXPECT_EQ(check_answer(problem, answer).fault, "");
  });
}

// The host then makes the operands and the references on several threads.
TEST_P(SparseRoutines, EveryRoutinePassesItsCheckOnALargeMatrix) {
  if (engine() != Engine::host || GetParam().name != "cpu") GTEST_SKIP() << "it tests the host";
  for (const Routine& routine : sparse_routines()) {
    if (routine.has(trait::dense) || routine.has(trait::vector)) continue;
    SparseRequest request = usual_request(routine);
    request.width = std::min<std::int64_t>(request.width, 2);
    const SharedSource source = generated_source({MatrixKind::stencil7, 70'000});
    const SparseProblem problem =
        make_problem(request, source->make({0, source->rows}, false), 1 << 24);
    SparseAnswer answer = answer_to(problem, SparseKernel::cpu);
    EXPECT_EQ(check_answer(problem, answer).fault, "") << routine.name;
    answer.values.back() += 1;
    EXPECT_NE(check_answer(problem, answer).fault, "") << routine.name;
  }
}

TEST_P(SparseRoutines, EveryCheckRefusesAWrongAnswer) {
  for_each_problem(1, [&](const SparseProblem& problem, const SparseAnswer& right) {
    const auto expect_refused = [&](auto member, auto change) {
      SparseAnswer wrong = right;
      auto& array = wrong.*member;
      if (array.empty()) return;
      // What lies above the diagonal of bsric02's blocks is no part of its result.
      array[problem.routine->name == "bsric02" ? array.count() - 1
                                               : dice_.roll(0, array.count() - 1)] += change;
      EXPECT_NE(check_answer(problem, wrong).fault, "") << change;
    };
    expect_refused(&SparseAnswer::values, is_single(problem.options.type) ? 1e-3 : 1e-11);
    expect_refused(&SparseAnswer::values, std::numeric_limits<double>::quiet_NaN());
    expect_refused(&SparseAnswer::values, std::numeric_limits<double>::infinity());
    expect_refused(&SparseAnswer::major, 1);
    expect_refused(&SparseAnswer::minor, 1);
  });
}

TEST_P(SparseRoutines, ABadlyScaledMatrixPassesOrIsRefusedButIsNeverWrong) {
  if (engine() == Engine::shim) GTEST_SKIP() << "the libraries do not run under the shim";
  if (is_sanitized()) GTEST_SKIP() << "too many launches for a sanitizer";
  std::map<std::string_view, int> passes;
  for (int round = 0; round < 60; ++round) {
    for (const Routine& routine : sparse_routines()) {
      const ScalarType type = at(scalar_types, round % 4);
      SparseRequest request = random_request(routine, type, round % 3 > 0);
      if (round % 5 == 4 && routine.has(trait::alpha))
        request.options.alpha = std::pow(10.0, dice_.roll(-35, 9));
      if (routine.has(trait::vector) || !routine_skip_reason(request, 1, 1).empty()) continue;
      const std::int64_t rows = dice_.roll(5, 24);
      Matrix matrix = generated_source({MatrixKind::random, rows, rows, rows * 4, 3})
                          ->make({0, rows}, is_complex(type));
      // The whole matrix is scaled, or some rows, or some diagonal entries, or any entries.
      const std::int64_t kind = dice_.roll(0, 3);
      const std::int64_t reach = is_single(type) ? 46 : 307;
      const auto scale = [&] { return std::pow(10.0, dice_.roll(-reach, reach)); };
      const double common = scale();
      std::int64_t entry = 0;
      matrix.for_each([&](std::int64_t row, std::int64_t column, Complex value) {
        const bool is_scaled =
            kind == 0 ||
            (kind == 3 ? dice_.roll(0, 9) == 0 : row % 3 == 0 && (kind == 1 || row == column));
        matrix.set(entry++, column, value * (!is_scaled ? 1 : kind == 3 ? scale() : common));
      });
      SCOPED_TRACE(fmt::format("{} {}, {}, kind {}, {}", routine.name, name_of(type),
                               options_of(request), kind, common));
      try {
        const SparseProblem problem = make_problem(request, matrix, 1 << 20);
        for (const SparseKernel kernel : kernels()) {
          if (kernel != kernels().back() &&
              (routine.name != "csrmv" || request.options.transpose_a != Transpose::none))
            continue;
          EXPECT_EQ(check_answer(problem, answer_to(problem, kernel)).fault, "");
        }
        ++passes[routine.name];
      } catch (const Unsupported&) {
        passes[routine.name] += routine.uses(Format::hyb) ? 1 : 0;
      } catch (const Error& error) {
        ADD_FAILURE() << error.what();
      }
    }
  }
  for (const auto& [name, count] : passes) EXPECT_GE(count, 8) << name << " is refused too often";
}

INSTANTIATE_CONTRACT(SparseRoutines);

}  // namespace
}  // namespace clusterbench::test
