#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include <cfcomm/data/ratings.hpp>

#include "flag_values.hpp"

namespace cfcomm::cli {

/// The value of a flag such as `--window-duration`.
struct Duration {
  double value = 0;  ///< In seconds if `has_unit`, otherwise in the unit of the times.
  bool has_unit = false;

  /// Returns the duration in the unit of the times of `ratings`, which must be seconds if `has_unit`.
  double resolve(const RatingMatrix& ratings, std::string_view flag) const {
    // Seconds since 1970 from 1973 to 5138. Milliseconds and day numbers lie outside.
    constexpr double min_time = 1e8;
    constexpr double max_time = 1e11;
    const std::span<const double> times = ratings.times();
    const auto is_in_seconds = [](double time) { return time >= min_time && time <= max_time; };
    if (!has_unit || times.empty() || std::ranges::any_of(times, is_in_seconds)) return value;
    throw_usage_error(
        "{} has a unit, but times such as {:.0f} are not seconds since 1970; give a number in the unit of "
        "the times",
        flag, times.front());
  }
};

/// Parses a number with an optional unit, such as 7d.
inline Duration parse_duration(std::string_view text) {
  for (const auto& [unit, seconds] : {std::pair('s', 1), {'h', 3600}, {'d', 86'400}, {'w', 604'800}}) {
    if (text.ends_with(unit)) return {seconds * parse_number<double>(text.substr(0, text.size() - 1)), true};
  }
  return {parse_number<double>(text)};
}

}  // namespace cfcomm::cli
