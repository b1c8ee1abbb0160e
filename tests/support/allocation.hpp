#pragma once

#include <cstddef>

namespace test {

/// This thread's allocation statistics and fault injection, maintained by the replaced `operator new`.
struct AllocationStatistics {
  std::size_t bytes = 0;
  std::size_t largest = 0;
  std::ptrdiff_t live = 0;
  std::ptrdiff_t live_bytes = 0;  ///< Allocated minus freed.
  std::ptrdiff_t peak_bytes = 0;  ///< The maximum of `live_bytes`.
  std::size_t fail_at = 0;        ///< If positive, the n-th allocation from now throws `std::bad_alloc`.
};

AllocationStatistics& get_allocation_statistics();

}  // namespace test
