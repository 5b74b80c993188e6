// Solves with the middle diagonals of the matrix, which are the columns of X.
#include "benchmarks/sparse/layout.hpp"
#include "benchmarks/sparse/pivots.hpp"
#include "benchmarks/sparse/routines/routines.hpp"
#include "device/sparse/elimination.hpp"

namespace clusterbench {
namespace {

bool is_batched(const SparseRequest& request) {
  return request.routine->width_option == "batch_count";
}

bool pivots(const SparseRequest& request) {
  constexpr int thomas = 1;
  const Operation operation = request.routine->operation;
  return operation == Operation::solve_bands ||
         (operation == Operation::solve_interleaved_bands && request.options.algorithm != thomas);
}

double largest_in(const Array<Complex>& values) {
  return largest_of(values.count(), [&](std::int64_t i) { return modulus(values[i]); });
}

/// Each row is scaled by a power of two to about 1. The work stays the same, nothing overflows
/// where a solver squares entries, and a bound on the norms means as much for one row as for
/// another.
Dense scaled_bands(const Matrix& matrix, int count, ScalarType type) {
  Dense bands(matrix.rows(), count);
  matrix.for_each([&](std::int64_t row, std::int64_t column, Complex value) {
    if (std::abs(column - row) <= count / 2) bands(row, column - row + count / 2) = value;
  });
  for_each_index(bands.rows, [&](std::int64_t row) {
    double most = 0;
    for (int d = 0; d < count; ++d)
      most = std::max({most, std::abs(bands(row, d).real()), std::abs(bands(row, d).imag())});
    const auto scaled = [&](double part) {
      return std::abs(part) <= most * std::pow(range_of(type).epsilon, 2)
                 ? 0
                 : std::scalbn(part, -std::ilogb(most));
    };
    for (int d = 0; d < count; ++d)
      bands(row, d) = {scaled(bands(row, d).real()), scaled(bands(row, d).imag())};
  });
  return bands;
}

/// The most that the rest of a row weighs against its diagonal entry.
std::pair<double, std::int64_t> least_dominant_row(const Dense& bands) {
  std::pair<double, std::int64_t> worst;
  for (std::int64_t row = 0; row < bands.rows; ++row)
    worst = std::max(
        worst, {(modulus(bands(row, 0)) + modulus(bands(row, 2))) / modulus(bands(row, 1)), row});
  return worst;
}

void try_on_host(const SparseProblem& problem, const Dense& bands) {
  const ScalarType type = problem.options.type;
  with_scalar<std::complex>(type, [&]<typename T>(T) {
    const auto entries =
        values_as<T>(bands.values.count(), [&](std::int64_t i) { return bands.values[i]; });
    auto y = values_as<T>(bands.rows, [&](std::int64_t i) { return problem.y.values[i]; });
    refuse_pivot(solve_banded<T>(
                     bands.rows, static_cast<int>(bands.cols),
                     [&](std::int64_t i, int d) { return entries[d * bands.rows + i]; }, 1,
                     [&](std::int64_t i, std::int64_t) -> T& { return y[i]; }, true),
                 "a zero pivot: the middle diagonals make a singular matrix");
    if (std::ranges::all_of(
            y, [&](T value) { return std::abs(value) * range_of(type).epsilon < 0.01; }))
      return;
    throw Unsupported(
        fmt::format("the middle diagonals are too nearly singular for {}", name_of(type)));
  });
  if (const auto [weight, row] = least_dominant_row(bands); !pivots(problem) && weight > 0.99)
    refuse_pivot(row, "no dominant diagonal entry, which a solve without pivoting needs");
}

/// The systems of a batch differ by these exact factors.
double factor_of(std::int64_t system) {
  return std::ldexp(system % 2 == 0 ? 1 : -1, static_cast<int>(system % 3));
}

/// Where an element of a system lies in each band.
DenseView band_layout(const SparseProblem& problem) {
  return {problem.y.rows, is_batched(problem) ? problem.width : 1, nullptr,
          layout_of(problem).y.order};
}

template <int Count>
void operands(SparseProblem& problem, Matrix&& matrix) {
  const Dense bands = scaled_bands(matrix, Count, problem.options.type);
  problem.y = random_operand(problem, Role::y, matrix.rows(), problem.width);
  try_on_host(problem, bands);
  const DenseView layout = band_layout(problem);
  problem.x = Dense(layout.size(), Count);
  for_each_index(
      layout.cols,
      [&](std::int64_t system) {
        const double factor = factor_of(system);
        for (int d = 0; d < Count; ++d) {
          for (std::int64_t row = 0; row < layout.rows; ++row)
            problem.x(layout.place(row, system), d) = factor * bands(row, d);
        }
      },
      layout.rows);
}

SparseWork work(const CallSizes& call) {
  return {0, (call.x.size() + 2 * call.y.size()) * call.value_bytes()};
}

// Pivoting mixes the rows, so the bound holds for norms only. Without it, libraries use cyclic
// reduction, whose residual grows with the condition number.
SparseVerdict check(const SparseProblem& problem, const SparseAnswer& answer) {
  const DenseView layout = band_layout(problem);
  Dense bands(layout.rows, problem.x.cols);
  Matrix first{.cols = layout.rows, .is_complex = true};
  for (std::int64_t row = 0; row < layout.rows; ++row) {
    for (std::int64_t d = 0; d < bands.cols; ++d) {
      bands(row, d) = problem.x(layout.place(row, 0), d);
      if (const std::int64_t column = row + d - bands.cols / 2; column >= 0 && column < layout.rows)
        first.append(column, bands(row, d));
    }
    first.end_row();
  }
  const double norm = static_cast<double>(bands.cols) * largest_in(bands.values) /
                      (pivots(problem) ? 1 : 1 - least_dominant_row(bands).first);
  Dense y = y_of(problem, answer);
  for_each_index(y.values.count(),
                 [&](std::int64_t i) { y.values[i] *= factor_of(i / y.rows % layout.cols); });
  Reference sums = reference_product(first, y);
  std::ranges::fill(sums.magnitudes, norm * largest_in(y.values));
  return compare(problem, problem.y.values, sums, "residual");
}

constexpr Method tridiagonal{
    .operands = operands<3>, .work = work, .check = check, .in_place = true};

template <int Count>
constexpr Method batch{.operands = operands<Count>,
                       .work = work,
                       .check = check,
                       .writes = Writes::x_and_y,
                       .in_place = true,
                       .copies = {.dense = 4}};

// A GPU gives each system of a batch few threads, so there are many small ones.
void strided(SparseRequest& request) { request.width = 4096; }

void interleaved(SparseRequest& request) {
  strided(request);
  request.order_c = StorageOrder::by_rows;
}

using enum Operation;
using enum Format;
constexpr unsigned traits = trait::square | trait::legacy;

constexpr auto routines = std::to_array<Routine>({
    {"gtsv2", solve_bands, tridiagonal, traits, 3, "", "sizen"},
    {"gtsv2_nopivot", solve_bands_unpivoted, tridiagonal, traits, 3, "", "sizen"},
    {"gtsv2_strided_batch", solve_strided_bands, batch<3>, traits, 13, "", "batch_count", csr, csr,
     nullptr, strided},
    {"gtsv_interleaved_batch", solve_interleaved_bands, batch<3>, traits, 13, "", "batch_count",
     csr, csr, nullptr, interleaved},
    {"gpsv_interleaved_batch", solve_interleaved_bands, batch<5>, traits, 13, "", "batch_count",
     csr, csr, nullptr, interleaved},
});

}  // namespace

std::span<const Routine> banded_routines() { return routines; }

}  // namespace clusterbench
