#include <bit>

#include "device/backends.hpp"
#include "device/cpu/cpu_device.hpp"
#include "device/gpu/gpu_facts.hpp"
#include "device/gpu/gpu_operations.hpp"
#include "device/gpu/runtime.hpp"
#include "device/gpu/vendor.hpp"

namespace clusterbench {
namespace gpu {
namespace {

class IpcSharing final : public MemorySharing {
 public:
  std::optional<MemoryHandle> handle_of(const Allocation& memory) override {
    hipIpcMemHandle_t handle{};
    if (hipIpcGetMemHandle(&handle, memory.get()) == hipSuccess)
      return std::bit_cast<MemoryHandle>(handle);
    forget_last_error();
    return std::nullopt;
  }

  Allocation map(const MemoryHandle& handle) override {
    void* memory = nullptr;
    if (hipIpcOpenMemHandle(&memory, std::bit_cast<hipIpcMemHandle_t>(handle),
                            hipIpcMemLazyEnablePeerAccess) == hipSuccess)
      return {memory, hipIpcCloseMemHandle};
    forget_last_error();
    return nullptr;
  }
};

/// Works on the calling thread's current GPU, so a process has at most one.
class GpuDevice final : public Device {
 public:
  explicit GpuDevice(int index) : index_(index), facts_(facts_of(index)) {
    check(hipSetDevice(index), "opening the GPU");
    queue_ = make_queue(index, Priority::normal);
    elements_ = make_elements(*queue_);
    math_ = make_math(*queue_);
    sorting_ = make_sorting(*queue_, shared_bytes_per_block(index));
  }

  [[nodiscard]] const DeviceFacts& facts() const override { return facts_; }
  [[nodiscard]] bool has_host_memory() const override { return false; }

  [[nodiscard]] std::int64_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(hipMemGetInfo(&free, &total), "reading the GPU's free memory");
    return static_cast<std::int64_t>(free);
  }

  Allocation allocate(std::int64_t bytes) override {
    void* memory = nullptr;
    check(hipMalloc(&memory, static_cast<std::size_t>(bytes)),
          fmt::format("allocating {} bytes on the GPU", bytes));
    return sharing_.remember({memory, hipFree});
  }

  Allocation pin(void* memory, std::int64_t bytes) override {
    if (hipHostRegister(memory, static_cast<std::size_t>(bytes), hipHostRegisterDefault) !=
        hipSuccess) {
      forget_last_error();
      return nullptr;
    }
    return {memory, hipHostUnregister};
  }

  MemorySharing* sharing() override { return &sharing_; }

  Queue& queue() override { return *queue_; }
  std::unique_ptr<Queue> make_transfer_queue() override {
    return make_queue(index_, Priority::high);
  }
  std::unique_ptr<Event> make_event(EventUse use) override { return gpu::make_event(use); }

  // Made on first use: starting a library takes time and memory that `info` does not need.
  DenseOperations& dense() override {
    if (!dense_) dense_ = make_dense(*this, shared_bytes_per_block(index_));
    return *dense_;
  }

  SparseOperations& sparse() override {
    if (!sparse_) sparse_ = make_sparse(*this, shared_bytes_per_block(index_));
    return *sparse_;
  }

  ElementOperations& elements() override { return *elements_; }
  MathOperations& math() override { return *math_; }
  SortOperations& sorting() override { return *sorting_; }

 private:
  int index_;
  DeviceFacts facts_;
  IpcSharing sharing_;
  std::unique_ptr<Queue> queue_;
  std::unique_ptr<DenseOperations> dense_;
  std::unique_ptr<ElementOperations> elements_;
  std::unique_ptr<MathOperations> math_;
  std::unique_ptr<SortOperations> sorting_;
  std::unique_ptr<SparseOperations> sparse_;
};

}  // namespace
}  // namespace gpu

Backends native_backends() {
  return {.gpu_platform = gpu::vendor::platform(),
          .list_gpus = gpu::list_gpus,
          .describe_gpu = gpu::facts_of,
          .open_gpu = [](int index) { return std::make_unique<gpu::GpuDevice>(index); },
          .gpu_versions = gpu::vendor::library_versions,
          .open_cpu = open_cpu};
}

}  // namespace clusterbench
