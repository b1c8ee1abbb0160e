#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <cfcomm/core/error.hpp>
#include <cfcomm/data/detail/triplets.hpp>

namespace cfcomm::detail {

/// The part of `RatingsBuilder` that does not depend on the id types.
class RowCollector {
 public:
  void add(Triplet triplet) {
    if (current_.triplets.size() == current_.triplets.capacity()) [[unlikely]]
      start_batch();
    current_.triplets.push_back(triplet);
  }

  /// Sets the time of the row that was added last.
  void add_time(double seconds) { current_.times.push_back(seconds); }

  /// Returns the rows with their indices mapped.
  /// @throws Error If only some rows have a time.
  std::vector<Batch> release(const BySide<std::vector<Index>>& index_maps) &&;

 private:
  void start_batch();

  std::vector<Batch> batches_;  // the full ones
  Batch current_;
};

/// Accepts any `std::chrono::time_point` without including <chrono>.
template <class Time>
double to_epoch_seconds(const Time& time) {
  double seconds = 0;
  if constexpr (requires { time.time_since_epoch(); }) {
    using Period = Time::period;
    const auto ticks = time.time_since_epoch().count();
    if constexpr (std::is_integral_v<decltype(ticks)>) {
      // Nanoseconds since 1970 exceed the precision of a double.
      const std::intmax_t quotient = static_cast<std::intmax_t>(ticks) / Period::den;
      const std::intmax_t remainder = static_cast<std::intmax_t>(ticks) % Period::den;
      seconds = (static_cast<double>(quotient) + static_cast<double>(remainder) / Period::den) * Period::num;
    } else {
      seconds = static_cast<double>(ticks) * Period::num / Period::den;
    }
  } else {
    static_assert(std::is_arithmetic_v<Time>, "cfcomm: a time must be a number or a std::chrono::time_point");
    seconds = static_cast<double>(time);
  }
  require(std::abs(seconds) < 0x1p63, "a time must be a finite number of seconds below 2^63, got {}",
          seconds);
  return seconds;
}

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/row_collector-inl.hpp>
#endif
