#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/function_ref.hpp>
#include <cfcomm/core/detail/resources.hpp>
#include <cfcomm/core/execution.hpp>

namespace cfcomm::detail {

/// The number of steps of a few nanoseconds each that amortises the start of a thread.
inline constexpr std::size_t min_steps_per_thread = 65536;

/// The iteration space of a `parallel_for`.
struct Loop {
  std::string_view stage{};  ///< The name in progress reports; if empty, progress is not reported.
  std::size_t count = 0;     ///< The number of iterations.
  std::size_t grain = 1;     ///< Iterations per chunk. Stop requests are checked between chunks.
};

/// Iterations [begin, end) of a loop. The bounds depend only on the grain, never on the thread count.
struct Chunk {
  std::size_t begin;
  std::size_t end;
  unsigned worker;  ///< Less than `Execution::workers()`, and distinct among concurrent chunks.
};

/// Calls `body` for each chunk of `loop`, with dynamic scheduling. The first exception ends the loop and is
/// rethrown to the caller.
void parallel_for(const Execution& execution, const Loop& loop, FunctionRef<void(Chunk)> body);

/// Calls `first` and `second`, concurrently if their `step_count` exceeds `min_steps_per_thread`.
void parallel_invoke(const Execution& execution, std::size_t step_count, FunctionRef<void()> first,
                     FunctionRef<void()> second);

/// One lazily constructed `T` per worker of a parallel loop.
template <class T>
class PerWorker {
 public:
  explicit PerWorker(const Execution& execution) : slots_(execution.workers()) {}

  /// Returns the value of `worker`, constructing it from `args` on first use.
  template <class... Args>
  T& get(unsigned worker, Args&&... args) {
    std::optional<T>& value = slots_[worker].value;
    return value ? *value : value.emplace(std::forward<Args>(args)...);
  }

  /// Visits the constructed values. Scheduling is nondeterministic, so a reduction over them must be exact.
  template <class Visit>
  void for_each(Visit visit) {
    for (Slot& slot : slots_) {
      if (slot.value) visit(*slot.value);
    }
  }

 private:
  struct alignas(128) Slot {  // avoids false sharing
    std::optional<T> value;
  };
  std::vector<Slot> slots_;
};

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/core/detail/parallel-inl.hpp>
#endif
