#pragma once

// The parser of dates and times of day. Without a time zone, a date is in UTC.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include <cfcomm/data/detail/text/strings.hpp>
#include <cfcomm/data/read_options.hpp>

namespace cfcomm::detail::text {

inline constexpr std::int64_t seconds_per_day = 86'400;

/// The days since 1970-01-01; nothing for a date that does not exist.
[[gnu::always_inline]] inline std::optional<int> count_days(int year, int month, int day) {
  if (month > 12 || day > 31) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return static_cast<int>(std::chrono::sys_days(date).time_since_epoch().count());
}

/// Maps two-digit years to 1969..2068, as POSIX `strptime` does.
inline int expand_year(int year) { return year >= 100 ? year : year + (year >= 69 ? 1900 : 2000); }

/// The three numbers of a date such as 01/02/2024, whose meaning depends on the `DateOrder`.
struct NumericDate {
  std::uint8_t first = 0;
  std::uint8_t second = 0;
  std::uint16_t third = 0;

  std::optional<int> count_days(DateOrder order) const {
    if (order == DateOrder::year_first) return text::count_days(expand_year(first), second, third);
    return order == DateOrder::day_first ? text::count_days(expand_year(third), second, first)
                                         : text::count_days(expand_year(third), first, second);
  }
};

struct ParsedDate {
  std::int64_t seconds = 0;  ///< Since 1970, or since the start of `numeric_date` if that is set.
  std::int64_t nanoseconds = 0;
  std::optional<NumericDate> numeric_date{};
};

/// A recursive-descent parser. After a mismatch it continues, and `parse` returns nothing.
class DateParser {
 public:
  explicit DateParser(std::string_view text) : text_(text) {}

  std::optional<ParsedDate> parse() && {
    if (consume_name(weekday_names) != 0) skip_any(",. ");
    if (const int month = consume_name(month_names); month != 0) {
      parse_after_month(month);
    } else {
      parse_from_number();
    }
    if (!text_.empty() && !has_time_) {
      failed_ |= skip_any("T ,:_") == 0;
      consume("at ");
      parse_time_of_day();
    }
    return failed_ || !text_.empty() ? std::nullopt : std::optional(result_);
  }

 private:
  using Name = std::string_view;
  static constexpr std::array<Name, 7> weekday_names{"monday", "tuesday",  "wednesday", "thursday",
                                                     "friday", "saturday", "sunday"};
  static constexpr std::array<Name, 12> month_names{"january",   "february", "march",    "april",
                                                    "may",       "june",     "july",     "august",
                                                    "september", "october",  "november", "december"};

  /// 2024-01-31, 20240131, 31 Jan 2024, 2024-Jan-31, or 01/02/2024.
  void parse_from_number() {
    const std::size_t digit_count = count_digits();
    if (digit_count == 8) {
      const int year = consume_number(4);
      const int month = consume_number(2);
      return add_date(year, month, consume_number(2));
    }
    const bool starts_with_year = digit_count == 4;
    const int first = consume_number(starts_with_year ? 4 : 2);
    skip_ordinal_suffix();
    const std::string_view separator = text_.substr(0, 1);
    skip_any("-/. ");
    if (const int month = consume_name(month_names); month != 0) {
      skip_any("-/., ");
      return starts_with_year ? add_date(first, month, consume_number(2))
                              : add_date(consume_year(), month, first);
    }
    const int second = consume_number(2);
    failed_ |= separator == " " || !consume(separator);
    skip_any(" ");
    if (starts_with_year) return add_date(first, second, consume_number(2));
    failed_ |= count_digits() != 2 && count_digits() != 4;
    result_.numeric_date = {static_cast<std::uint8_t>(first), static_cast<std::uint8_t>(second),
                            static_cast<std::uint16_t>(consume_number(4))};
  }

  /// Jan 31, 2024, or as `ctime` writes it: Jan 31 18:30:00 +0000 2024.
  void parse_after_month(int month) {
    skip_any("-/. ");
    const int day = consume_number(2);
    skip_ordinal_suffix();
    failed_ |= skip_any("-/, ") == 0;
    if (text_.substr(count_digits()).starts_with(':')) parse_time_of_day();
    add_date(consume_year(), month, day);
  }

