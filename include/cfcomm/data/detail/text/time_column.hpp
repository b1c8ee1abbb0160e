#pragma once

// Converts a time column to seconds since 1970. The order of day and month in dates such as 01/02/2024 is a
// property of the whole column, so those dates are completed after the last row has been read.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/detail/text/dates.hpp>
#include <cfcomm/data/detail/text/location.hpp>
#include <cfcomm/data/detail/text/numbers.hpp>

namespace cfcomm::detail::text {

/// Eight bytes of text, the first in the lowest byte.
[[gnu::always_inline]] inline std::uint64_t load_word(const char* text) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return std::endian::native == std::endian::little ? word : std::byteswap(word);
}

/// Parses one to eight digits at once (SWAR); negative for other text. Eight bytes must be readable.
[[gnu::always_inline]] inline std::int64_t parse_eight_digits(std::string_view digits) {
  std::uint64_t word = load_word(&digits.front());
  word = (word ^ 0x3030303030303030U) << (64 - 8 * digits.size());
  if (((word | (word + 0x7676767676767676U)) & 0x8080808080808080U) != 0) return -1;
  word = (word * (10 << 8U | 1U) >> 8U) & 0x00FF00FF00FF00FFU;
  word = (word * (100 << 16U | 1U) >> 16U) & 0x0000FFFF0000FFFFU;
  return static_cast<std::int64_t>(word * (std::uint64_t{10'000} << 32U | 1U) >> 32U);
}

/// The fast path for integers of up to 16 digits; negative for other text. Eight bytes must follow `field`.
[[gnu::always_inline]] inline std::int64_t parse_epoch_time(std::string_view field) {
  const std::size_t size = field.size();
  if (size == 0 || size > 16) return -1;
  if (size <= 8) return parse_eight_digits(field);
  const std::int64_t high = parse_eight_digits(field.substr(0, size - 8));
  const std::int64_t low = parse_eight_digits(field.substr(size - 8));
  return (high | low) < 0 ? -1 : high * 100'000'000 + low;
}

/// The fast path for 2024-01-31, 2024-01-31 18:30:00 and 2024-01-31T18:30:00Z; negative for other text and
/// before 1970.
[[gnu::always_inline]] inline std::int64_t parse_iso_time(std::string_view field) {
  if (field.size() == 20 && field.back() == 'Z') field.remove_suffix(1);
  if (field.size() != 10 && field.size() != 19) return -1;
  std::uint64_t mismatches = 0;
  // Matches eight bytes against `pattern`, in which 0 stands for a digit. Byte i of the result is the number
  // that the digits i and i + 1 form.
  const auto parse_pairs = [&](std::size_t offset, const char* pattern) {
    const std::uint64_t digits = load_word(field.data() + offset) ^ load_word(pattern);
    constexpr std::uint64_t headroom = 0x76767F76767F7676U;  // up to 9 for a digit, and 0 for a separator
    mismatches |= digits | (digits + headroom);
    return 10 * digits + (digits >> 8U);
  };
  const auto get_byte = [](std::uint64_t word, unsigned index) {
    return static_cast<int>(word >> (8 * index) & 255U);
  };
  int seconds = 0;
  if (field.size() == 19) {
    const std::uint64_t time = parse_pairs(11, "00:00:00");
    seconds = 3600 * get_byte(time, 0) + 60 * get_byte(time, 3) + get_byte(time, 6);
    if ((field[10] != ' ' && field[10] != 'T') || field[14] > '5' || field[17] > '5') return -1;
  }
  const std::uint64_t date = parse_pairs(2, "00-00-00");
  if ((mismatches & 0x8080808080808080U) != 0 || seconds >= seconds_per_day) return -1;
  const int century = field.starts_with("20") ? 2000 : field.starts_with("19") ? 1900 : 0;
  const std::optional<int> days =
      count_days(century + get_byte(date, 0), get_byte(date, 3), get_byte(date, 6));
  return seconds_per_day * days.value_or(-1) + seconds;
}

/// A row whose time lacks its date until the `DateOrder` is known.
struct PendingDate {
  std::uint32_t row;   ///< The index in its batch.
  std::uint32_t line;  ///< Relative to the first line of its batch.
  NumericDate date;
};

struct ParsedTime {
  double seconds;
  std::optional<NumericDate> numeric_date{};  ///< If set, `seconds` counts from the start of this date.
};

/// Parses a number of seconds or a date in any supported form.
inline std::optional<ParsedTime> parse_time(std::string_view field) {
  std::optional<double> number = parse_exactly<double>(field);
  if (!number) {
    if (const std::optional<ParsedDate> date = parse_date(field)) {
      return ParsedTime{static_cast<double>(date->seconds) + static_cast<double>(date->nanoseconds) / 1e9,
                        date->numeric_date};
    }
    std::string with_point = remove_digit_groups(field).value_or(std::string(field));
    std::replace(with_point.begin(), with_point.end(), ',', '.');
    number = parse_exactly<double>(with_point);
  }
  return number && std::abs(*number) < 0x1p63 ? std::optional(ParsedTime{*number}) : std::nullopt;
}

inline Error make_time_error(const Location& location, std::string_view field) {
  return make_error(
      location,
      fmt::format("{} is not a time; expected seconds since 1970, or a date such as 2024-01-31 or "
                  "2024-01-31T18:30:00Z",
                  quote_for_message(field)),
      {ErrorCode::parse_error, "columns", "with \"none\" as the time to ignore this column"});
}

/// Finds the `DateOrder` in which all numeric dates of a column are valid.
class DateOrderResolver {
 public:
  /// `location` gives the path and the column for errors.
  DateOrderResolver(DateOrder declared_order, const Location& location) : location_(location) {
    for (const DateOrder order : {DateOrder::day_first, DateOrder::month_first, DateOrder::year_first}) {
      if (declared_order == DateOrder::automatic || declared_order == order) candidates_.push_back({order});
    }
  }

  /// @throws Error If no order remains in which all dates so far are valid.
  void add(NumericDate date, std::uint64_t line) {
    const std::optional<int> first_days = date.count_days(candidates_[0].order);
    for (Candidate& candidate : candidates_) {
      const std::optional<int> days = date.count_days(candidate.order);
      candidate.is_valid = days.has_value();
      if (!days) continue;
      candidate.min_days = std::min(candidate.min_days, *days);
      candidate.max_days = std::max(candidate.max_days, *days);
      if (first_days && days != first_days && candidate.ambiguous_line == 0) {
        candidate.ambiguous_line = line;
        candidate.ambiguous_date = date;
      }
    }
    std::erase_if(candidates_, [](const Candidate& candidate) { return !candidate.is_valid; });
    if (candidates_.empty()) {
      throw make_error(
          {location_.path, line, location_.column},
          fmt::format("the date {} does not exist in the column's order of day and month", format_date(date)),
          {ErrorCode::parse_error, "date_order"});
    }
  }

  /// @throws Error If two valid orders give different dates.
  DateOrder resolve() const {
    const Candidate& first = candidates_[0];
    for (const Candidate& other : std::span(candidates_).subspan(1)) {
      // Any dd/mm/yy is also a valid yy/mm/dd, but that order spreads the days of a month over decades.
      if (other.order == DateOrder::year_first && other.get_span() >= first.get_span()) continue;
      if (other.ambiguous_line == 0) continue;
      throw make_error(
          {location_.path, other.ambiguous_line, location_.column},
          fmt::format("the order of the fields in the date {} is ambiguous, and no other date resolves it",
                      format_date(other.ambiguous_date)),
          {ErrorCode::ambiguous_input, "date_order", "to the field that comes first"});
    }
    return first.order;
  }

 private:
  struct Candidate {
    DateOrder order;
    bool is_valid = true;
    int min_days = std::numeric_limits<int>::max() / 2;
    int max_days = std::numeric_limits<int>::min() / 2;
    std::uint64_t ambiguous_line = 0;  ///< Of the first date that the first candidate reads differently.
    NumericDate ambiguous_date{};

    int get_span() const { return max_days - min_days; }
  };

  static std::string format_date(NumericDate date) {
    return fmt::format("{:02}/{:02}/{:02}", date.first, date.second, date.third);
  }

  Location location_;
  std::vector<Candidate> candidates_;
};

}  // namespace cfcomm::detail::text
