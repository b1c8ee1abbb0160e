#pragma once

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <string_view>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <cfcomm/core/detail/process_limits.hpp>
#include <cfcomm/core/detail/resources.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE double get_memory_budget(const Execution& execution) {
  return execution.memory_limit != 0 ? static_cast<double>(execution.memory_limit)
                                     : get_available_memory() / 2;
}

CFCOMM_INLINE std::uint64_t get_peak_memory_budget(const Execution& execution) {
  constexpr double max_bytes = 0x1p63;
  return execution.memory_limit != 0
             ? execution.memory_limit
             : static_cast<std::uint64_t>(std::min(get_available_memory(), max_bytes));
}

CFCOMM_INLINE void release_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

CFCOMM_INLINE void require_memory(const Execution& execution, double bytes, std::string_view subject,
                                  std::string_view advice) {
  const double limit = get_memory_budget(execution);
  require(bytes <= limit,
          {.code = ErrorCode::memory_limit, .option = "memory_limit", .hint = "to raise the limit"},
          "{} would take about {:.1f} MB, but the memory limit leaves {:.1f} MB; {}", subject, bytes / 1e6,
          limit / 1e6, advice);
}

CFCOMM_INLINE double get_monotonic_seconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

}  // namespace cfcomm::detail
