#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include <cfcomm/core/detail/function_ref.hpp>
#include <cfcomm/data/detail/text/layout.hpp>

namespace cfcomm::detail::text {

/// One entry of a file, in any format. The ids are views of the tokenizer's fields.
struct Record {
  std::string_view user;
  std::string_view item;                                  ///< For labels the text, which may be empty.
  float value = std::numeric_limits<float>::quiet_NaN();  ///< Meaningful only with a value column.
};

struct RowCounts {
  std::uint64_t row_count = 0;  ///< The data rows, including the skipped ones.
  SkippedRows skipped{};
  std::uint64_t omitted_count = 0;  ///< Rows whose event type has the weight 0.

  RowCounts& operator+=(const RowCounts& other) {
    row_count += other.row_count;
    omitted_count += other.omitted_count;
    skipped.null_id_count += other.skipped.null_id_count;
    skipped.null_value_count += other.skipped.null_value_count;
    return *this;
  }
};

/// Validates rows against the detected layout, and converts them to records. Threads can share one parser.
class RecordParser {
 public:
  /// Detects the layout, and advances `blocks` to the first data row.
  RecordParser(BlockReader& blocks, const Schema& schema, const ReadOptions& options)
      : layout_(detect_layout(blocks, schema, options)),
        schema_(schema),
        options_(options),
        path_(blocks.get_path()),
        is_mirrored_(layout_.matrix_market.is_symmetric && schema.kind != TableKind::edges),
        has_event_types_(&schema == &events_schema),
        // Otherwise a header or a comment has a value that is not a number, or the wrong width.
        checks_each_row_for_header_(!layout_.rating || layout_.separator == " " ||
                                    (!layout_.header.empty() && is_number(layout_.header[*layout_.rating]))) {
  }

  const DetectedLayout& get_layout() const { return layout_; }

  /// The location of `column` in the header, or else in the first row.
  Location locate(std::size_t column) const { return {path_, layout_.first_line, column}; }

  /// The location of `column` as a whole.
  Location locate_column(std::size_t column) const { return {path_, 0, column}; }

  /// Calls `visit(record)` for each record in the tokenizer's block, while the tokenizer is on its row.
  template <class Visit>
  [[gnu::always_inline]] void parse_block(Tokenizer& tokenizer, RowCounts& counts, Visit visit) const {
    if (layout_.format != FileFormat::table) return parse_other_format(tokenizer, counts, visit);
    for (Record record; tokenizer.read_row();) {
      if (parse_row(tokenizer, counts, record)) visit(record);
    }
  }

  /// Checks the totals after the last block. `record_count` excludes the records with null ids.
  void check_totals(const RowCounts& counts, std::uint64_t record_count) const {
    const std::uint64_t declared_count = layout_.matrix_market.entry_count;
    if (layout_.format == FileFormat::matrix_market && counts.row_count != declared_count) {
      throw make_error(locate(2), fmt::format("the size line declares {} entries, but the file has {}",
                                              declared_count, counts.row_count));
    }
    if (record_count > 0 || (options_.allow_empty && counts.skipped.null_value_count == 0)) return;
    if (counts.omitted_count > 0) {
      throw make_error(locate(layout_.rating.value_or(0)),
                       fmt::format("there is no data: all {} events have the weight 0", counts.omitted_count),
                       {ErrorCode::invalid_input, "event_weights"});
    }
    if (counts.skipped.null_value_count > 0) {
      throw make_error(
          locate(layout_.rating.value_or(0)),
          fmt::format("there is no data: the {} is missing in all {} rows", schema_.names[value_role].role,
                      counts.skipped.null_value_count),
          {ErrorCode::invalid_input, "columns", "with \"none\" as the third if the rows have no values"});
    }
    throw make_error(locate(0),
                     fmt::format("there is no data: none of the {} rows has both ids", counts.row_count),
                     {ErrorCode::invalid_input});
  }

