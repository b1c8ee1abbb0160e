#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

#include <fmt/format.h>

namespace cfcomm::cli::report {

/// HTML or SVG source. `format_markup` creates it and escapes all text, so no id or title can inject an
/// element.
struct Markup {
  std::string source{};

  Markup& operator+=(const Markup& suffix) {
    source += suffix.source;
    return *this;
  }
};

/// Returns the byte length of the first character of `text`; 0 if it is invalid UTF-8 or forbidden in XML.
inline std::size_t get_character_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC0 || lead > 0xF4 || text.size() < size) return 0;
  char32_t code_point = lead & (0x7FU >> size);
  for (const char next : text.substr(1, size - 1)) {
    const auto byte = static_cast<unsigned char>(next);
    if (byte >> 6U != 2) return 0;
    code_point = code_point << 6U | (byte & 0x3FU);
  }
  const char32_t min_code_point = size == 2 ? 0xA0 : size == 3 ? 0x800 : 0x10000;
  const bool is_reserved = (code_point >= 0xD800 && code_point < 0xE000) || code_point == 0xFFFE ||
                           code_point == 0xFFFF || code_point > 0x10FFFF;
  return code_point >= min_code_point && !is_reserved ? size : 0;
}

/// Escapes `text` for an element or an attribute. Invalid and control characters become U+FFFD.
inline std::string escape_markup(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::size_t size = get_character_size(text);
    switch (text[0]) {
      case '&':
        escaped += "&amp;";
        break;
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '"':
        escaped += "&quot;";
        break;
      case '\'':
        escaped += "&#39;";
        break;
      default:
        escaped += size > 0 ? text.substr(0, size) : "\xEF\xBF\xBD";
    }
    text.remove_prefix(size > 0 ? size : 1);
  }
  return escaped;
}

inline std::string escape_markup(const Markup& markup) { return markup.source; }

template <class Number>
  requires std::is_arithmetic_v<Number>
Number escape_markup(Number number) {
  return number;
}

/// As `fmt::format`, but escapes every argument that is not `Markup`.
template <class... Args>
Markup format_markup(
    fmt::format_string<std::conditional_t<std::is_arithmetic_v<Args>, Args, std::string>...> format,
    const Args&... args) {
  return {fmt::format(format, escape_markup(args)...)};
}

}  // namespace cfcomm::cli::report
