#pragma once

// Detection of the rows above the data: titles, comments and the header.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/detail/text/sample.hpp>
#include <cfcomm/data/read_options.hpp>

namespace cfcomm::detail::text {

/// The rows above the data.
struct Preamble {
  std::size_t title_row_count = 0;
  bool has_header = false;
};

/// The fields of an error that the `header` option resolves.
inline constexpr ErrorFields ambiguous_header{ErrorCode::ambiguous_input, "header",
                                              "to state whether the first row is a header"};

/// Whether `row` names two roles, or a column that `columns` selects by name.
inline bool has_known_names(const SampleRow& row, const Schema& schema, const Columns& columns) {
  for (const Column* column : {&columns.user, &columns.item, &columns.rating, &columns.time}) {
    if (column->text.empty() || is_number(column->text)) continue;
    const std::string name = normalize_name(column->text);
    if (row.count_fields([&](std::string_view field) { return normalize_name(field) == name; }) > 0)
      return true;
  }
  return row.count_nonempty() >= 2 && row.count_fields(is_number) == 0 && row.count_named_roles(schema) >= 2;
}

/// Whether `row` has words where `data` has numbers. A row in which only the rating differs may be an invalid
/// rating, and is left to be reported as one.
inline bool differs_in_type(const SampleRow& row, SampleRows data, const Schema& schema) {
  const auto differs = [&](std::size_t column, bool (*is_value)(std::string_view)) {
    return !row[column].empty() && !is_value(row[column]) && !is_null_marker(row[column]) &&
           !equals_ignoring_case(row[column], "nan") && column_satisfies(data, column, is_value);
  };
  if (data.empty() || row.count_nonempty() < 2) return false;
  if (column_contains(data, 0, row[0]) || column_contains(data, 1, row[1])) return false;
  if (is_role_name(row[0], schema.names[user_role]) && differs(0, is_number)) return true;
  if (row.count_fields(is_number) > 0) return false;
  const bool has_name = row.count_named_roles(schema) > 0;
  if (row.fields.size() > 2) {
    return differs(0, is_number) || differs(1, is_number) ||
           (differs(0, has_digit) && differs(1, has_digit)) || (has_name && differs(2, is_number));
  }
  // Among pairs, a header read as data is only an unknown pair, so one unusual id does not make a header.
  if (differs(0, is_number) && (has_name || (data.size() > 1 && schema.kind != TableKind::pairs)))
    return true;
  // Among labels, an id such as "a" may have a title without digits.
  return schema.kind != TableKind::labels && differs(1, has_digit) &&
         (has_name || (differs(0, has_digit) && data.size() > 1));
}

/// Whether `row` is a title or a comment. The test is strict, so that a malformed data row does not pass it.
inline bool is_title(const SampleRow& row, std::size_t table_width) {
  const std::string_view text = row[0];
  if (row.is_comment()) return true;
  if ((text.starts_with('#') || text.starts_with('%')) && row.fields.size() != table_width) return true;
  const auto letter_count = std::count_if(text.begin(), text.end(), [](char c) { return c >= 'A'; });
  return row.count_nonempty() == 1 && text.contains(' ') && 2 * letter_count > std::ssize(text) / 2;
}

/// Removes the repetitions of a possible header, which concatenated files contain.
inline void remove_repeated_headers(std::vector<SampleRow>& rows) {
  for (std::size_t i = 0; i < std::min(rows.size(), max_preamble_rows); ++i) {
    if (i > 0 && rows[i].count_fields(is_number) > 0) return;
    const auto is_repetition = [&](const SampleRow& row) { return row.fields == rows[i].fields; };
    rows.erase(std::remove_if(rows.begin() + static_cast<std::ptrdiff_t>(i + 1), rows.end(), is_repetition),
               rows.end());
  }
}

/// Finds a header by its names or by the types of its fields, and else skips titles.
inline Preamble find_preamble(SampleRows rows, const Schema& schema, const ReadOptions& options) {
  const std::size_t width = find_modal_width(rows);
  for (std::size_t i = 0; options.header != false && i < std::min(rows.size(), max_preamble_rows); ++i) {
    const SampleRow& row = rows[i];
    const SampleRows data = rows.subspan(i + 1);
    const bool is_wide_enough =
        data.empty() || row.count_nonempty() + 1 >= std::min<std::size_t>(find_modal_width(data), 3);
    const bool is_comment = row[0] == "#" && row.fields.size() != width;
    if (is_wide_enough && !is_comment && has_known_names(row, schema, options.columns) &&
        (data.empty() || !has_known_names(data[0], schema, options.columns))) {
      return {i, true};
    }
    // R omits the name of its column of row names.
    const std::size_t min_width = row.starts_with_quote() && width > 2 ? width - 1 : width;
    if (row.fields.size() < min_width || row.count_nonempty() < 2 || row.is_comment()) continue;
    if (options.header == true || differs_in_type(row, data, schema)) return {i, true};
    if (is_number(row[2]) || (width == 2 && row.fields.size() == 2 && !row[0].contains(' '))) break;
  }
  Preamble preamble{.has_header = options.header == true && !rows.empty()};
  while (preamble.title_row_count + 1 < rows.size() && is_title(rows[preamble.title_row_count], width)) {
    ++preamble.title_row_count;
  }
  return preamble;
}

/// `name` without its trailing digits.
inline std::string_view remove_number_suffix(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

/// If the fields of `row` are one prefix with consecutive numbers from 0 or 1, as in V1, V2, V3, that prefix.
inline std::optional<std::string_view> find_generated_prefix(const SampleRow& row) {
  const std::size_t first = starts_with_index_name(row.fields) ? 1 : 0;
  const std::string_view prefix = remove_number_suffix(row[first]);
  const auto parse_suffix = [&](std::size_t column) {
    return row[column].starts_with(prefix) ? parse_exactly<std::size_t>(row[column].substr(prefix.size()))
                                           : std::nullopt;
  };
  const std::size_t start = parse_suffix(first).value_or(2);
  if (start > 1 || row.count_nonempty() < 2) return std::nullopt;
  for (std::size_t column = first + 1; column < row.fields.size() && !row[column].empty(); ++column) {
    if (parse_suffix(column) != start + column - first) return std::nullopt;
  }
  return prefix;
}

/// Whether a row of consecutive numbers, such as the 0,1,2 that pandas writes, is a header.
/// @throws Error If it is equally plausible as data.
inline bool is_numeric_header(const SampleRow& row, SampleRows data, const Schema& schema,
                              std::string_view path) {
  if (starts_with_index_name(row.fields)) return row[1] == "0";
  const auto has_text_ids = [&](std::size_t column) {
    return column_satisfies(data, column, [](std::string_view field) { return !is_number(field); });
  };
  if (has_text_ids(0) || has_text_ids(1)) return row[0] == "0" || row.fields.size() > 2 || data.size() > 2;
  if (row[0] != "0") return false;
  if (row.count_nonempty() > 3) return true;
  const bool has_id_zero = column_contains(data, 0, "0") || column_contains(data, 1, "0");
  const bool is_plausible_pair = schema.kind != TableKind::ratings && row.count_nonempty() == 2;
  if (has_id_zero || is_plausible_pair || schema.kind == TableKind::labels) return false;
  // Users have several rows and no id is 0, so this row would be the only evidence of zero-based ids.
  if (schema.kind != TableKind::edges && !is_column_distinct(data, 0) &&
      (data.size() >= max_preamble_rows || !column_contains(data, 1, "1"))) {
    return true;
  }
  throw make_error({path, row.line},
                   "the first row counts from 0, so it may be generated column names or data",
                   ambiguous_header);
}

/// Whether two names differ only in a suffix that enumerates them, as "actor_a" and "actor_b" do.
inline bool is_enumerated_pair(std::string_view first, std::string_view second) {
  constexpr std::size_t min_stem_length = 3;
  if (first.size() != second.size() || first.size() <= min_stem_length) return false;
  const std::size_t stem_length = first.size() - 1;
  const char last = first[stem_length - 1];
  const bool has_boundary = !is_digit(last) && (!is_letter(last) || first.back() != to_lower(first.back()));
  return has_boundary && first.substr(0, stem_length) == second.substr(0, stem_length) &&
         contains_word(" ab xy ij uv ", std::string{to_lower(first.back()), to_lower(second.back())});
}

/// Whether `row` holds generated column names (V1, X0, _c0, column1, 0) that no id in `data` resembles.
inline bool is_generated_header(const SampleRow& row, SampleRows data, const Schema& schema,
                                std::string_view path) {
  const std::optional<std::string_view> prefix = find_generated_prefix(row);
  if (prefix && prefix->empty()) return !data.empty() && is_numeric_header(row, data, schema, path);
  if (!prefix && !is_enumerated_pair(row[0], row[1])) return false;
  if (data.empty() && row.count_nonempty() < 3) return false;
  const std::string_view stem = prefix ? *prefix : row[0].substr(0, row[0].size() - 1);
  const auto is_unlike_name = [&](std::string_view field) {
    return !field.starts_with(stem) || (prefix && !is_digits(field.substr(stem.size())));
  };
  return all_in_column(data, 0, is_unlike_name) && all_in_column(data, 1, is_unlike_name);
}

/// Whether `data` has a first column of row names that `header` omits, as R's `write.table` does.
inline bool has_row_names(const SampleRow& header, SampleRows data, std::string_view separator) {
  const std::size_t last = header.fields.size();
  const auto has_extra_field = [&](const SampleRow& row) {
    return row.fields.size() == last + 1 && !row[last].empty();
  };
  if (data.empty() || !all_rows(data, has_extra_field) || !is_column_distinct(data, 0)) return false;
  // Otherwise the extra field may be an unnamed timestamp, or the decimals after a comma.
  constexpr float min_timestamp = 1e8F;
  const auto is_small = [](std::string_view field) {
    return parse_number(field, '.').value_or(0) < min_timestamp;
  };
  if (is_role_name(header[last - 1], rating_names) && !all_in_column(data, last, is_small)) return false;
  if (data[0].starts_with_quote()) return true;
  std::uint64_t expected = 0;
  return separator != "," && all_in_column(data, 0, [&](std::string_view field) {
           return parse_exactly<std::uint64_t>(field) == ++expected;
         });
}

}  // namespace cfcomm::detail::text