 private:
  void parse_other_format(Tokenizer& tokenizer, RowCounts& counts,
                          FunctionRef<void(const Record&)> visit) const {
    for (Record record; tokenizer.read_row();) {
      const Fields fields = tokenizer.get_fields();
      if (layout_.format == FileFormat::adjacency_list) {
        parse_adjacency_row(fields, counts, visit);
      } else if (!fields[0].starts_with('%') && parse_row(tokenizer, counts, record)) {
        check_matrix_indices(tokenizer, layout_.matrix_market);
        visit(record);
        if (is_mirrored_ && record.user != record.item) visit({record.item, record.user, record.value});
      }
    }
  }

  void parse_adjacency_row(Fields fields, RowCounts& counts, FunctionRef<void(const Record&)> visit) const {
    if (starts_comment(fields[0]) || repeats_header(fields)) return;
    ++counts.row_count;
    std::string_view user = fields[0];
    if (user.ends_with(':')) user.remove_suffix(1);
    if (user.empty()) {
      ++counts.skipped.null_id_count;
      return;
    }
    for (const std::string_view field : fields.subspan(1)) {
      for_each_item(field, layout_.item_separator, [&](std::string_view item) { visit({user, item}); });
    }
  }

  /// Returns false for a row that is skipped.
  [[gnu::always_inline]] bool parse_row(const Tokenizer& tokenizer, RowCounts& counts, Record& record) const {
    const Fields fields = tokenizer.get_fields();
    if (fields.size() != layout_.columns && !check_width(tokenizer)) [[unlikely]]
      return false;
    record.user = fields[layout_.user];
    record.item = fields[layout_.item];
    if (record.user.empty() || (record.item.empty() && schema_.kind != TableKind::labels)) [[unlikely]] {
      ++counts.row_count;
      ++counts.skipped.null_id_count;
      return false;
    }
    if (checks_each_row_for_header_ && may_be_header(record) && is_header_or_comment(tokenizer)) return false;
    if (layout_.rating && has_event_types_) {
      if (!parse_event_type(tokenizer, *layout_.rating, counts, record.value)) return false;
    } else if (layout_.rating) {
      record.value = parse_short_number(fields[*layout_.rating]);
      if (record.value < 0 && !parse_value(tokenizer, *layout_.rating, counts, record.value)) return false;
    }
    ++counts.row_count;
    return true;
  }

  /// A missing field or an extra separator shifts the fields after it, so either is an error. Returns false
  /// for a comment.
  bool check_width(const Tokenizer& tokenizer) const {
    const Fields fields = tokenizer.get_fields();
    const bool is_short = fields.size() < layout_.min_width;
    if (!is_short && (schema_.kind == TableKind::pairs || tokenizer.is_empty_from(layout_.max_width)))
      return true;
    if (starts_comment(fields[0])) return false;
    const ErrorFields error_fields =
        layout_.may_be_adjacency_list ? ambiguous_format : ErrorFields{ErrorCode::parse_error};
    if (is_short) {
      throw make_error(tokenizer.locate(fields.size()),
                       fmt::format("the row has {} of {} columns", fields.size(), layout_.min_width),
                       error_fields);
    }
    throw make_error(
        tokenizer.locate(layout_.max_width),
        fmt::format("the row has {} columns, expected {}; a field that contains the separator, such "
                    "as a number with a decimal comma, must be quoted",
                    fields.size(), layout_.max_width),
        error_fields);
  }

  /// A cheap filter for `is_header_or_comment`.
  bool may_be_header(const Record& record) const {
    if (!layout_.header.empty()) {
      const std::string& name = layout_.header[layout_.user];
      if (record.user.size() == name.size() && to_lower(record.user.back()) == to_lower(name.back()))
        return true;
    }
    return record.user == "#" || (may_be_id_name(record.user) && may_be_id_name(record.item));
  }

  bool repeats_header(Fields fields) const {
    const std::size_t count = std::min({fields.size(), layout_.header.size(), layout_.columns});
    return count > 0 && std::equal(fields.begin(), fields.begin() + static_cast<std::ptrdiff_t>(count),
                                   layout_.header.begin(), equals_ignoring_case);
  }

