#include <cblas.h>

#include <algorithm>
#include <vector>

#include "base/parallel.hpp"
#include "device/cpu/cpu_operations.hpp"

// GCC builds the function once for each instruction set, and picks one when the program loads.
#if defined(__x86_64__) && !defined(__clang__)
#define WITH_WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WITH_WIDEST_VECTORS
#endif

namespace clusterbench::cpu {
namespace {

template <typename T, typename Gemm>
void multiply_with_blas(Gemm gemm, const Product& p) {
  const BlasCall call(p);
  gemm(CblasColMajor, call.transpose_first ? CblasTrans : CblasNoTrans,
       call.transpose_second ? CblasTrans : CblasNoTrans, call.m, call.n, call.k, T{1},
       static_cast<const T*>(p.b.data), call.first_stride, static_cast<const T*>(p.a.data),
       call.second_stride, p.accumulate ? T{1} : T{0}, static_cast<T*>(p.c.data),
       call.result_stride);
}

/// Keeps a small tile of sums in vector registers, and a packed piece of B in the first cache.
WITH_WIDEST_VECTORS void multiply_integers(const Product& p, Range rows) {
  constexpr std::int64_t tile_rows = 4;
  constexpr std::int64_t tile_cols = 32;
  constexpr std::int64_t piece_depth = 128;
  // Unsigned, so that a corrupted operand makes a wrong result and no undefined overflow.
  using T = std::uint32_t;

  for (std::int64_t first_k = 0; first_k < p.a.depth; first_k += piece_depth) {
    const std::int64_t depth = std::min(piece_depth, p.a.depth - first_k);
    Product piece = p;
    piece.accumulate = p.accumulate || first_k > 0;
    for (std::int64_t col = 0; col < p.c.cols; col += tile_cols) {
      const std::int64_t width = std::min(tile_cols, p.c.cols - col);
      T b[piece_depth][tile_cols]{};
      for (std::int64_t k = 0; k < depth; ++k)
        std::copy_n(&p.b.at<T>(col, first_k + k), width, b[k]);

      for (std::int64_t row = rows.begin; row < rows.end; row += tile_rows) {
        const std::int64_t height = std::min(tile_rows, rows.end - row);
        T sums[tile_rows][tile_cols]{};
        for (std::int64_t k = 0; k < depth; ++k) {
          for (std::int64_t i = 0; i < tile_rows; ++i) {
            const T a = p.a.at<T>(row + std::min(i, height - 1), first_k + k);
#pragma omp simd
            for (std::int64_t j = 0; j < tile_cols; ++j) sums[i][j] += a * b[k][j];
          }
        }
        for (std::int64_t i = 0; i < height; ++i) {
          for (std::int64_t j = 0; j < width; ++j) piece.store(row + i, col + j, sums[i][j]);
        }
      }
    }
  }
}

void multiply_wide(const Product& p, int threads) {
  if (p.type == ElementType::f32) return multiply_with_blas<float>(cblas_sgemm, p);
  if (p.type == ElementType::f64) return multiply_with_blas<double>(cblas_dgemm, p);
  in_parallel(threads, p.c.rows, [&](Range rows) { multiply_integers(p, rows); });
}

/// Copies as much of `narrow`, from a corner on, as fits in a square of `side`.
template <typename T>
Panel widen_piece(const Panel& narrow, std::int64_t first_outer, std::int64_t first_depth,
                  std::int64_t side, std::vector<Sum<T>>& room) {
  const std::int64_t outer = std::min(side, narrow.outer - first_outer);
  const std::int64_t depth = std::min(side, narrow.depth - first_depth);
  room.resize(static_cast<std::size_t>(outer * depth));
  const Panel wide{room.data(), outer, depth, outer};
  // The two lie across each other. Strips keep both in the cache.
  constexpr std::int64_t strip = 16;
  for (std::int64_t first = 0; first < outer; first += strip) {
    for (std::int64_t k = 0; k < depth; ++k) {
      for (std::int64_t i = first; i < std::min(first + strip, outer); ++i)
        wide.at<Sum<T>>(i, k) = widen(narrow.at<T>(first_outer + i, first_depth + k));
    }
  }
  return wide;
}

/// Piece by piece, so that the wide copies take a few megabytes at any size.
template <typename T>
void multiply_by_widening(const Product& p, int threads) {
  constexpr std::int64_t side = 1024;
  std::vector<Sum<T>> a_room;
  std::vector<Sum<T>> b_room;
  for (std::int64_t k = 0; k < p.a.depth; k += side) {
    for (std::int64_t row = 0; row < p.c.rows; row += side) {
      const Panel a = widen_piece<T>(p.a, row, k, side, a_room);
      for (std::int64_t col = 0; col < p.c.cols; col += side) {
        const Panel b = widen_piece<T>(p.b, col, k, side, b_room);
        const Block c{&p.c.at<Sum<T>>(row, col), a.outer, b.outer, p.c.stride};
        multiply_wide({sum_type(p.type), a, b, c, p.accumulate || k > 0}, threads);
      }
    }
  }
}

class CpuDense final : public DenseOperations {
 public:
  CpuDense(HostQueue& queue, int threads) : queue_(queue), threads_(threads) {}

  void fill(ElementType type, const Panel& panel, const RandomOperand& source) override {
    const std::int64_t lines = is_depth_contiguous(type) ? panel.outer : panel.depth;
    for_each(type, lines, [=]<typename T>(T, std::int64_t line) {
      for (std::int64_t i = 0; i < (depth_contiguous<T> ? panel.depth : panel.outer); ++i) {
        const auto [outer, depth] = depth_contiguous<T> ? std::pair(line, i) : std::pair(i, line);
        panel.at<T>(outer, depth) = static_cast<T>(source.at<T>(outer, depth));
      }
    });
  }

  void multiply(MatmulKernel /*kernel*/, const Product& product) override {
    queue_.submit([=, threads = threads_] {
      with_type(product.type, [&]<typename T>(T) {
        if constexpr (is_narrow<T>) {
          multiply_by_widening<T>(product, threads);
        } else {
          multiply_wide(product, threads);
        }
      });
    });
  }

  void project(const StripCheck& check) override {
    for_each(check.type, check.depth, [=]<typename T>(T, std::int64_t k) {
      check.projected<T>(k) = check.project<T>(k, 0, 1);
    });
  }

  void find_residuals(const StripCheck& check) override {
    for_each(check.type, check.c.rows, [=]<typename T>(T, std::int64_t row) {
      check.residuals[row] = check.residual<T>(row, 0, 1).magnitude();
    });
  }

 private:
  /// Queues `body(T{}, i)` for every i below `count`, where T stands for `type`.
  template <typename Body>
  void for_each(ElementType type, std::int64_t count, Body body) {
    queue_.submit([=, threads = threads_] {
      in_parallel(threads, count, [&](Range range) {
        with_type(type, [&](auto zero) {
          for (std::int64_t i = range.begin; i < range.end; ++i) body(zero, i);
        });
      });
    });
  }

  HostQueue& queue_;
  int threads_;
};

}  // namespace

std::unique_ptr<DenseOperations> make_dense(HostQueue& queue, int threads) {
  openblas_set_num_threads(threads);
  return std::make_unique<CpuDense>(queue, threads);
}

std::string blas_version() { return openblas_get_config(); }

}  // namespace clusterbench::cpu
