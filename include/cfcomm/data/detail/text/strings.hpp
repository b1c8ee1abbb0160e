#pragma once

// ASCII character classes and string helpers. None depends on the locale.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace cfcomm::detail::text {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }
constexpr bool is_space(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

inline bool has_digit(std::string_view text) { return std::any_of(text.begin(), text.end(), is_digit); }

/// Whether `text` is one or more digits.
inline bool is_digits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) { return is_digit(c); });
}

inline bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return to_lower(x) == to_lower(y); });
}

/// Whether `word` occurs in `list`, in which each word has a space on both sides.
inline bool contains_word(std::string_view list, std::string_view word) {
  return !word.empty() && list.contains(fmt::format(" {} ", word));
}

/// Removes spaces and tabs from both ends.
inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Whether `text` is what a database, R, pandas or a spreadsheet writes for a missing value. "nan" is not
/// included, because in a value column it can mean "seen but unrated".
inline bool is_null_marker(std::string_view text) {
  for (const std::string_view marker :
       {"\\N", "null", "(null)", "na", "n/a", "#n/a", "<na>", "none", "-", "?"}) {
    if (equals_ignoring_case(text, marker)) return true;
  }
  return false;
}

/// Quotes a field for an error message: truncated, and with control characters replaced.
inline std::string quote_for_message(std::string_view text) {
  constexpr std::size_t max_length = 40;
  std::string prefix(text.substr(0, max_length));
  std::replace_if(prefix.begin(), prefix.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return fmt::format("\"{}{}\"", prefix, text.size() > max_length ? "..." : "");
}

}  // namespace cfcomm::detail::text
