#include <hip/hip_runtime.h>

#include <hipcub/device/device_radix_sort.hpp>

#include "kernels/sort/launchers.hpp"

namespace clusterbench::kernels {

hipError_t sort_vendor(const Keys& keys, void* spare, void* scratch, std::size_t& scratch_bytes,
                       void*& sorted, hipStream_t stream) {
  const auto sort_as = [&]<typename Key>(Key) {
    using Sort = hipcub::DeviceRadixSort;
    constexpr int bits = 8 * sizeof(Key);
    const auto size = static_cast<std::size_t>(keys.size);
    hipcub::DoubleBuffer<Key> buffers(keys.words<Key>(), static_cast<Key*>(spare));
    const hipError_t status =
        keys.order == Order::increasing
            ? Sort::SortKeys(scratch, scratch_bytes, buffers, size, 0, bits, stream)
            : Sort::SortKeysDescending(scratch, scratch_bytes, buffers, size, 0, bits, stream);
    sorted = buffers.Current();
    return status;
  };
  return keys.type == KeyType::f32 ? sort_as(float{}) : with_word(keys.type, sort_as);
}

}  // namespace clusterbench::kernels
