#include <algorithm>
#include <cstdlib>
#include <new>

#include <malloc.h>

#include "support/allocation.hpp"

test::AllocationStatistics& test::get_allocation_statistics() {
  thread_local AllocationStatistics counts;
  return counts;
}

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  test::AllocationStatistics& counts = test::get_allocation_statistics();
  counts.bytes += size;
  counts.largest = std::max(counts.largest, size);
  ++counts.live;
  void* const memory = std::malloc(std::max<std::size_t>(size, 1));
  counts.live_bytes += static_cast<std::ptrdiff_t>(malloc_usable_size(memory));
  counts.peak_bytes = std::max(counts.peak_bytes, counts.live_bytes);
  return memory;
}

void* operator new(std::size_t size) {
  std::size_t& fail_at = test::get_allocation_statistics().fail_at;
  const bool fails = fail_at == 1;
  if (fail_at > 0) --fail_at;
  void* const memory = fails ? nullptr : operator new(size, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept {
  test::get_allocation_statistics().live -= static_cast<std::ptrdiff_t>(memory != nullptr);
  test::get_allocation_statistics().live_bytes -= static_cast<std::ptrdiff_t>(malloc_usable_size(memory));
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }
