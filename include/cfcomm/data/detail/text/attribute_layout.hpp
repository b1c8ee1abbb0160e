#pragma once

// Layout detection for attribute files: the separator, the header, and the id, kind and value columns.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/attribute_read_options.hpp>
#include <cfcomm/data/detail/text/column_values.hpp>
#include <cfcomm/data/detail/text/columns.hpp>
#include <cfcomm/data/detail/text/header.hpp>

namespace cfcomm::detail::text {

struct AttributeLayout {
  std::string separator;
  std::uint64_t first_line = 1;  ///< The line of the header, or else of the first row.
  std::vector<std::string> header{};
  std::vector<ColumnSetting> columns{};
  std::size_t id_column = 0;
  std::optional<std::size_t> kind_column{};  ///< Set for rows of id, kind and value.
  std::size_t value_column = 0;
  std::vector<TypedColumn> kind_types{};  ///< The elements of `column_types` that select a kind.

  /// The first column that satisfies `predicate`.
  template <class Predicate>
  std::optional<std::size_t> find_column(Predicate predicate) const {
    const auto match = std::find_if(columns.begin(), columns.end(), predicate);
    return match != columns.end() ? std::optional<std::size_t>(match - columns.begin()) : std::nullopt;
  }

  std::optional<std::size_t> find_type(ColumnType type) const {
    return find_column([&](const ColumnSetting& column) { return column.type == type; });
  }

