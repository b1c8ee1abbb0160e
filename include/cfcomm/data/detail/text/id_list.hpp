#pragma once

// Layout detection for lists of ids, which may have one column, and whose ids may contain any separator.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/detail/text/columns.hpp>
#include <cfcomm/data/detail/text/header.hpp>

namespace cfcomm::detail::text {

struct IdListLayout {
  std::string separator = "\t";
  std::vector<std::string> header{};
  std::size_t id_column = 0;
  std::optional<std::size_t> user_column{};  ///< Set for a per-user list.
  std::uint64_t first_line = 1;              ///< The line of the header, or else of the first id.
};

/// "movieId" is the header of a list, but "movie" could be an id in it.
inline bool is_id_header(std::string_view field) {
  return contains_word(" id user item ", normalize_name(field)) ||
         match_name(field, labels_schema.names[0]) == NameMatch::strong_with_id ||
         match_name(field, user_names) == NameMatch::strong_with_id ||
         match_name(field, item_names) == NameMatch::strong_with_id;
}

/// The column of `row` whose name best matches `names`, if it matches at least as `min_match`.
inline std::optional<std::size_t> find_named_column(const SampleRow& row, const RoleNames& names,
                                                    NameMatch min_match) {
  if (row.fields.size() < 2 || row.count_fields(is_number) > 0) return std::nullopt;
  std::size_t best = 0;
  for (std::size_t column = 1; column < row.fields.size(); ++column) {
    if (match_name(row[column], names) > match_name(row[best], names)) best = column;
  }
  return match_name(row[best], names) >= min_match ? std::optional(best) : std::nullopt;
}

inline std::optional<std::size_t> find_item_column(const SampleRow& row) {
  // In "id,product" the product is a title; beside a user column, any item name suffices.
  return find_named_column(row, item_names,
                           find_named_column(row, user_names, NameMatch::weak) ? NameMatch::weak
                           : is_id_header(row[0]) ? NameMatch::strong_with_id
                                                  : NameMatch::strong_with_suffix);
}

/// The rows of `sample` below any comments, and below any titles that precede a header.
inline SampleRows skip_id_list_titles(const Sample& sample) {
  const SampleRows rows = sample.rows;
  for (std::size_t i = 0; i < std::min(rows.size(), max_preamble_rows); ++i) {
    if (rows[i].is_comment()) continue;
    if (find_item_column(rows[i]) || is_id_header(rows[i][0])) return rows.subspan(i);
    if (!is_title(rows[i], find_modal_width(rows))) break;
  }
  return {std::find_if(rows.begin(), rows.end(), [](const SampleRow& row) { return !row.is_comment(); }),
          rows.end()};
}

/// Whether the separator of `sample` separates columns, rather than occurring in titles such as "Alien, The".
inline bool has_columns(const Sample& sample) {
  const SampleRows rows = skip_id_list_titles(sample);
  if (rows.empty() || !all_rows(rows, [](const SampleRow& row) { return row.fields.size() > 1; }))
    return false;
  if (sample.separator != " " && rows.size() > 1) return true;
  const auto has_only_ids = [](const SampleRow& row) {
    return row.count_fields(has_digit) == row.fields.size();
  };
  return rows[0].count_named_roles(pairs_schema) == 2 || all_rows(rows, has_only_ids);
}

/// Detects the layout, and advances `blocks` to the first id.
inline IdListLayout detect_id_list_layout(BlockReader& blocks, const ReadOptions& options) {
  options.check();
  const Block block = blocks.read_lines(2 * max_preamble_rows);
  Sample sample = take_sample(block, labels_schema, options.separator);
  if (options.separator.empty() && !has_columns(sample)) sample = Sample(block, "\t");
  const SampleRows rows = skip_id_list_titles(sample);
  IdListLayout layout{.separator = sample.separator};
  if (rows.empty()) {
    if (sample.error) throw *sample.error;
    if (block.is_last) blocks.consume(block.text.data() + block.text.size(), 1);
    return layout;
  }
  blocks.consume(rows[0].begin, rows[0].line);
  layout.first_line = rows[0].line;

  const Columns& selected = options.columns;
  const std::optional<std::size_t> item_column = find_item_column(rows[0]);
  const std::optional<std::size_t> user_column = find_named_column(rows[0], user_names, NameMatch::weak);
  if (options.header.value_or(item_column || is_id_header(rows[0][0]) ||
                              has_known_names(rows[0], pairs_schema, selected))) {
    layout.header = rows[0].fields;
    layout.id_column = item_column.value_or(is_id_header(rows[0][0]) ? 0 : user_column.value_or(0));
    if (item_column && user_column != item_column) layout.user_column = user_column;
  }
  const Location location{block.path, layout.first_line, 1};
  if (!selected.item.text.empty()) {
    const auto resolve = [&](const Column& selector) {
      return resolve_column(selector, layout.header, rows[0].fields.size(), false, location);
    };
    layout.id_column = resolve(selected.item).value_or(0);
    layout.user_column = selected.user.text.empty() ? std::nullopt : resolve(selected.user);
    return layout;
  }
  // Without a header, a second column is accepted only if it holds the titles of distinct ids.
  const auto is_id = [](std::string_view field) { return has_digit(field) && !field.contains(' '); };
  const bool has_titles =
      is_column_distinct(rows, 0) && all_in_column(rows, 0, has_digit) && !all_in_column(rows, 1, is_id);
  if (layout.header.empty() && !is_column_empty(rows, 1) && !has_titles) {
    throw make_error(
        location,
        "the list has several columns and no known header, so its rows could be items, or users with "
        "items; add the header \"item,note\" or \"user,item\"",
        {ErrorCode::ambiguous_input, "columns", "to the item column, and to the user column if any"});
  }
  return layout;
}

}  // namespace cfcomm::detail::text
