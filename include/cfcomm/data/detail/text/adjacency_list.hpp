#pragma once

// Adjacency lists. A row is a user followed by its items, either as further fields ("1 10 20") or packed into
// the second field with another separator ("1<TAB>10 20").

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include <cfcomm/data/detail/text/sample.hpp>

namespace cfcomm::detail::text {

/// The fields of an error that `FileFormat::adjacency_list` may resolve.
inline constexpr ErrorFields ambiguous_format{
    ErrorCode::ambiguous_input, "format", "to adjacency_list if each row is an id followed by a list of ids"};

/// The separator inside the second field, or 0 if the rows have more than two fields or no such lists.
inline char find_item_separator(SampleRows data) {
  if (!all_rows(data, [](const SampleRow& row) { return row.fields.size() <= 2; })) return 0;
  for (const char separator : {',', ';', '|', ' '}) {
    if (!all_in_column(data, 1, [&](std::string_view field) { return !field.contains(separator); })) {
      return separator;
    }
  }
  return 0;
}

/// Calls `visit(item)` for each item in `field`. A packed list may be written as in Python: ['a', 'b'].
template <class Visit>
void for_each_item(std::string_view field, char item_separator, Visit visit) {
  const auto unwrap = [](std::string_view text, char open, char close) {
    return text.size() >= 2 && text.front() == open && text.back() == close ? text.substr(1, text.size() - 2)
                                                                            : text;
  };
  if (item_separator == 0) {
    if (!field.empty()) visit(field);
    return;
  }
  for (field = unwrap(field, '[', ']'); !field.empty();) {
    const std::size_t length = std::min(field.find(item_separator), field.size());
    const std::string_view item = unwrap(unwrap(trim(field.substr(0, length)), '\'', '\''), '"', '"');
    if (!item.empty()) visit(item);
    field.remove_prefix(std::min(length + 1, field.size()));
  }
}

/// How strongly a sample suggests an adjacency list.
enum class AdjacencyEvidence : std::uint8_t {
  none,
  possible,   ///< If the rows are not a valid table, the error suggests the `format` option.
  ambiguous,  ///< The rows are a valid table too, but probably not meant as one.
  certain,
};

inline AdjacencyEvidence assess_adjacency_list(SampleRows data, std::string_view separator) {
  constexpr std::size_t max_table_items = 3;  // item, rating and time
  const char item_separator = find_item_separator(data);
  const bool has_distinct_users = is_column_distinct(data, 0);
  if (data.empty() || (item_separator == 0 && !has_distinct_users)) return AdjacencyEvidence::none;

  std::set<std::size_t> lengths;
  bool are_ids = true;  // alphanumeric with a digit, unlike the words of a title, fractions and dates
  bool are_integers = true;
  bool has_repeats = false;
  bool has_gaps = false;
  for (const SampleRow& row : data) {
    std::vector<std::string_view> items;
    for (std::size_t column = 1; column < row.fields.size(); ++column) {
      has_gaps |= row[column - 1].empty() && !row[column].empty();
      for_each_item(row[column], item_separator, [&](std::string_view item) { items.push_back(item); });
    }
    for (const std::string_view item : items) {
      are_ids &= has_digit(item) && !item.contains('.') && !item.contains('-') && !item.contains('/');
      are_integers &= is_digits(item);
    }
    lengths.insert(items.size());
    has_repeats |= !are_distinct(std::move(items));
  }
  const std::size_t max_length = *lengths.rbegin();
  if (has_gaps || max_length == 0) return AdjacencyEvidence::none;
  if (item_separator != 0) {
    if (are_ids && has_distinct_users && lengths.size() > 1 && max_length > 2)
      return AdjacencyEvidence::certain;
    return are_integers || (are_ids && lengths.size() > 2) ? AdjacencyEvidence::ambiguous
                                                           : AdjacencyEvidence::none;
  }
  const bool is_ragged = lengths.size() > 2 || (lengths.size() == 2 && max_length > max_table_items + 1);
  if (are_ids && is_ragged && !has_repeats && is_space(separator[0])) return AdjacencyEvidence::certain;
  return lengths.size() > 1 || (are_ids && !has_repeats && is_space(separator[0]))
             ? AdjacencyEvidence::possible
             : AdjacencyEvidence::none;
}

}  // namespace cfcomm::detail::text