  /// The first column without a type whose name is in `names`, a list for `contains_word`.
  std::optional<std::size_t> find_name(std::string_view names) const {
    return find_column([&](const ColumnSetting& column) {
      return !column.type && contains_word(names, normalize_name(column.name));
    });
  }
};

/// How well `name` matches the id column of `side`, or of either side. `strong_with_id` is conclusive,
/// whereas a name such as "artist" may also be that of an attribute.
inline NameMatch match_id_name(std::string_view name, std::optional<Side> side) {
  if (!side) return std::max(match_id_name(name, Side::user), match_id_name(name, Side::item));
  const std::string_view id_names =
      side == Side::user ? " id user uid " : " id item iid sku asin isbn stockcode ";
  if (contains_word(id_names, normalize_name(name))) return NameMatch::strong_with_id;
  return match_name(name, side == Side::user ? user_names : item_names);
}

/// Whether `row` names an id column, or a column that `options` selects.
inline bool has_attribute_names(const SampleRow& row, const AttributeReadOptions& options) {
  const auto is_name = [&](std::string_view field) {
    return match_id_name(field, std::nullopt) == NameMatch::strong_with_id ||
           std::ranges::any_of(options.column_types, [&](const TypedColumn& typed) {
             return !is_number(field) && !field.empty() && equals_ignoring_case(typed.column.text, field);
           });
  };
  return row.count_nonempty() >= 2 && !has_digit(row[0]) &&
         (match_id_name(row[0], std::nullopt) != NameMatch::none || is_name(row[0]) ||
          (row.count_fields(is_number) == 0 && row.count_fields(is_name) > 0));
}

/// The rows below any titles and comments.
inline SampleRows skip_attribute_titles(SampleRows rows, const AttributeReadOptions& options) {
  const std::size_t width = find_modal_width(rows);
  std::size_t count = 0;
  while (count < rows.size() && (rows[count].count_nonempty() == 1 || rows[count].is_comment())) ++count;
  if (count < rows.size() && has_attribute_names(rows[count], options)) return rows.subspan(count);
  while (rows.size() > 1 && is_title(rows[0], width)) rows = rows.subspan(1);
  return rows;
}

/// Whether `rows[0]` is a header with names.
/// @throws Error If it is equally plausible as data.
inline bool has_attribute_header(SampleRows rows, const AttributeReadOptions& options,
                                 std::string_view path) {
  const SampleRow& row = rows[0];
  const SampleRows data = rows.subspan(1);
  if (has_digit(row[0]) && !starts_with_index_name(row.fields)) {
    // "ISBN13" is a name, but "item1" above "item2" is an id.
    const std::string_view stem = remove_number_suffix(row[0]);
    return !data.empty() && !data[0][0].starts_with(stem) &&
           match_id_name(stem, std::nullopt) == NameMatch::strong_with_id;
  }
  if (has_attribute_names(row, options) && !column_contains(data, 0, row[0])) return true;
  bool differs = false;
  for (std::size_t column = 0; column < row.fields.size(); ++column) {
    const std::string_view field = row[column];
    if (is_missing_attribute(field)) continue;
    if (field.contains('|') || column_contains(data, column, field)) return false;
    differs |= !is_number(field) && column_satisfies(data, column, is_number);
    differs |= column == 0 && column_satisfies(data, column, has_digit);
  }
  if (differs) return true;
  if (row.count_fields(is_number) > 0 || row[1].contains(':') || row.count_nonempty() < 2) return false;
  throw make_error({path, row.line},
                   fmt::format("{} could be an id or the name of the id column", quote_for_message(row[0])),
                   ambiguous_header);
}

/// The name without a type, as in RecBole's "genre:token_seq".
inline ColumnSetting make_column_setting(std::string_view name, std::size_t index) {
  const std::string_view kind = trim(name.substr(0, name.find(':')));
  if (kind.empty()) return {fmt::to_string(index + 1), fmt::format("column{}", index + 1)};
  return {std::string(name), std::string(kind)};
}

inline void apply_column_types(AttributeLayout& layout, const AttributeReadOptions& options,
                               const Location& location) {
  std::optional<Error> unknown_name;
  for (const TypedColumn& typed : options.column_types) {
    require_option(!typed.kind.contains(':'), column_types_option,
                   "read_attributes: a kind must not contain a colon, got \"{}\"", typed.kind);
    try {
      const auto index = resolve_column(typed.column, layout.header, layout.columns.size(), false, location,
                                        column_types_option);
      layout.columns[index.value_or(0)].apply(typed);
    } catch (const Error& error) {
      if (is_number(typed.column.text)) throw;
      unknown_name = error;
      layout.kind_types.push_back(typed);
    }
  }
  for (const ColumnType type : {ColumnType::id, ColumnType::kind, ColumnType::value}) {
    const auto count = std::ranges::count(layout.columns, std::optional(type), &ColumnSetting::type);
    require_option(count <= 1, column_types_option,
                   "read_attributes: at most one column may have the type {}, got {}", name_of(type), count);
  }

  layout.kind_column = layout.find_type(ColumnType::kind);
  std::optional<std::size_t> value_column = layout.find_type(ColumnType::value);
  require_option(layout.kind_column.has_value() == value_column.has_value(), column_types_option,
                 "read_attributes: the types kind and value must be given together");
  if (!value_column) {
    value_column = layout.find_name(" value val attributevalue featurevalue propertyvalue metavalue ");
    if (value_column) {
      layout.kind_column = layout.find_name(
          layout.columns.size() == 3
              ? " kind key attribute attributename feature featurename property metakey field name type "
                "variable "
              : " key attribute attributename feature featurename property metakey variable ");
    }
  }
  if (layout.kind_column) {
    layout.value_column = value_column.value_or(0);
    layout.columns[*layout.kind_column].type = ColumnType::kind;
    layout.columns[layout.value_column].type = ColumnType::value;
  } else if (unknown_name) {
    throw *unknown_name;
  }
}

/// The column with a conclusive id name, else the first that has no type.
inline void assign_id_column(AttributeLayout& layout, SampleRows data, std::optional<Side> side,
                             const Location& location) {
  std::optional<std::size_t> id_column = layout.find_type(ColumnType::id);
  if (!id_column && !layout.columns[0].type && is_column_distinct(data, 0) &&
      match_id_name(layout.columns[0].name, side) >= NameMatch::strong_with_suffix) {
    id_column = 0;
  }
  if (!id_column) {
    id_column = layout.find_column([&](const ColumnSetting& column) {
      return !column.type && match_id_name(column.name, side) == NameMatch::strong_with_id;
    });
  }
  const bool has_row_numbers = starts_with_index_name(layout.header) && !layout.columns[0].type &&
                               all_in_column(data, 0, is_digits) && is_column_distinct(data, 0);
  if (!id_column && has_row_numbers) {
    id_column = layout.find_column([&](const ColumnSetting& column) {
      return !column.type && match_id_name(column.name, side) != NameMatch::none;
    });
  } else if (!id_column) {
    id_column = layout.find_column([](const ColumnSetting& column) { return !column.type; });
  }
  if (!id_column) {
    throw make_error(location,
                     fmt::format("no column is known to hold the ids; {}", format_header(layout.header)),
                     {ErrorCode::ambiguous_input, column_types_option, "to id for the column of the ids"});
  }
  if (has_row_numbers) layout.columns[0].type = ColumnType::ignore;
  layout.id_column = *id_column;
  layout.columns[layout.id_column].type = ColumnType::id;
}

/// Throws if repeated ids suggest that the rows are ratings, or unnamed kinds and values.
inline void check_repeated_ids(const AttributeLayout& layout, SampleRows data, Location location) {
  if (layout.kind_column || is_column_distinct(data, layout.id_column)) return;
  const bool has_user_ids =
      match_id_name(layout.columns[layout.id_column].name, Side::user) == NameMatch::strong_with_id;
  const auto other_ids = layout.find_column([&](const ColumnSetting& column) {
    return !column.type &&
           match_id_name(column.name, has_user_ids ? Side::item : Side::user) == NameMatch::strong_with_id;
  });
  if (other_ids && normalize_name(layout.columns[*other_ids].name) != "id") {
    location.column = *other_ids;
    throw make_error(
        location,
        fmt::format("the column {} suggests that the rows are interactions, not attributes",
                    quote_for_message(layout.columns[*other_ids].name)),
        {ErrorCode::ambiguous_input, column_types_option, "to ignore or category for that column"});
  }
  if (layout.header.empty() && layout.columns.size() == 3 && !layout.columns[1].type &&
      !layout.columns[2].type) {
    location.column = 1;
    throw make_error(location,
                     "ids repeat, so columns 2 and 3 could be a kind and its value, or two attributes",
                     {ErrorCode::ambiguous_input, column_types_option,
                      "to kind and value for them, or to the type of each"});
  }
}

/// Detects the layout, and advances `blocks` to the first data row.
inline AttributeLayout detect_attribute_layout(BlockReader& blocks, const AttributeReadOptions& options) {
  ReadOptions{.separator = options.separator, .decimal = options.decimal}.check();
  const Block block = blocks.read_lines(2 * max_preamble_rows);
  Sample sample = take_sample(block, attributes_schema, options.separator);
  remove_repeated_headers(sample.rows);
  const SampleRows rows = skip_attribute_titles(sample.rows, options);
  AttributeLayout layout{.separator = sample.separator, .first_line = rows.empty() ? 1 : rows[0].line};
  const Location location{block.path, layout.first_line};
  if (rows.size() < 2 && sample.error) throw *sample.error;
  if (rows.empty()) {
    if (!block.is_last) throw make_error(location, "the file starts with too many empty rows");
    blocks.consume(block.text.data() + block.text.size(), 1);
    return layout;
  }

  const bool has_generated_names =
      options.header != false && is_generated_header(rows[0], rows.subspan(1), labels_schema, block.path);
  const bool has_header =
      has_generated_names ||
      (options.header ? *options.header : has_attribute_header(rows, options, block.path));
  const SampleRows data = rows.subspan(has_header ? 1 : 0);
  if (has_header) {
    layout.header = rows[0].fields;
    if (has_row_names(rows[0], data, layout.separator)) layout.header.emplace(layout.header.begin());
  }
  const std::size_t width = has_header ? layout.header.size() : find_modal_width(data);
  if (width < 2) {
    throw make_error(
        {block.path, layout.first_line, 1},
        fmt::format("{} is one column, expected an id and attributes", quote_for_message(rows[0][0])),
        {ErrorCode::parse_error, "separator", "if it is not a comma, tab, semicolon, pipe, space or \"::\""});
  }
  for (std::size_t index = 0; index < width; ++index) {
    const bool has_name = has_header && !has_generated_names;
    layout.columns.push_back(make_column_setting(has_name ? layout.header[index] : "", index));
  }
  apply_column_types(layout, options, location);
  if (has_generated_names && starts_with_index_name(layout.header))
    layout.columns[0].type = ColumnType::ignore;
  assign_id_column(layout, data, options.side, location);
  check_repeated_ids(layout, data, location);
  blocks.consume(rows[0].begin, rows[0].line);
  if (!data.empty()) blocks.consume(data[0].begin, data[0].line);
  return layout;
}

}  // namespace cfcomm::detail::text
