#pragma once

#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <vector>

#include "base/parallel.hpp"

namespace clusterbench {

/// Untouched, and on huge pages if it is large, since faults on small ones take longer than most of
/// the work on an array. It is given back with std::free.
void* allocate_zeros(std::size_t count, std::size_t size);

/// Leaves new elements as zeros, for whichever thread first touches them.
template <typename T>
struct ZeroAllocator {
  using value_type = T;

  ZeroAllocator() = default;
  template <typename Other>
  explicit ZeroAllocator(ZeroAllocator<Other> /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_zeros(count, sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) { std::free(static_cast<void*>(memory)); }
  void construct(T* /*element*/) {}
  bool operator==(const ZeroAllocator&) const = default;
};

/// A vector of plain values that may be large. It counts with signed numbers, as sparse formats do.
template <typename T>
class Array : public std::vector<T, ZeroAllocator<T>> {
  using Vector = std::vector<T, ZeroAllocator<T>>;
  using Vector::resize;  // it would show what an element held before

 public:
  Array() = default;
  Array(std::initializer_list<T> values) : Vector(values) {}
  explicit Array(std::int64_t count) : Vector(static_cast<std::size_t>(count)) {}
  Array(std::int64_t count, T value) : Vector(static_cast<std::size_t>(count), value) {}
  Array(const T* first, const T* last) : Array(last - first) {
    on_own_cores(count(), [&](Range part) {
      std::copy_n(first + part.begin, part.size(), this->data() + part.begin);
    });
  }
  Array(const Array& other) : Array(other.data(), other.data() + other.size()) {}
  Array(Array&&) noexcept = default;
  Array& operator=(const Array& other) { return *this = Array(other); }
  Array& operator=(Array&&) noexcept = default;
  ~Array() = default;

  /// With the elements `value_of(i)`, which several threads may ask for at once.
  template <typename ValueOf>
  static Array of(std::int64_t count, const ValueOf& value_of) {
    Array array(count);
    for_each_index(count, [&](std::int64_t i) { array[i] = value_of(i); });
    return array;
  }

  [[nodiscard]] std::int64_t count() const { return std::ssize(*this); }
  void set_count(std::int64_t count) {
    if (this->empty()) *this = Array(count);
    resize(static_cast<std::size_t>(count), T{});
  }
  void make_room(std::int64_t count) { this->reserve(static_cast<std::size_t>(count)); }

  T& operator[](std::int64_t index) { return this->data()[index]; }
  const T& operator[](std::int64_t index) const { return this->data()[index]; }
};

}  // namespace clusterbench
