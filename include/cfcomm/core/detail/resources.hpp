#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include <cfcomm/core/execution.hpp>

// Memory accounting and timing of the stages of a call.

namespace cfcomm::detail {

/// Returns `execution.memory_limit` in bytes, with 0 resolved to its default.
double get_memory_budget(const Execution& execution);

/// Returns the limit for the peak of a whole call: `execution.memory_limit`, or for 0 all available memory.
std::uint64_t get_peak_memory_budget(const Execution& execution);

/// Returns the allocator's free pages to the operating system. After many small blocks are freed, glibc keeps
/// them resident, and does not reuse them for large arrays.
void release_free_memory();

/// Throws `Error` with `ErrorCode::memory_limit` if the estimate `bytes` exceeds the limit.
/// `subject` names the allocation, and `advice` says how to make it smaller.
void require_memory(const Execution& execution, double bytes, std::string_view subject,
                    std::string_view advice);

/// Returns the time of a monotonic clock, in seconds since an unspecified epoch.
double get_monotonic_seconds();

/// Returns `work()`, and reports its duration to `execution.timing`.
template <class Work>
auto run_timed(const Execution& execution, std::string_view stage, Work&& work) {
  const double start = get_monotonic_seconds();
  auto result = std::forward<Work>(work)();
  if (execution.timing) execution.timing(stage, get_monotonic_seconds() - start);
  return result;
}

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/core/detail/resources-inl.hpp>
#endif
