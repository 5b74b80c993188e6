#include "base/array.hpp"

#include <sys/mman.h>

#include <new>

namespace clusterbench {

void* allocate_zeros(std::size_t count, std::size_t size) {
  constexpr std::size_t huge_page = 2 << 20;
  void* const memory = std::calloc(count, size);
  if (memory == nullptr) throw std::bad_alloc();
  void* pages = memory;
  if (std::size_t bytes = count * size; std::align(huge_page, huge_page, pages, bytes) != nullptr)
    madvise(pages, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return memory;
}

}  // namespace clusterbench
