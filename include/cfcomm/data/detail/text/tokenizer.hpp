#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/detail/text/block_reader.hpp>

namespace cfcomm::detail::text {

using Fields = std::span<const std::string_view>;

/// Splits a block into rows of trimmed, unquoted fields, and skips empty rows. The separator " " stands for
/// any run of spaces and tabs.
class Tokenizer {
 public:
  /// This many readable bytes follow each field.
  static constexpr std::size_t field_padding = 8;

  Tokenizer(const Block& block, std::string_view separator)
      : block_(block),
        separator_(separator),
        splits_at_spaces_(separator == " "),
        position_(block.text.data()),
        end_(position_ + block.text.size()),
        next_line_(block.line) {}

  /// Advances to the next row. Returns false at the end of the block, or at a row that ends beyond it.
  [[gnu::always_inline]] bool read_row() {
    while (position_ != end_) {
      line_ = next_line_;
      row_begin_ = position_;
      const char* row_end =
          separator_.size() == 1 ? split_simple_row(1) : split_simple_row(separator_.size());
      const bool is_simple = row_end != nullptr;
      if (!is_simple) [[unlikely]] {
        row_end = split_general_row();
        if (row_end == nullptr) return false;
      }
      if (std::cmp_greater(row_end - position_, max_line_length)) throw_row_too_long(locate(0));
      position_ = row_end + (row_end[0] == '\r' && row_end + 1 != end_ && row_end[1] == '\n' ? 2 : 1);
      ++next_line_;
      if (is_simple || !is_empty_from(0)) return true;
    }
    return false;
  }

  /// The fields of the current row. Their text is valid as long as this tokenizer and its block.
  Fields get_fields() const { return {fields_.data(), field_count_}; }

  Location locate(std::size_t column) const { return {block_.path, line_, column}; }

  /// Whether all fields from `column` on are empty.
  bool is_empty_from(std::size_t column) const {
    while (column < field_count_ && fields_[column].empty()) ++column;
    return column >= field_count_;
  }

  const char* get_row_begin() const { return row_begin_; }

  /// The start of the next row.
  const char* get_position() const { return position_; }
  std::uint64_t get_next_line() const { return next_line_; }

 private:
  /// The fast path, for a row without quotes, padding, empty fields or a byte-order mark. Returns its line
  /// break, or null for any other row. `separator_size` is a parameter so that the size 1 is specialised.
  [[gnu::always_inline]] const char* split_simple_row(std::size_t separator_size) {
    const char delimiter = separator_[0];

    const char* begin = position_;
    if (*begin == byte_order_mark[0]) return nullptr;
    DelimiterScanner scanner(begin, delimiter);
    for (std::string_view& field : fields_) {
      if (static_cast<unsigned char>(*begin) <= '"') break;
      const char* const end = separator_size == 1 ? scanner.find_next() : scanner.find_from(begin);
      if (end == begin || end[-1] == ' ') break;
      field = {begin, static_cast<std::size_t>(end - begin)};
      if (*end != delimiter) {
        field_count_ = static_cast<std::size_t>(&field - fields_.data()) + 1;
        return is_line_end(*end) ? end : nullptr;
      }
      if (separator_size > 1 && !is_separator(end)) break;
      begin = end + separator_size;
    }
    return nullptr;
  }

  /// Returns the row's line break, or null if that lies beyond the block.
  const char* split_general_row() {
    const char* cursor = position_;
    // Concatenated files have a byte-order mark at the start of each part.
    while (std::string_view(cursor, end_).starts_with(byte_order_mark)) cursor += byte_order_mark.size();
    DelimiterScanner scanner(cursor, separator_[0]);
    for (field_count_ = 0;; cursor += separator_.size()) {
      if (field_count_ == fields_.size()) fields_.resize(2 * field_count_);
      cursor = skip_padding(cursor);
      cursor = *cursor == '"' ? read_quoted_field(cursor, scanner) : read_unquoted_field(cursor, scanner);
      if (cursor == nullptr) {
        next_line_ = line_;
        return nullptr;
      }
      ++field_count_;
      if (splits_at_spaces_ && is_line_end(*skip_padding(cursor))) return skip_padding(cursor);
      if (is_line_end(*cursor)) return cursor;
    }
  }

