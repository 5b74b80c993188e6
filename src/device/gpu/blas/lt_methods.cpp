#include <hipblaslt/hipblaslt.h>

#include <algorithm>
#include <array>
#include <span>

#include "device/gpu/blas/methods.hpp"
#include "device/gpu/runtime.hpp"

namespace clusterbench::gpu {
namespace {

constexpr int most_proposals = 8;

template <typename Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <typename Handle, typename... Parameters, typename Destroy, typename... Arguments>
Owned<Handle> create(hipblasStatus_t (*make)(Handle*, Parameters...), Destroy destroy,
                     Arguments... arguments) {
  Handle handle = nullptr;
  check_blas(make(&handle, static_cast<Parameters>(arguments)...), "describing a matrix product");
  return {handle, destroy};
}

struct Types {
  hipDataType operands;
  hipDataType sums = HIP_R_32F;
  hipblasComputeType_t compute = HIPBLAS_COMPUTE_32F;
  float scale = 1;
};

std::optional<Types> types_of(ElementType type, [[maybe_unused]] std::string_view architecture) {
  switch (type) {
    case ElementType::f32: return Types{HIP_R_32F};
    case ElementType::f64: return Types{HIP_R_64F, HIP_R_64F, HIPBLAS_COMPUTE_64F};
    case ElementType::i32: break;
    case ElementType::tf32: return Types{HIP_R_32F, HIP_R_32F, HIPBLAS_COMPUTE_32F_FAST_TF32};
    case ElementType::f16: return Types{HIP_R_16F};
    case ElementType::bf16: return Types{HIP_R_16BF};
    case ElementType::i8: return Types{HIP_R_8I, HIP_R_32I, HIPBLAS_COMPUTE_32I};
    case ElementType::fp8:
#ifdef HIPBLASLT_VERSION_MAJOR
      if (architecture == "gfx942")
        return Types{.operands = HIP_R_8F_E4M3_FNUZ, .scale = gfx942_fp8_scale};
#endif
#if !defined(HIPBLASLT_VERSION_MAJOR) || HIP_VERSION >= 60300000
      return Types{HIP_R_8F_E4M3};
#else
      break;
#endif
  }
  return std::nullopt;
}

/// All that the library is told of a product, apart from its addresses.
struct Problem {
  Problem(const Product& product, const Types& types, [[maybe_unused]] int units)
      : call(create(hipblasLtMatmulDescCreate, hipblasLtMatmulDescDestroy, types.compute,
                    types.sums)),
        scale(types.scale) {
    const BlasCall blas(product);
    const auto layout = [](hipDataType type, int rows, int cols, bool transposed, int stride) {
      return create(hipblasLtMatrixLayoutCreate, hipblasLtMatrixLayoutDestroy, type,
                    transposed ? cols : rows, transposed ? rows : cols, stride);
    };
    first = layout(types.operands, blas.m, blas.k, blas.transpose_first, blas.first_stride);
    second = layout(types.operands, blas.k, blas.n, blas.transpose_second, blas.second_stride);
    result = layout(types.sums, blas.m, blas.n, false, blas.result_stride);
    set(HIPBLASLT_MATMUL_DESC_TRANSA, operation(blas.transpose_first));
    set(HIPBLASLT_MATMUL_DESC_TRANSB, operation(blas.transpose_second));
#ifndef HIPBLASLT_VERSION_MAJOR
    set(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, units);
    // The sums then stay in the matrix cores, as ours do.
    if (product.type == ElementType::fp8) set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, std::int8_t{1});
#endif
  }

  template <typename Value>
  void set(hipblasLtMatmulDescAttributes_t attribute, Value value) {
    check_blas(hipblasLtMatmulDescSetAttribute(call.get(), attribute, &value, sizeof value),
               "describing a matrix product");
  }

