#pragma once

// Layout detection. It inspects a sample of the first rows and decides, in this order: Matrix Market by its
// banner; the separator (sample.hpp); titles and header (header.hpp); adjacency list or table
// (adjacency_list.hpp); the role of each column (columns.hpp); and the decimal mark.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <cfcomm/data/detail/text/adjacency_list.hpp>
#include <cfcomm/data/detail/text/columns.hpp>
#include <cfcomm/data/detail/text/header.hpp>
#include <cfcomm/data/detail/text/matrix_market.hpp>
#include <cfcomm/data/detail/value_inference.hpp>
#include <cfcomm/data/read_options.hpp>

namespace cfcomm::detail::text {

/// A `Layout`, and the further results of detection that parsing needs.
struct DetectedLayout : Layout {
  std::uint64_t first_line = 1;        ///< The line of the header, or else of the first data row.
  std::size_t min_width = 0;           ///< The minimum number of fields in a row.
  std::size_t max_width = 0;           ///< Fields beyond this number must be empty.
  bool is_value_positional = false;    ///< Nothing but its position identifies the value column.
  bool may_group_by_points = false;    ///< 1.234 may be 1234, so it needs a known decimal mark.
  bool may_be_adjacency_list = false;  ///< A row of the wrong width suggests the `format` option.
  char item_separator = 0;             ///< As `find_item_separator`, for an adjacency list.
  std::string first_value{};           ///< The value field of the first data row.
  MatrixMarketHeader matrix_market{};
  std::optional<Error> time_error{};  ///< Why the time column cannot be used.
};

/// The decimal mark that the sample's `column` shows, or 0.
inline char find_decimal_mark(SampleRows data, std::size_t column) {
  for (const SampleRow& row : data) {
    if (const char mark = find_decimal_mark(row[column]); mark != 0) return mark;
  }
  return 0;
}

/// Semicolons suggest a locale that groups digits by points; a count's name or large integers suggest values
/// in the thousands.
inline bool may_group_by_points(const Layout& layout, SampleRows data, std::size_t column) {
  const auto is_small = [](std::string_view field) { return parse_exactly<int>(field).value_or(0) <= 10; };
  return layout.separator == ";" ||
         (!layout.header.empty() && classify_column_name(layout.header[column]) == NameHint::counts) ||
         !all_in_column(data, column, is_small);
}

inline DetectedLayout detect_matrix_market(BlockReader& blocks, const Schema& schema,
                                           const ReadOptions& options) {
  DetectedLayout layout;
  layout.format = FileFormat::matrix_market;
  layout.matrix_market = read_matrix_market_header(blocks);
  layout.separator = " ";
  layout.decimal = '.';
  layout.first_line = layout.matrix_market.size_line;
  layout.title_rows = static_cast<std::size_t>(layout.first_line);
  layout.min_width = layout.max_width = layout.columns = layout.matrix_market.has_values ? 3 : 2;
  // The columns option can transpose the matrix, or ignore its values.
  const auto resolve = [&](const Column& selector, Role role) -> std::optional<std::size_t> {
    if (selector.text.empty()) return role < layout.columns ? std::optional(role) : std::nullopt;
    return resolve_column(selector, {}, layout.columns, role == value_role,
                          {blocks.get_path(), layout.first_line});
  };
  layout.user = resolve(options.columns.user, user_role).value_or(0);
  layout.item = resolve(options.columns.item, item_role).value_or(1);
  if (schema.kind != TableKind::pairs) layout.rating = resolve(options.columns.rating, value_role);
  require_option(layout.user + layout.item == 1 && layout.rating.value_or(2) == 2, "columns",
                 "read: in a Matrix Market file, the ids are columns 1 and 2, and the value is column 3");
  return layout;
}

/// Sets `layout.format` if `rows`, which start below the titles, are an adjacency list.
inline void detect_adjacency_list(DetectedLayout& layout, SampleRows rows, Preamble& preamble,
                                  const ReadOptions& options, std::string_view path) {
  const auto starts_with_id = [](const SampleRow& row) { return has_digit(row[0]); };
  const bool has_header =
      preamble.has_header || (!options.header && rows.size() > 1 && !starts_with_id(rows[0]) &&
                              !has_digit(rows[0][1]) && all_rows(rows.subspan(1), starts_with_id));
  const SampleRows data = rows.subspan(has_header ? 1 : 0);
  const char item_separator = find_item_separator(data);
  if (options.format == FileFormat::automatic) {
    const bool is_declared_table =
        !options.columns.item.text.empty() || (has_header && rows[0].count_nonempty() > 2);
    const AdjacencyEvidence evidence =
        is_declared_table ? AdjacencyEvidence::none : assess_adjacency_list(data, layout.separator);
    if (evidence == AdjacencyEvidence::ambiguous) {
      const SampleRow& row = *std::find_if(data.begin(), data.end(), [&](const SampleRow& candidate) {
        return candidate[1].contains(item_separator);
      });
      throw make_error(
          {path, row.line, 1}, fmt::format("{} could be a list of ids or one id", quote_for_message(row[1])),
          {ErrorCode::ambiguous_input, "format", "to adjacency_list for a list, or to table for one id"});
    }
    layout.may_be_adjacency_list = evidence == AdjacencyEvidence::possible;
    if (evidence != AdjacencyEvidence::certain) return;
  }
  layout.format = FileFormat::adjacency_list;
  layout.item_separator = item_separator;
  layout.columns = 2;
  preamble.has_header = has_header;
}

/// Sets the widths. Spreadsheets pad rows with separators, so trailing columns without any text do not count.
inline void measure_columns(DetectedLayout& layout, SampleRows data, const Schema& schema) {
  const bool has_header = !layout.header.empty();
  const std::size_t min_columns = !has_header && schema.kind == TableKind::ratings ? 3 : 2;
  layout.columns = layout.max_width = has_header     ? layout.header.size()
                                      : data.empty() ? 2
                                                     : find_modal_width(data);
  while (layout.columns > min_columns && (!has_header || layout.header[layout.columns - 1].empty()) &&
         is_column_empty(data, layout.columns - 1)) {
    --layout.columns;
  }
}

/// Throws unless `data`, which may be an adjacency list, is also a plausible table.
inline void reject_adjacency_list(const Layout& layout, SampleRows data, const Schema& schema,
                                  std::string_view path) {
  if (schema.kind == TableKind::pairs && !is_space(layout.separator[0]))
    return;  // may have any further columns
  for (const SampleRow& row : data) {
    if (row.fields.size() >= layout.columns && row.count_nonempty() <= layout.columns) continue;
    throw make_error(
        {path, row.line, std::min(row.fields.size(), layout.columns)},
        fmt::format("the row has {} columns, but others have {}", row.fields.size(), layout.columns),
        ambiguous_format);
  }
  if (layout.columns <= all_roles.size()) return;
  throw make_error(
      {path, data[0].line, all_roles.size()},
      fmt::format("the {} columns have no names; select the columns to read, unless the rows are lists",
                  layout.columns),
      ambiguous_format);
}

inline void assign_columns(DetectedLayout& layout, bool has_names, SampleRows data, const Schema& schema,
                           const ReadOptions& options, std::string_view path) {
  const ColumnAssigner columns(layout, has_names, data, schema, options, {path, layout.first_line});
  layout.user = columns[user_role].value_or(0);
  layout.item = columns[item_role].value_or(1);
  layout.rating = columns[value_role];
  layout.time = columns[time_role];
  layout.time_error = columns.get_time_error();
  layout.is_value_positional = layout.rating && columns.is_positional(value_role);
  layout.guessed = has_names && (columns.is_positional(user_role) || columns.is_positional(item_role) ||
                                 columns.is_positional(value_role));
  layout.min_width =
      schema.kind == TableKind::pairs ? std::max(layout.user, layout.item) + 1 : layout.columns;
  layout.decimal = options.decimal;
  if (!layout.rating || data.empty()) return;
  layout.first_value = data[0][*layout.rating];
  if (layout.decimal == 0) layout.decimal = find_decimal_mark(data, *layout.rating);
  layout.may_group_by_points = may_group_by_points(layout, data, *layout.rating);
}

/// Detects the layout, and advances `blocks` to the first data row.
inline DetectedLayout detect_layout(BlockReader& blocks, const Schema& schema, const ReadOptions& options) {
  options.check();
  const Block block = blocks.read_lines(2 * max_preamble_rows);
  const FileFormat format = schema.kind == TableKind::labels ? FileFormat::table : options.format;
  if (format == FileFormat::matrix_market ||
      (format == FileFormat::automatic && has_matrix_market_banner(block.text))) {
    return detect_matrix_market(blocks, schema, options);
  }
  Sample sample = take_sample(block, schema, options.separator);
  remove_repeated_headers(sample.rows);
  Preamble preamble = find_preamble(sample.rows, schema, options);
  const SampleRows rows = SampleRows(sample.rows).subspan(preamble.title_row_count);

  DetectedLayout layout;
  layout.separator = sample.separator;
  layout.title_rows = preamble.title_row_count;
  if (!rows.empty()) layout.first_line = rows[0].line;
  if (format != FileFormat::table) detect_adjacency_list(layout, rows, preamble, options, block.path);
  const bool is_table = layout.format == FileFormat::table;
  const bool has_generated_names =
      is_table && !rows.empty() && options.header != false &&
      (preamble.has_header ? find_generated_prefix(rows[0]) && rows[0].count_named_roles(schema) == 0
                           : is_generated_header(rows[0], rows.subspan(1), schema, block.path));
  const bool has_header = preamble.has_header || has_generated_names;
  if (has_header) layout.header = rows[0].fields;

  const SampleRows data = rows.subspan(has_header ? 1 : 0);
  if (data.empty() && sample.error) throw *sample.error;
  if (data.empty() && (!options.allow_empty || !block.is_last)) {
    throw make_error({block.path, layout.first_line + (has_header ? 1 : 0)},
                     has_header ? "there is no data below the header" : "there is no data: the file is empty",
                     {ErrorCode::invalid_input});
  }
  if (data.empty()) {
    blocks.consume(block.text.data() + block.text.size(), layout.first_line);
  } else {
    blocks.consume(data[0].begin, data[0].line);
  }
  if (!is_table || rows.empty()) return layout;

  if (has_header && has_row_names(rows[0], data, layout.separator))
    layout.header.emplace(layout.header.begin());
  measure_columns(layout, data, schema);
  if (layout.may_be_adjacency_list) reject_adjacency_list(layout, data, schema, block.path);
  if (layout.columns < 2) {
    if (sample.error) throw *sample.error;
    throw make_error(
        {block.path, layout.first_line, 1},
        fmt::format("{} is one column, expected at least two", quote_for_message(rows[0][0])),
        {ErrorCode::parse_error, "separator", "if it is not a comma, tab, semicolon, pipe, space or \"::\""});
  }
  assign_columns(layout, has_header && !has_generated_names, data, schema, options, block.path);
  return layout;
}

}  // namespace cfcomm::detail::text