  bool is_separator(const char* cursor) const {
    if (splits_at_spaces_) return is_space(*cursor);
    for (const char c : separator_) {
      if (*cursor++ != c) return false;  // at the latest at the line break, which no separator contains
    }
    return true;
  }

  const char* skip_padding(const char* cursor) const {
    while (is_space(*cursor) && (splits_at_spaces_ || !is_separator(cursor))) ++cursor;
    return cursor;
  }

  const char* read_unquoted_field(const char* begin, DelimiterScanner& scanner) {
    const char* end = scanner.find_from(begin);
    while (!is_line_end(*end) && !is_separator(end)) end = scanner.find_next();
    fields_[field_count_] = trim({begin, end});
    return end;
  }

  /// The first quote after `opening_quote` that is not preceded by `escape`, or the end of the block.
  const char* find_closing_quote(const char* opening_quote, char escape) const {
    const char* cursor = opening_quote + 1;
    for (; cursor != end_; ++cursor) {
      if (*cursor == escape && (cursor[1] == '"' || cursor[1] == escape)) {
        ++cursor;
      } else if (*cursor == '"') {
        break;
      }
    }
    return cursor;
  }

  /// Tries doubled quotes (RFC 4180), then backslash escapes (MySQL), then an unquoted field that merely
  /// starts with a quotation, such as `"Crocodile" Dundee`.
  const char* read_quoted_field(const char* begin, DelimiterScanner& scanner) {
    for (const char escape : {'"', '\\'}) {
      const char* const quote = find_closing_quote(begin, escape);
      if (std::cmp_greater(quote - position_, max_line_length)) throw_row_too_long(locate(field_count_));
      if (quote == end_ && !block_.is_last) return nullptr;
      if (quote == end_) continue;
      const char* const end = splits_at_spaces_ ? quote + 1 : skip_padding(quote + 1);
      if (!is_line_end(*end) && !is_separator(end)) continue;
      fields_[field_count_] = trim(unescape({begin + 1, quote}, escape));
      return end;
    }
    const char* const end = read_unquoted_field(begin, scanner);
    if (std::count(begin, end, '"') % 2 == 0) return end;
    throw make_error(locate(field_count_),
                     fmt::format("the quote before {} is not closed at the end of a field; close it, and "
                                 "double any quote inside",
                                 quote_for_message(fields_[field_count_].substr(1))));
  }

  /// Removes escapes, and adds the line breaks in `field` to the line count.
  std::string_view unescape(std::string_view field, char escape) {
    if (std::none_of(field.begin(), field.end(), [&](char c) { return c == escape || is_line_end(c); })) {
      return field;
    }
    std::string& result = unescaped_fields_.emplace_front();
    for (std::size_t i = 0; i < field.size(); ++i) {
      const char next = i + 1 < field.size() ? field[i + 1] : '\0';
      if (field[i] == '\n' || (field[i] == '\r' && next != '\n')) ++next_line_;
      if (field[i] == escape && (next == '"' || next == escape)) ++i;
      result += field[i];
    }
    result.append(field_padding, '\0');
    return std::string_view(result).substr(0, result.size() - field_padding);
  }

  Block block_;
  std::string_view separator_;
  bool splits_at_spaces_;
  const char* position_;
  const char* end_;
  std::uint64_t next_line_;
  const char* row_begin_ = nullptr;
  std::uint64_t line_ = 0;
  std::vector<std::string_view> fields_ = std::vector<std::string_view>(8);
  std::size_t field_count_ = 0;
  std::forward_list<std::string> unescaped_fields_;
};

/// Calls `parse(tokenizer)` for each remaining block of `blocks`, on one thread.
template <class Parse>
void for_each_block(BlockReader& blocks, std::string_view separator, Parse parse) {
  for (std::size_t size = 0; !blocks.is_exhausted(); size = 4 * BlockReader::min_block_size) {
    Tokenizer tokenizer(blocks.read_block(size), separator);
    parse(tokenizer);
    blocks.consume(tokenizer.get_position(), tokenizer.get_next_line());
  }
}

}  // namespace cfcomm::detail::text