  /// 18:30, 18:30:00.25, 183000 or 6:30 PM, with an optional time zone.
  void parse_time_of_day() {
    has_time_ = true;
    const bool is_basic_format = count_digits() == 6;
    int hour = consume_number(2);
    const bool has_minute = is_basic_format || consume(":");
    const int minute = has_minute ? consume_number(2) : 0;
    const bool has_second = is_basic_format || consume(":");
    const int second = has_second ? consume_number(2) : 0;
    if (has_second && (consume(".") || consume(","))) {
      std::int64_t unit = 100'000'000;
      for (; count_digits() > 0; unit /= 10) result_.nanoseconds += unit * consume_number(1);
    }
    if (!consume("\xE2\x80\xAF")) skip_any(" ");  // ICU writes a narrow no-break space before AM and PM
    const bool is_pm = consume("pm") || consume("p.m.");
    if (is_pm || consume("am") || consume("a.m.")) {
      failed_ |= hour > 12;
      hour = hour % 12 + (is_pm ? 12 : 0);
    } else {
      failed_ |= !has_minute;
    }
    failed_ |= hour > 24 || minute > 59 || second > 60;
    result_.seconds += 3600 * hour + 60 * minute + second;
    parse_time_zone();
  }

  /// A name of RFC 2822, CET or CEST, a numeric offset, or both.
  void parse_time_zone() {
    using Zone = std::pair<std::string_view, std::int64_t>;
    static constexpr std::array zones{Zone{"z", 0},    Zone{"utc", 0},  Zone{"gmt", 0},  Zone{"cet", 1},
                                      Zone{"cest", 2}, Zone{"est", -5}, Zone{"edt", -4}, Zone{"cst", -6},
                                      Zone{"cdt", -5}, Zone{"mst", -7}, Zone{"mdt", -6}, Zone{"pst", -8},
                                      Zone{"pdt", -7}};
    const auto consume_zone_name = [&]() -> std::int64_t {
      skip_any(" ");
      for (const auto& [name, hours] : zones) {
        if (!text_.empty() && consume(name)) return 3600 * hours;
      }
      return 0;
    };
    std::int64_t offset = consume_zone_name();
    if (const bool is_negative = consume("-"); is_negative || consume("+")) {
      const int hours = consume_number(2);
      const int minutes = consume(":") || count_digits() > 0 ? consume_number(2) : 0;
      failed_ |= hours > 23 || minutes > 59;
      offset = std::int64_t{is_negative ? -60 : 60} * (60 * hours + minutes);
      consume_zone_name();  // Go writes the name after the offset
    }
    result_.seconds -= offset;
    skip_any(" ");
  }

  void add_date(int year, int month, int day) {
    const std::optional<int> days = count_days(year, month, day);
    failed_ |= !days;
    result_.seconds += seconds_per_day * days.value_or(0);
  }

  std::size_t count_digits() const {
    std::size_t count = 0;
    while (count < text_.size() && is_digit(text_[count])) ++count;
    return count;
  }

  int consume_number(std::size_t max_digits) {
    int value = 0;
    std::size_t count = 0;
    for (; count < std::min(max_digits, text_.size()) && is_digit(text_[count]); ++count) {
      value = 10 * value + (text_[count] - '0');
    }
    failed_ |= count == 0;
    text_.remove_prefix(count);
    return value;
  }

  int consume_year() {
    failed_ |= count_digits() != 2 && count_digits() != 4;
    return expand_year(consume_number(4));
  }

  /// Consumes one of `names`, or at least its first three letters. Returns its 1-based index, or 0.
  int consume_name(std::span<const Name> names) {
    std::size_t length = 0;
    while (length < text_.size() && is_letter(text_[length])) ++length;
    for (std::size_t i = 0; length >= 3 && i < names.size(); ++i) {
      if (length <= names[i].size() && consume(names[i].substr(0, length))) return static_cast<int>(i) + 1;
    }
    return 0;
  }

  /// Consumes `prefix`, in any letter case, if the text starts with it.
  bool consume(std::string_view prefix) {
    const bool is_found = equals_ignoring_case(text_.substr(0, prefix.size()), prefix);
    if (is_found) text_.remove_prefix(prefix.size());
    return is_found;
  }

  void skip_ordinal_suffix() {
    if (text_.empty() || !is_letter(text_[0])) return;
    for (const std::string_view suffix : {"st", "nd", "rd", "th"}) consume(suffix);
  }

  std::size_t skip_any(std::string_view characters) {
    const std::size_t count = std::min(text_.find_first_not_of(characters), text_.size());
    text_.remove_prefix(count);
    return count;
  }

  std::string_view text_;
  ParsedDate result_;
  bool has_time_ = false;
  bool failed_ = false;
};

inline std::optional<ParsedDate> parse_date(std::string_view text) { return DateParser(text).parse(); }

}  // namespace cfcomm::detail::text