  Owned<hipblasLtMatmulDesc_t> call;
  Owned<hipblasLtMatrixLayout_t> first;
  Owned<hipblasLtMatrixLayout_t> second;
  Owned<hipblasLtMatrixLayout_t> result;
  float scale;
};

hipblasLtMatmulAlgo_t with_safe_parts(hipblasLtMatmulAlgo_t algorithm,
                                      [[maybe_unused]] const Product& product) {
#ifndef HIPBLASLT_VERSION_MAJOR
  if (!is_narrow_type(product.type)) return algorithm;
  int parts = 0;
  check_blas(cublasLtMatmulAlgoConfigGetAttribute(&algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM,
                                                  &parts, sizeof parts, nullptr),
             "describing a matrix product");
  parts = safe_parts(BlasCall(product).k, parts);
  check_blas(cublasLtMatmulAlgoConfigSetAttribute(&algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM,
                                                  &parts, sizeof parts),
             "describing a matrix product");
#endif
  return algorithm;
}

class BlasLt final : public Library {
 public:
  BlasLt(Device& device, Span<std::byte> workspace)
      : device_(device),
        workspace_(workspace),
        handle_(create(hipblasLtCreate, hipblasLtDestroy)),
        preference_(create(hipblasLtMatmulPreferenceCreate, hipblasLtMatmulPreferenceDestroy)) {
    check_blas(hipblasLtMatmulPreferenceSetAttribute(preference_.get(),
                                                     HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                     &workspace.size, sizeof workspace.size),
               "starting the BLAS library");
  }

  std::vector<Method> methods_for(const Product& product) override {
    const std::optional<Types> types =
        types_of(product.type, device_.facts().architecture.value_or(""));
    if (!types) return {};
    const Problem problem(product, *types, units_for(product, device_));
    std::array<hipblasLtMatmulHeuristicResult_t, most_proposals> proposals{};
    int count = 0;
    // It fails where it has nothing for this GPU or shape. The other library may still have.
    if (hipblasLtMatmulAlgoGetHeuristic(handle_.get(), problem.call.get(), problem.first.get(),
                                        problem.second.get(), problem.result.get(),
                                        problem.result.get(), preference_.get(), most_proposals,
                                        proposals.data(), &count) != HIPBLAS_STATUS_SUCCESS) {
      return {};
    }
    std::vector<Method> methods;
    for (const auto& proposal : std::span(proposals).first(static_cast<std::size_t>(count))) {
      const auto algorithm = with_safe_parts(proposal.algo, product);
      methods.emplace_back([this, problem, algorithm](const Product& p) {
        return is_accepted(multiply(p, problem, algorithm));
      });
    }
    return methods;
  }

 private:
  hipblasStatus_t multiply(const Product& p, const Problem& problem,
                           const hipblasLtMatmulAlgo_t& algorithm) {
    return with_type(p.type, [&]<typename T>(T) {
      const auto alpha = static_cast<Sum<T>>(problem.scale);
      const Sum<T> beta = p.accumulate ? 1 : 0;
      return hipblasLtMatmul(handle_.get(), problem.call.get(), &alpha, p.b.data,
                             problem.first.get(), p.a.data, problem.second.get(), &beta, p.c.data,
                             problem.result.get(), p.c.data, problem.result.get(), &algorithm,
                             workspace_.data, static_cast<std::size_t>(workspace_.size),
                             stream_of(device_.queue()));
    });
  }

  Device& device_;
  Span<std::byte> workspace_;
  Owned<hipblasLtHandle_t> handle_;
  Owned<hipblasLtMatmulPreference_t> preference_;
};

}  // namespace

std::unique_ptr<Library> open_blas_lt(Device& device, Span<std::byte> workspace) {
#ifdef HIPBLASLT_VERSION_MAJOR
  // hipBLASLt has code for only some of AMD's GPUs.
  const std::string architecture = device.facts().architecture.value_or("");
  if (std::ranges::none_of(std::array{"gfx90a", "gfx94", "gfx95", "gfx12"},
                           [&](const char* start) { return architecture.starts_with(start); })) {
    return nullptr;
  }
#endif
  return std::make_unique<BlasLt>(device, workspace);
}

}  // namespace clusterbench::gpu
