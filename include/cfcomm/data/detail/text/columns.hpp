#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/detail/text/dates.hpp>
#include <cfcomm/data/detail/text/sample.hpp>
#include <cfcomm/data/read_options.hpp>

namespace cfcomm::detail::text {

inline std::string format_header(std::span<const std::string> header) {
  constexpr std::size_t max_names = 12;
  std::string list;
  for (const std::string& name : header.first(std::min(header.size(), max_names))) {
    list += (list.empty() ? "the header has " : ", ") + quote_for_message(name);
  }
  return list.empty() ? "the file has no header" : list;
}

/// The index of the column that `selector` gives by name or number; nothing for "none" if `is_optional`.
inline std::optional<std::size_t> resolve_column(const Column& selector, std::span<const std::string> header,
                                                 std::size_t column_count, bool is_optional,
                                                 Location location, std::string_view option = "columns") {
  const ErrorFields fields{ErrorCode::invalid_input, option};
  if (const std::optional<std::int64_t> number = parse_exactly<std::int64_t>(selector.text)) {
    require_option(*number >= 1, option, "read: column numbers start at 1, got {}", *number);
    location.column = static_cast<std::size_t>(*number - 1);
    if (location.column < column_count) return location.column;
    throw make_error(location,
                     fmt::format("column {} is selected, but the file has {} columns", *number, column_count),
                     fields);
  }
  auto match = std::find(header.begin(), header.end(), selector.text);
  if (match == header.end()) {
    match = std::find_if(header.begin(), header.end(), [&](const std::string& name) {
      return normalize_name(name) == normalize_name(selector.text);
    });
  }
  if (match != header.end()) return static_cast<std::size_t>(match - header.begin());
  if (is_optional && selector.text == "none") return std::nullopt;
  throw make_error(
      location,
      fmt::format("no column is named {}; {}", quote_for_message(selector.text), format_header(header)),
      fields);
}

/// Assigns a column to each role: the one that the options select, else the one with a known name, else the
/// one at the role's conventional position, provided that the sample does not contradict it.
class ColumnAssigner {
 public:
  /// `location` is that of the header, or of the first row. `has_names` is false for generated names too.
  ColumnAssigner(const Layout& layout, bool has_names, SampleRows data, const Schema& schema,
                 const ReadOptions& options, const Location& location)
      : header_(layout.header),
        names_(has_names ? header_ : std::span<const std::string>()),
        column_count_(layout.columns),
        first_column_(
            column_count_ > 2 && starts_with_index_name(header_) && is_column_distinct(data, 0) ? 1 : 0),
        data_(data),
        schema_(schema),
        options_(options),
        location_(location) {
    const Columns& selected = options.columns;
    const std::array selectors{&selected.user, &selected.item, &selected.rating, &selected.time};
    for (const Role role : all_roles) {
      is_decided_[role] = schema.names[role].role.empty();
      if (!is_decided_[role] && !selectors[role]->text.empty()) assign_by_option(role, *selectors[role]);
    }
    for (const Role role : all_roles) {
      if (!is_decided_[role]) assign_by_name(role);
    }
    const bool has_ids = columns_[user_role] && columns_[item_role];
    if (has_ids && !names_.empty() && !is_decided_[time_role]) assign_time_by_content();
    if (has_ids && options.feedback == Feedback::clicks && !has_event_types() &&
        (!names_.empty() || count_positions() > 4)) {
      if (!is_decided_[value_role]) reject_unnamed_counts();
      is_decided_[value_role] = true;
    }
    if (has_ids && !names_.empty()) {
      reject_unnamed_rating();
    } else {
      assign_by_position();
    }
  }

  std::optional<std::size_t> operator[](Role role) const { return columns_[role]; }

  /// Whether the column of `role` was left to its position.
  bool is_positional(Role role) const { return is_positional_[role]; }

  /// Set if two columns could be the time. It matters only where times are needed.
  const std::optional<Error>& get_time_error() const { return time_error_; }

 private:
  static constexpr float min_timestamp = 1e8F;

  Error make_column_error(std::size_t column, std::string_view cause) const {
    return make_error({location_.path, location_.line, column}, cause, ambiguous_columns);
  }

  bool has_event_types() const { return &schema_ == &events_schema; }

  std::size_t count_positions() const { return column_count_ - first_column_; }

