#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <vector>

#include <pthread.h>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/detail/process_limits.hpp>

namespace cfcomm::detail {

/// Returns `worker_count`, reduced so that the threads use at most a quarter of a limited address space.
/// Otherwise their stacks and malloc arenas could exhaust it, and the loop's own allocations would fail.
inline unsigned limit_worker_count(unsigned worker_count) {
  constexpr double arena_bytes = 64 << 20;  // reserved by glibc for each thread that allocates
  pthread_attr_t defaults;
  std::size_t stack_bytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &stack_bytes);
  pthread_attr_destroy(&defaults);
  const double max_threads = get_address_space_limit() / 4 / (static_cast<double>(stack_bytes) + arena_bytes);
  return static_cast<unsigned>(std::min<double>(worker_count, 1 + max_threads));
}

/// Runs `job(0)` on this thread, and `job(1)` to `job(worker_count - 1)` on as many threads as can be
/// started. `job` must not throw. POSIX threads are used because <thread> includes all of <chrono>.
inline void run_on_threads(unsigned worker_count, FunctionRef<void(unsigned)> job) {
  struct Thread {
    const FunctionRef<void(unsigned)>* job;
    unsigned worker;
    pthread_t handle;
  };
  const auto run_thread = [](void* argument) -> void* {
    const auto* const thread = static_cast<const Thread*>(argument);
    (*thread->job)(thread->worker);
    return nullptr;
  };
  std::vector<Thread> threads(worker_count);
  unsigned started = 1;
  for (; started < worker_count; ++started) {
    Thread& thread = threads[started] = {&job, started, {}};
    if (pthread_create(&thread.handle, nullptr, run_thread, &thread) != 0) break;
  }
  job(0);
  for (unsigned worker = 1; worker < started; ++worker) pthread_join(threads[worker].handle, nullptr);
}

CFCOMM_INLINE void parallel_for(const Execution& execution, const Loop& loop, FunctionRef<void(Chunk)> body) {
  const std::size_t chunk_count = (loop.count + loop.grain - 1) / loop.grain;
  const bool reports_progress = execution.progress && !loop.stage.empty();
  std::atomic<std::size_t> next_chunk = 0;
  std::atomic<bool> is_reporting = false;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;

  // Any one job completes the loop, so the number of threads that actually start does not matter.
  const auto job = [&](unsigned worker) {
    try {
      for (std::size_t chunk = next_chunk++; chunk < chunk_count && !has_failed; chunk = next_chunk++) {
        execution.check_stop();
        const std::size_t begin = chunk * loop.grain;
        if (reports_progress && !is_reporting.exchange(true)) {
          execution.progress({loop.stage, begin, loop.count});
          is_reporting = false;
        }
        body({begin, std::min(begin + loop.grain, loop.count), worker});
      }
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  };

  const auto worker_count = static_cast<unsigned>(std::min<std::size_t>(execution.workers(), chunk_count));
  if (worker_count <= 1) {
    job(0);
  } else if (execution.executor) {
    execution.executor(worker_count, job);
  } else {
    run_on_threads(limit_worker_count(worker_count), job);
  }
  if (failure) std::rethrow_exception(failure);
  if (reports_progress) execution.progress({loop.stage, loop.count, loop.count});
}

CFCOMM_INLINE void parallel_invoke(const Execution& execution, std::size_t step_count,
                                   FunctionRef<void()> first, FunctionRef<void()> second) {
  const std::size_t grain = step_count > min_steps_per_thread ? 1 : 2;
  parallel_for(execution, {.count = 2, .grain = grain}, [&](Chunk chunk) {
    if (chunk.begin == 0) first();
    if (chunk.end == 2) second();
  });
}

}  // namespace cfcomm::detail
