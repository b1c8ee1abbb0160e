#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string_view>

#include <cfcomm/core/error.hpp>

namespace cfcomm {

class Communicator;

/// A progress report for one stage of a long-running call.
struct Progress {
  std::string_view stage;   ///< The stage's name, such as "similarity" or "links".
  std::uint64_t done = 0;   ///< The number of completed steps.
  std::uint64_t total = 0;  ///< The total number of steps.
};

/// Runs `job(0)` to `job(workers - 1)`, in any order and on any threads, and returns when all have finished.
/// A job never throws and never waits for another job.
using Executor = std::function<void(unsigned workers, const std::function<void(unsigned)>& job)>;

/// Resource limits and callbacks for one call. No field changes the value of a result.
struct Execution {
  /// The maximum number of threads. 0 selects the number of CPUs available to the process, given its
  /// affinity mask and cgroup quota. If a thread cannot be started, the call continues with fewer.
  unsigned threads = 0;
  /// The maximum estimated peak of the call, in bytes; for a fit, including its ratings. 0 allows a fit all
  /// the memory available to the process, and one stage half of it. That memory is the minimum of physical
  /// memory, the cgroup limit, `RLIMIT_AS` and `RLIMIT_DATA`.
  std::uint64_t memory_limit = 0;
  std::stop_token stop{};                           ///< A stop request makes the call throw `Cancelled`.
  std::function<void(const Progress&)> progress{};  ///< Receives progress reports; never called concurrently.
  std::function<void(std::string_view stage, double seconds)> timing{};  ///< Called at the end of each stage.
  Executor executor{};  ///< The caller's thread pool; if empty, each parallel loop starts its own threads.
  unsigned vector_bits = 0;  ///< The maximum SIMD width: 128, 256 or 512; 0 selects the CPU's widest.
  /// The processes that divide the work of the call, or null. Each must make the same call with the same
  /// data.
  Communicator* communicator = nullptr;

  /// Returns `threads`, or the number of available CPUs if it is 0. That number is read once per process.
  unsigned workers() const;

  /// @throws Cancelled if a stop was requested.
  void check_stop() const {
    if (stop.stop_requested()) throw Cancelled();
  }

  /// Returns the settings for work inside a parallel loop: the same limits, one thread, no callbacks and no
  /// communicator.
  Execution nested() const {
    return {.threads = 1, .memory_limit = memory_limit, .stop = stop, .vector_bits = vector_bits};
  }
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/core/detail/execution-inl.hpp>
#endif