  bool is_assigned(std::size_t column) const {
    return std::find(columns_.begin(), columns_.end(), column) != columns_.end();
  }

  void assign(Role role, std::optional<std::size_t> column) {
    columns_[role] = column;
    is_decided_[role] = true;
  }

  /// The named columns that have no role.
  std::vector<std::size_t> find_unassigned() const {
    std::vector<std::size_t> columns;
    for (std::size_t column = first_column_; column < names_.size(); ++column) {
      if (!is_assigned(column) && !names_[column].empty()) columns.push_back(column);
    }
    return columns;
  }

  bool has_numbers_in_range(std::size_t column, float min_magnitude, float max_magnitude) const {
    return column_satisfies(data_, column, [&](std::string_view field) {
      const std::optional<float> value = parse_number(field, '.');
      return value && std::abs(*value) >= min_magnitude && std::abs(*value) <= max_magnitude;
    });
  }

  static bool is_date(std::string_view field) { return parse_date(field).has_value(); }

  static bool is_non_rating_name(std::string_view name) {
    return is_role_name(name, non_rating_names) || normalize_name(name).ends_with("id");
  }

  void assign_by_option(Role role, const Column& selector) {
    const auto column = resolve_column(selector, header_, column_count_, role >= value_role, location_);
    require_option(!column || !is_assigned(*column), "columns", "read: column {} is selected for two roles",
                   column.value_or(0) + 1);
    assign(role, column);
  }

  void assign_by_name(Role role) {
    std::vector<NameMatch> matches(names_.size());
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (!is_assigned(column)) matches[column] = match_name(names_[column], schema_.names[role]);
    }
    const auto best = std::max_element(matches.begin(), matches.end());
    if (best == matches.end() || *best == NameMatch::none) return;
    const auto first = static_cast<std::size_t>(best - matches.begin());
    const auto second = static_cast<std::size_t>(std::find(best + 1, matches.end(), *best) - matches.begin());
    assign(role, first);
    if (second == matches.size()) return;
    const std::string cause = fmt::format("both {} and {} could be the {}", quote_for_message(names_[first]),
                                          quote_for_message(names_[second]), schema_.names[role].role);
    if (role != time_role) throw make_column_error(second, cause);
    time_error_ = make_column_error(second, cause);
  }

  /// The only column of dates is the time, whatever its name.
  void assign_time_by_content() {
    std::vector<std::size_t> columns = find_unassigned();
    std::erase_if(columns, [&](std::size_t column) {
      const auto is_textual_date = [](std::string_view field) { return !is_digits(field) && is_date(field); };
      return is_attribute_date_name(normalize_name(names_[column])) ||
             !column_satisfies(data_, column, is_textual_date);
    });
    if (columns.size() == 1) assign(time_role, columns[0]);
  }

  /// With implicit feedback, a single unassigned column of numbers may hold the counts.
  void reject_unnamed_counts() const {
    const std::vector<std::size_t> columns = find_unassigned();
    if (columns.size() != 1 || is_non_rating_name(names_[columns[0]])) return;
    if (!has_numbers_in_range(columns[0], 0, min_timestamp)) return;
    throw make_column_error(columns[0],
                            fmt::format("{} may hold the counts", quote_for_message(names_[columns[0]])));
  }

  /// Without a rating column, the rows are implicit feedback only if no other column could be the rating.
  void reject_unnamed_rating() const {
    if (schema_.kind != TableKind::ratings || is_decided_[value_role]) return;
    for (const std::size_t column : find_unassigned()) {
      if (match_name(names_[column], event_type_names) < NameMatch::strong) continue;
      throw make_error(
          {location_.path, location_.line, column},
          fmt::format("{} holds event types, which have no weights", quote_for_message(names_[column])),
          {ErrorCode::ambiguous_input, "event_weights",
           "to the weight of each type, such as view=1,cart=3,purchase=10, or declare the "
           "feedback as implicit to count each row once"});
    }
    for (const std::size_t column : find_unassigned()) {
      const auto is_text = [](std::string_view field) { return !has_digit(field); };
      if (is_free_text_name(names_[column]) && all_in_column(data_, column, is_text)) continue;
      throw make_column_error(
          column, fmt::format("no column has a known name for {}; {}",
                              has_event_types() ? "an event type" : "a rating", format_header(names_)));
    }
  }