  /// Concatenated files have a header in each part, possibly with other names.
  /// @throws Error If such a header lists the columns in another order.
  bool is_header_or_comment(const Tokenizer& tokenizer) const {
    const Fields fields = tokenizer.get_fields();
    const bool is_comment = layout_.separator == " " && fields[0] == "#" && *tokenizer.get_row_begin() == '#';
    if (is_comment || repeats_header(fields)) return true;
    const bool has_user_and_item = schema_.kind == TableKind::ratings || schema_.kind == TableKind::pairs;
    if (!has_user_and_item || options_.header == false) return false;
    const auto find_name = [&](const RoleNames& names) {
      const auto is_name = [&](std::string_view field) {
        return match_name(field, names) >= NameMatch::strong;
      };
      return static_cast<std::size_t>(std::find_if(fields.begin(), fields.end(), is_name) - fields.begin());
    };
    const std::size_t user_column = find_name(user_names);
    const std::size_t item_column = user_column < fields.size() ? find_name(item_names) : fields.size();
    if (item_column == fields.size() || std::any_of(fields.begin(), fields.end(), has_digit)) return false;
    const bool has_same_value_column =
        !layout_.rating || is_role_name(fields[*layout_.rating], schema_.names[value_role]);
    if (user_column == layout_.user && item_column == layout_.item && has_same_value_column) return true;
    throw make_error(tokenizer.locate(user_column),
                     "the row is a header with other columns than the rows above; files must have the same "
                     "columns in the same order to be concatenated");
  }

  /// The slow path for values, which may be infinite or NaN. Returns false for a row that is skipped.
  bool parse_value(const Tokenizer& tokenizer, std::size_t column, RowCounts& counts, float& value) const {
    const std::string_view field = tokenizer.get_fields()[column];
    std::optional<float> number = parse_number(field, layout_.decimal);
    if (!number && !layout_.may_group_by_points) number = parse_exactly<float>(field);
    if (number) {
      value = *number;
      return true;
    }
    if (field.empty() || is_null_marker(field)) {
      ++counts.row_count;
      ++counts.skipped.null_value_count;
      return false;
    }
    if (is_header_or_comment(tokenizer) || starts_comment(tokenizer.get_fields()[0])) return false;
    if (is_ambiguous_number(field)) {
      throw make_error(tokenizer.locate(column),
                       fmt::format("{} could be a fraction or thousands", quote_for_message(field)),
                       {ErrorCode::ambiguous_input, "decimal", "to the file's decimal mark"});
    }
    ErrorFields fields{ErrorCode::parse_error};
    if (layout_.header.empty() && field == layout_.first_value) {
      fields = {ErrorCode::parse_error, "header", "if this row is a header"};
    } else if (layout_.is_value_positional) {
      fields = {ErrorCode::parse_error, "columns", "if this column holds something else"};
    }
    throw make_error(
        tokenizer.locate(column),
        fmt::format("the {} {} is not a number", schema_.names[value_role].role, quote_for_message(field)),
        fields);
  }

  /// Sets `value` to the weight of the event type in `column`. Returns false for a row that is skipped.
  bool parse_event_type(const Tokenizer& tokenizer, std::size_t column, RowCounts& counts,
                        float& value) const {
    const std::string_view field = tokenizer.get_fields()[column];
    if (const EventWeight* const event = find_event_weight(options_.event_weights, field)) {
      value = event->weight;
      if (value != 0) return true;
      ++counts.omitted_count;
    } else if (field.empty() || is_null_marker(field)) {
      ++counts.skipped.null_value_count;
    } else if (is_header_or_comment(tokenizer) || starts_comment(tokenizer.get_fields()[0])) {
      return false;
    } else {
      const Error error = make_event_type_error(options_.event_weights, quote_for_message(field));
      throw make_error(tokenizer.locate(column), error.cause(), error.fields());
    }
    ++counts.row_count;
    return false;
  }

  DetectedLayout layout_;
  const Schema& schema_;
  const ReadOptions& options_;
  std::string_view path_;
  bool is_mirrored_;
  bool has_event_types_;
  bool checks_each_row_for_header_;
};

}  // namespace cfcomm::detail::text
