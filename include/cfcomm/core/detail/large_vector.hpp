#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include <sys/mman.h>

namespace cfcomm::detail {

/// Reserves `size` elements and requests transparent huge pages for them. Page faults dominate the time to
/// fill a large array, and TLB misses the time to read it at random.
template <class T>
void reserve_large(std::vector<T>& values, std::size_t size) {
  constexpr std::size_t huge_page_bytes = std::size_t{1} << 21U;
  values.reserve(size);
  void* start = values.data();
  std::size_t bytes = size * sizeof(T);
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes) != nullptr) {
    madvise(start, bytes / huge_page_bytes * huge_page_bytes,
            MADV_HUGEPAGE);  // advisory: failure is harmless
  }
}

/// Maps the pages of the capacity of `values` with one system call, instead of one page fault each. For an
/// array that is about to be filled.
template <class T>
void prefault([[maybe_unused]] std::vector<T>& values) {
#ifdef MADV_POPULATE_WRITE
  constexpr std::size_t page_bytes = 4096;
  constexpr std::size_t min_page_count = 16;
  void* start = values.data();
  std::size_t bytes = values.capacity() * sizeof(T);
  if (std::align(page_bytes, min_page_count * page_bytes, start, bytes) != nullptr) {
    madvise(start, bytes / page_bytes * page_bytes, MADV_POPULATE_WRITE);  // advisory: failure is harmless
  }
#endif
}

/// Returns `size` value-initialised elements, allocated by `reserve_large`.
template <class T>
std::vector<T> make_large_vector(std::size_t size) {
  std::vector<T> values;
  reserve_large(values, size);
  prefault(values);
  values.resize(size);
  return values;
}

/// Returns `values` followed by value-initialised elements up to `size`, allocated by `reserve_large`.
template <class T>
std::vector<T> copy_large_vector(const std::vector<T>& values, std::size_t size) {
  std::vector<T> copy;
  reserve_large(copy, size);
  prefault(copy);
  copy.assign(values.begin(), values.end());
  copy.resize(size);
  return copy;
}

/// The slow path of `ensure_size`.
template <class T>
[[gnu::noinline]] void resize_large(std::vector<T>& array, std::size_t size) {
  if (array.capacity() < size) reserve_large(array, std::max(size, array.size() + array.size() / 2));
  array.resize(size);
}

/// Extends `array` to at least `size` elements and returns its data. A scratch array never shrinks, so
/// reusing it neither allocates nor initialises memory.
template <class T>
T* ensure_size(std::vector<T>& array, std::size_t size) {
  if (array.size() < size) resize_large(array, size);
  return array.data();
}

}  // namespace cfcomm::detail
