// The operation families on the calling thread's current GPU.
#pragma once

#include <memory>

#include "device/device.hpp"

namespace clusterbench::gpu {

std::unique_ptr<ElementOperations> make_elements(Queue& queue);
std::unique_ptr<MathOperations> make_math(Queue& queue);

/// `shared_bytes` is the most shared memory that a block of threads can have.
std::unique_ptr<DenseOperations> make_dense(Device& device, std::int64_t shared_bytes);
std::unique_ptr<SortOperations> make_sorting(Queue& queue, std::int64_t shared_bytes);
std::unique_ptr<SparseOperations> make_sparse(Device& device, std::int64_t shared_bytes);

}  // namespace clusterbench::gpu
