#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <cfcomm/data/detail/text/strings.hpp>

namespace cfcomm::detail::text {

/// Parses the whole of `text` as a number in the C locale.
template <class Number>
std::optional<Number> parse_exactly(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// Whether `text` is digits in groups of three with `mark` between them, such as 12,345.
inline bool has_digit_groups(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text[0] == '0') return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text.size() - i) % 4 == 0 ? text[i] != mark : !is_digit(text[i])) return false;
  }
  return true;
}

/// The digits of an integer that is grouped in any locale's way, such as 12,345; nothing for other text.
inline std::optional<std::string> remove_digit_groups(std::string_view text) {
  if (text.size() < 5 || !is_digit(text[0]) || text[0] == '0') return std::nullopt;
  for (const std::string_view mark :
       {",", ".", "'", " ", "\xC2\xA0", "\xE2\x80\xAF"}) {  // and no-break spaces
    std::string digits(text);
    for (std::size_t i = digits.find(mark); i != std::string::npos; i = digits.find(mark, i + 1)) {
      digits.replace(i, mark.size(), ",");
    }
    if (!text.contains(mark) || !has_digit_groups(digits, ',')) continue;
    std::erase(digits, ',');
    return digits;
  }
  return std::nullopt;
}

/// Whether the mark in `text` is a decimal mark in one locale and a thousands separator in another: 1,234.
inline bool is_ambiguous_number(std::string_view text) {
  return text.size() <= 8 && (has_digit_groups(text, ',') || has_digit_groups(text, '.'));
}

/// Parses a number with a decimal point or comma and optional thousands separators; also "inf" and "nan".
/// `decimal_mark` applies only to ambiguous numbers, which are rejected if it is 0.
inline std::optional<float> parse_number(std::string_view text, char decimal_mark) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const bool is_ambiguous = is_ambiguous_number(text);
  if ((is_ambiguous && decimal_mark == 0) || text.ends_with(',')) return std::nullopt;
  if (!is_ambiguous || decimal_mark == '.') {
    if (const std::optional<float> value = parse_exactly<float>(text)) return value;
  }
  std::string normalized(text);
  for (const char group_mark : {',', '.'}) {
    const std::size_t fraction_start = text.find(group_mark == ',' ? '.' : ',');
    if ((!is_ambiguous || group_mark != decimal_mark) &&
        has_digit_groups(text.substr(0, fraction_start), group_mark) &&
        text.find(group_mark, fraction_start) == std::string_view::npos) {
      std::erase(normalized, group_mark);
    }
  }
  std::replace(normalized.begin(), normalized.end(), ',', '.');
  return parse_exactly<float>(normalized);
}

/// The fast path for the forms 4 and 3.5. Returns a negative number for any other text.
inline float parse_short_number(std::string_view text) {
  if (text.size() == 1 && is_digit(text[0])) return static_cast<float>(text[0] - '0');
  if (text.size() == 3 && text[1] == '.' && is_digit(text[0]) && is_digit(text[2])) {
    return static_cast<float>(10 * (text[0] - '0') + (text[2] - '0')) / 10;
  }
  return -1;
}

/// Whether `text` is a finite number in any supported notation.
inline bool is_number(std::string_view text) {
  return has_digit(text) && parse_number(text, '.').has_value();
}

/// The decimal mark that the number `text` shows, or 0.
inline char find_decimal_mark(std::string_view text) {
  const std::size_t last_mark = text.find_last_of(".,");
  if (last_mark == std::string_view::npos || is_ambiguous_number(text) || !is_number(text)) return 0;
  return has_digit_groups(text, text[last_mark]) == (text[last_mark] == ',') ? '.' : ',';
}

}  // namespace cfcomm::detail::text
