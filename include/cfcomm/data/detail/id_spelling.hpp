#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

// Normal forms of string ids, under which the spellings that data frames and spreadsheets produce are equal.
namespace cfcomm::detail {

inline bool is_digit_string(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// "7" for "7.0" and "7.00"; any other id is unchanged.
inline std::string_view strip_zero_fraction(std::string_view id) {
  const std::size_t point = id.find('.');
  if (point == std::string_view::npos || id.find_first_not_of('0', point + 1) != std::string_view::npos)
    return id;
  const std::string_view integer = id.substr(0, point);
  return is_digit_string(integer.substr(integer.starts_with('-') ? 1 : 0)) ? integer : id;
}

inline std::string_view strip_padding(std::string_view id) {
  constexpr std::string_view padding = " \t\r\n\"'";
  id.remove_prefix(std::min(id.find_first_not_of(padding), id.size()));
  return id.substr(0, id.find_last_not_of(padding) + 1);
}

inline std::string to_lower_case(std::string_view id) {
  std::string result(id);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

/// "1200" for "1.2e3" and "1.2e+03"; nothing unless `id` is an integer in lower-case exponent notation.
inline std::optional<std::string> expand_exponent(std::string_view id) {
  constexpr std::size_t max_exponent = 20;
  const std::size_t marker = id.find('e');
  if (marker == std::string_view::npos) return std::nullopt;
  std::string digits(id.substr(0, marker));
  const std::size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  std::string_view exponent_text = id.substr(marker + 1);
  exponent_text.remove_prefix(exponent_text.starts_with('+') ? 1 : 0);
  if (!is_digit_string(digits) || !is_digit_string(exponent_text) || exponent_text.size() > 3)
    return std::nullopt;
  std::size_t exponent = 0;
  for (const char c : exponent_text) exponent = 10 * exponent + static_cast<std::size_t>(c - '0');
  if (exponent > max_exponent || digits.find_first_not_of('0', point + exponent) != std::string::npos)
    return std::nullopt;
  digits.resize(point + exponent, '0');
  return digits;
}

/// Removes padding, letter case, a zero fraction, an exponent and leading zeros.
inline std::string normalize_id(std::string_view id) {
  std::string result = to_lower_case(strip_zero_fraction(strip_padding(id)));
  if (std::optional<std::string> expanded = expand_exponent(result)) result = *std::move(expanded);
  if (!result.empty()) result.erase(0, std::min(result.find_first_not_of('0'), result.size() - 1));
  return result;
}

/// Names the difference between two ids with the same normal form.
inline std::string_view describe_spelling(std::string_view a, std::string_view b) {
  if (strip_zero_fraction(a) == strip_zero_fraction(b)) return "a zero fraction";
  if (strip_padding(a) == strip_padding(b)) return "padding or quotes";
  if (to_lower_case(a) == to_lower_case(b)) return "letter case";
  return expand_exponent(to_lower_case(a)) || expand_exponent(to_lower_case(b)) ? "exponent notation"
                                                                                : "leading zeros";
}

}  // namespace cfcomm::detail
