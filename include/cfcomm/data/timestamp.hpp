#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include <cfcomm/data/detail/row_collector.hpp>

namespace cfcomm {

/// A time as an option, which converts implicitly from a number or from any `std::chrono::time_point`.
struct Timestamp {
  /// @throws Error Unless `time` is finite.
  template <class Time>
    requires std::is_arithmetic_v<Time> || requires(const Time& time) { time.time_since_epoch(); }
  Timestamp(const Time& time) : seconds(detail::to_epoch_seconds(time)) {}

  double seconds;  ///< Seconds since 1970, or a number in the unit of the data's times.
};

/// Parses a number, or a date in any form that `read_ratings` accepts. Without a time zone, a date is in UTC.
/// @throws OptionError If `text` is not a time, or its order of day and month is ambiguous.
Timestamp parse_timestamp(std::string_view text);

/// Whether `time` is from 1973 to 2100 as seconds since 1970. Others are usually in another unit.
inline bool is_calendar_time(Timestamp time) { return time.seconds >= 1e8 && time.seconds < 4.1e9; }

/// Formats as 2024-01-31T18:30:00Z, or as 2024-01-31 at midnight; as a number unless `is_calendar_time`.
std::string format_timestamp(Timestamp time);

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/timestamp-inl.hpp>
#endif
