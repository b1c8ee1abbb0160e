#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <cfcomm/core/config.hpp>
#include <cfcomm/data/detail/text/time_column.hpp>
#include <cfcomm/data/timestamp.hpp>

namespace cfcomm {

CFCOMM_INLINE Timestamp parse_timestamp(std::string_view text) {
  const std::optional<detail::text::ParsedTime> time = detail::text::parse_time(text);
  if (!time || time->numeric_date) {
    throw OptionError(fmt::format(
        "expected seconds since 1970, or a date such as 2024-01-31 or 2024-01-31T18:30:00Z, got {:?}", text));
  }
  return time->seconds;
}

CFCOMM_INLINE std::string format_timestamp(Timestamp time) {
  if (!is_calendar_time(time)) return fmt::format("{:.15g}", time.seconds);
  const auto seconds = static_cast<std::int64_t>(time.seconds);
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(seconds / detail::text::seconds_per_day))};
  std::string text =
      fmt::format("{}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
  if (const std::int64_t rest = seconds % detail::text::seconds_per_day; rest > 0)
    text += fmt::format("T{:02}:{:02}:{:02}Z", rest / 3600, rest / 60 % 60, rest % 60);
  return text;
}

}  // namespace cfcomm
