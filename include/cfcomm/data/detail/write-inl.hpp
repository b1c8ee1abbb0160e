#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/detail/input_rows.hpp>
#include <cfcomm/data/detail/text/numbers.hpp>
#include <cfcomm/data/write.hpp>

namespace cfcomm {

CFCOMM_INLINE std::string quoted_field(std::string_view text, char separator) {
  const auto needs_quotes = [&](char c) {
    return c == separator || c == '"' || detail::text::is_line_end(c);
  };
  if (std::none_of(text.begin(), text.end(), needs_quotes) &&
      !text.starts_with(detail::text::byte_order_mark)) {
    return std::string(text);
  }
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

namespace detail {

inline std::vector<std::string> format_id_fields(Index count, IdFormatter format_id, char separator) {
  std::vector<std::string> fields;
  fields.reserve(count);
  for (Index index = 0; index < count; ++index) {
    const std::string id = format_id(index);
    if (id.empty() || text::trim(id) != id) {
      fail("the id {} cannot be read back: an id in a file is not empty and has no spaces at its ends",
           text::quote_for_message(id));
    }
    fields.push_back(quoted_field(id, separator));
  }
  return fields;
}

CFCOMM_INLINE void write_matrix(std::ostream& stream, const RatingMatrix& matrix, IdFormatter format_user,
                                IdFormatter format_item, const WriteOptions& options) {
  constexpr std::size_t buffer_size = std::size_t{64} << 10U;
  const char separator = options.separator;
  require_option(std::string_view("\t,;|").contains(separator), "separator",
                 "write: separator must be a tab, comma, semicolon or pipe, got '{}'", separator);
  const std::vector<std::string> users = format_id_fields(matrix.users(), format_user, separator);
  const std::vector<std::string> items = format_id_fields(matrix.items(), format_item, separator);
  const bool is_implicit = matrix.feedback() == Feedback::clicks;
  const bool has_times = options.times && matrix.has_times();
  fmt::memory_buffer buffer;
  const auto out = std::back_inserter(buffer);
  const auto flush = [&] {
    stream.write(buffer.data(), static_cast<std::streamsize>(buffer.size()));
    buffer.clear();
  };
  if (options.header) {
    fmt::format_to(out, "user{0}item{0}{1}", separator, is_implicit ? "count" : "rating");
    if (has_times) fmt::format_to(out, "{}time", separator);
    buffer.push_back('\n');
  }
  const SparseRows& entries = matrix.seen(Side::user);
  Offset next_position = 0;
  for (Index user = 0; user < matrix.users(); ++user) {
    for_each_input_row(entries, matrix.input_record(), user,
                       [&](Offset position, Index item, float value, double time) {
                         if (!has_times) {
                           // One row per entry.
                           // An outlier keeps its input value, so that reading infers the same domain.
                           if (position < next_position) return;
                           next_position = position + 1;
                           if (is_rated(entries.values()[position])) value = entries.values()[position];
                         }
                         std::string number = fmt::to_string(is_implicit && !is_rated(value) ? 1 : value);
                         if (text::is_ambiguous_number(number))
                           number += '0';  // 1.234 could be thousands, but 1.2340 cannot
                         fmt::format_to(out, "{1}{0}{2}{0}{3}", separator, users[user], items[item], number);
                         if (has_times) fmt::format_to(out, "{}{}", separator, time);
                         buffer.push_back('\n');
                         if (buffer.size() >= buffer_size) flush();
                       });
  }
  flush();
  require(stream.flush().good(), {ErrorCode::io_error}, "writing the ratings failed");
}

}  // namespace detail
}  // namespace cfcomm