  void assign_by_position() {
    for (const Role role : all_roles) is_positional_[role] = !is_decided_[role];
    // The index column of a data frame can be its ids.
    if (is_positional_[user_role] && is_assigned(1) &&
        (schema_.kind == TableKind::labels || find_unassigned().empty())) {
      first_column_ = 0;
    }
    const bool is_strict = schema_.kind == TableKind::ratings;
    if (is_strict && (is_positional_[user_role] || is_positional_[item_role] || is_positional_[value_role])) {
      reject_wide_table();
    }
    for (const Role role : all_roles) {
      if (!is_positional_[role] || role >= count_positions() || (role == time_role && count_positions() > 4))
        continue;
      const std::size_t column = first_column_ + role;
      if (!is_assigned(column)) {
        assign(role, column);
      } else if (role < value_role && count_positions() <= 3 && !is_assigned(first_column_ + 1 - role)) {
        assign(role, first_column_ + 1 - role);
      } else if (role < value_role || (role == value_role && count_positions() > 3)) {
        throw make_column_error(column, fmt::format("the {} is not at its conventional position; {}",
                                                    schema_.names[role].role, format_header(header_)));
      }
    }
    if (is_strict && !has_event_types() && is_positional_[value_role] && columns_[value_role])
      check_positional_rating();
    if (is_positional_[time_role] && columns_[time_role] && !options_.times) check_positional_time();
  }

  void reject_wide_table() const {
    constexpr std::string_view wide_table =
        "a wide table with one column per item, which must be reshaped to one row per rating";
    const bool has_no_names = is_positional_[item_role] && is_positional_[value_role];
    if (count_positions() > 4) {
      const bool is_wide = has_no_names && column_count_ > 12 && has_numbers_in_range(1, 0, 100) &&
                           has_numbers_in_range(column_count_ - 1, 0, 100);
      throw make_column_error(
          4, is_wide ? fmt::format("the {} columns look like {}", column_count_, wide_table)
                     : fmt::format("it is unclear which of {} columns to read, or this is {}; {}",
                                   column_count_, wide_table, format_header(header_)));
    }
    if (has_no_names && !names_.empty() && column_count_ > 2 && data_.size() > 1 &&
        has_numbers_in_range(1, 0, 10) && has_numbers_in_range(2, 0, 10) && is_column_distinct(data_, 0) &&
        first_column_ == 0) {
      throw make_column_error(1, fmt::format("the columns look like {}", wide_table));
    }
  }

  void check_positional_rating() const {
    const std::size_t column = first_column_ + value_role;
    if (!names_.empty() && is_non_rating_name(names_[column])) {
      throw make_column_error(
          column, fmt::format("{} is not a name for a rating", quote_for_message(names_[column])));
    }
    if (has_numbers_in_range(column, min_timestamp, 1e19F) || column_satisfies(data_, column, is_date)) {
      throw make_column_error(column, fmt::format("{} looks like a time or an id, not a rating",
                                                  quote_for_message(data_[0][column])));
    }
    const auto is_text = [](std::string_view field) { return !parse_number(field, '.'); };
    if (data_.size() > 1 && column_satisfies(data_, column, is_text)) {
      throw make_column_error(column, fmt::format("the column holds text such as {}, not ratings",
                                                  quote_for_message(data_[1][column])));
    }
  }

  /// A fourth column without any digit, such as a comment, is not a time.
  void check_positional_time() {
    const std::size_t column = first_column_ + time_role;
    if (is_positional_[value_role] && has_numbers_in_range(column, 0, 99)) {
      throw make_column_error(column,
                              fmt::format("{} is too small for a time, so it may be the rating, or its "
                                          "digits after a decimal comma",
                                          quote_for_message(data_[0][column])));
    }
    const auto is_text = [](std::string_view field) { return !has_digit(field); };
    if (!data_.empty() && all_in_column(data_, column, is_text)) columns_[time_role].reset();
  }

  std::span<const std::string> header_;
  std::span<const std::string> names_;
  std::size_t column_count_;
  std::size_t first_column_;  // 1 if the header marks the first column as an index
  SampleRows data_;
  const Schema& schema_;
  const ReadOptions& options_;
  Location location_;
  std::array<std::optional<std::size_t>, 4> columns_{};
  std::array<bool, 4> is_decided_{};
  std::array<bool, 4> is_positional_{};
  std::optional<Error> time_error_;
};

}  // namespace cfcomm::detail::text
