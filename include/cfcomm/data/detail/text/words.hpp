#pragma once

// Splits UTF-8 text into lower-case words, independently of the locale.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>
#include <string_view>

#include <cfcomm/data/detail/text/strings.hpp>

namespace cfcomm::detail::text {

/// Precedes a word in an attribute's name, so that a table shows which of its kinds are text.
inline constexpr std::string_view word_marker = "~";

/// Removes and returns the first code point of `text`, which is not empty. A byte that starts no UTF-8
/// sequence is its own code point, as in Latin-1.
inline char32_t pop_code_point(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  const auto is_continuation = [](unsigned char byte) { return (byte & 0xC0U) == 0x80; };
  if (size < 2 || size > std::min<std::size_t>(4, text.size()) ||
      !std::all_of(text.begin() + 1, text.begin() + size, is_continuation)) {
    text.remove_prefix(1);
    return lead;
  }
  char32_t code_point = lead & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1))
    code_point = code_point << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  text.remove_prefix(size);
  return code_point;
}

inline void append_utf8(std::string& text, char32_t code_point) {
  if (code_point < 0x80) return text.push_back(static_cast<char>(code_point));
  unsigned remaining = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  text.push_back(static_cast<char>(0xFF80U >> remaining | code_point >> (6 * remaining)));
  while (remaining-- > 0) text.push_back(static_cast<char>(0x80U | (code_point >> (6 * remaining) & 0x3FU)));
}

/// Lower case for the Latin-1, Latin Extended-A, Greek and Cyrillic letters.
constexpr char32_t fold_case(char32_t c) {
  const auto is_in = [c](char32_t first, char32_t last) { return c >= first && c <= last; };
  if (is_in('A', 'Z') || is_in(0xC0, 0xDE) || is_in(0x391, 0x3AB) || is_in(0x410, 0x42F)) return c + 0x20;
  if (is_in(0x400, 0x40F)) return c + 0x50;
  if (is_in(0x100, 0x12F) || is_in(0x132, 0x137) || is_in(0x14A, 0x177)) return c | 1U;
  if (is_in(0x139, 0x148) || is_in(0x179, 0x17E)) return c + (c & 1U);
  return c;
}

/// False for ASCII and Latin-1 punctuation, and for the Unicode blocks of punctuation, symbols and emoji.
constexpr bool is_word_character(char32_t c) {
  const auto is_in = [c](char32_t first, char32_t last) { return c >= first && c <= last; };
  if (c < 0x80) return is_letter(static_cast<char>(c)) || is_digit(static_cast<char>(c));
  return c >= 0xC0 && c != 0xD7 && c != 0xF7 && !is_in(0x2000, 0x2BFF) && !is_in(0x3000, 0x303F) &&
         !is_in(0xD800, 0xF8FF) && !is_in(0xFE00, 0xFF0F) && !is_in(0xFF1A, 0xFF20) &&
         !is_in(0xFFF0, 0xFFFF) && c < 0x1F000;
}

constexpr bool is_ideograph(char32_t c) { return c >= 0x3400 && c <= 0x9FFF; }

/// The size of the HTML tag or character entity at the start of `text`, or 0.
inline std::size_t measure_markup(std::string_view text) {
  constexpr std::size_t max_entity_size = 8;
  if (text.size() < 3 || (text[0] != '<' && text[0] != '&')) return 0;
  if (text[0] == '&') {
    const std::size_t end = text.substr(0, max_entity_size).find_first_of("; ");
    return end != std::string_view::npos && text[end] == ';' ? end + 1 : 0;
  }
  if (!is_letter(text[1]) && text[1] != '/') return 0;
  const std::size_t end = text.find_first_of("<>", 1);
  return end != std::string_view::npos && text[end] == '>' ? end + 1 : 0;
}

/// Calls `visit(word)` for each word of `text`, in O(bytes).
template <class Visit>
void for_each_word(std::string_view text, Visit visit) {
  std::string word;
  const auto end_word = [&] {
    if (word.size() > 1 || has_digit(word)) visit(std::string_view(word));
    word.clear();
  };
  while (!text.empty()) {
    const std::size_t markup_size = measure_markup(text);
    text.remove_prefix(markup_size);
    const char32_t c = markup_size > 0 ? U' ' : pop_code_point(text);
    if (!is_word_character(c) || is_ideograph(c)) end_word();
    if (is_word_character(c)) append_utf8(word, fold_case(c));
    if (is_ideograph(c)) end_word();
  }
  end_word();
}

}  // namespace cfcomm::detail::text
