#pragma once

#include <cfcomm/core/detail/process_limits.hpp>
#include <cfcomm/core/execution.hpp>

namespace cfcomm {

CFCOMM_INLINE unsigned Execution::workers() const {
  if (threads != 0) return threads;
  // Cached, so that per-worker arrays stay large enough if the limits change during a call.
  static const unsigned cpu_count = detail::count_available_cpus();
  return cpu_count;
}

}  // namespace cfcomm
