#pragma once

// One column of an attribute file, and the parsers of its values.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/attribute_read_options.hpp>
#include <cfcomm/data/detail/text/location.hpp>
#include <cfcomm/data/detail/text/numbers.hpp>

namespace cfcomm::detail::text {

inline constexpr std::string_view column_types_option = "column_types";
/// The kind of the attributes of all one-hot columns.
inline constexpr std::string_view flag_kind = "flag";

/// Whether a column of `type` gives no attributes of its own.
inline bool is_structural(std::optional<ColumnType> type) {
  using enum ColumnType;
  return type == id || type == kind || type == value || type == ignore;
}

struct ColumnSetting {
  std::string name;  ///< In the header; without one, the column's number.
  std::string kind;
  std::optional<ColumnType> type{};  ///< Empty until it is decided.

  void apply(const TypedColumn& typed) {
    type = typed.type;
    if (!typed.kind.empty()) kind = typed.kind;
  }
};

inline bool is_missing_attribute(std::string_view value) {
  return value.empty() || is_null_marker(value) || equals_ignoring_case(value, "nan") || value == "[]" ||
         value == "(no genres listed)";
}

/// A dictionary-encoded column, without its missing values.
struct ColumnValues {
  struct Cell {
    Index id;
    Index value;
  };

  ColumnSetting setting;
  Location location;
  IdTable<std::string> values{};
  std::vector<std::uint64_t> first_lines{};  ///< Of each value.
  std::vector<Cell> cells{};

  void add(Index id, std::string_view field, std::uint64_t line) {
    if (is_missing_attribute(field)) return;
    cells.push_back({id, values.add(field)});
    if (cells.back().value == first_lines.size()) first_lines.push_back(line);
  }

  std::size_t get_value_count() const { return first_lines.size(); }

  /// The number of distinct values that satisfy `predicate`.
  template <class Predicate>
  std::size_t count_values(Predicate predicate) const {
    std::size_t count = 0;
    for (const std::string_view value : values.ids()) count += predicate(value) ? 1U : 0U;
    return count;
  }

  std::size_t count_containing(std::string_view characters) const {
    return count_values(
        [&](std::string_view value) { return value.find_first_of(characters) < value.size(); });
  }

  template <class Predicate>
  bool has_only(Predicate predicate) const {
    return !cells.empty() && std::all_of(values.ids().begin(), values.ids().end(), predicate);
  }

  /// An error at the first occurrence of `value`. `cause` continues a sentence about the column.
  Error make_value_error(std::string_view value, std::string_view cause, const ErrorFields& fields) const {
    return make_error({location.path, first_lines[values.find(value)], location.column},
                      fmt::format("the column {} has the value {}, {}", quote_for_message(setting.name),
                                  quote_for_message(value), cause),
                      fields);
  }
};

/// Accepts 0 and 1, "false" and "true", and "no" and "yes".
inline std::optional<bool> parse_boolean(std::string_view value) {
  for (const std::string_view spelling : {"0", "0.0", "false", "no"}) {
    if (equals_ignoring_case(value, spelling)) return false;
  }
  for (const std::string_view spelling : {"1", "1.0", "true", "yes"}) {
    if (equals_ignoring_case(value, spelling)) return true;
  }
  return std::nullopt;
}

inline bool is_boolean_column(const ColumnValues& column) {
  return column.has_only([](std::string_view value) { return parse_boolean(value).has_value(); });
}

/// `value` without a currency or a percent sign, as in "$5", "5 €" and "5 USD", and without spaces or
/// apostrophes between groups of digits.
inline std::string extract_number(std::string_view value) {
  constexpr std::size_t code_size = 3;
  if (value.size() > code_size + 1 && value[value.size() - code_size - 1] == ' ' &&
      std::all_of(value.end() - code_size, value.end(), [](char c) { return c >= 'A' && c <= 'Z'; })) {
    value = trim(value.substr(0, value.size() - code_size));
  }
  for (const std::string_view symbol : {"$", "€", "£", "¥", "₹", "%", "\xC2\xA0"}) {
    if (value.starts_with(symbol)) value = trim(value.substr(symbol.size()));
    if (value.ends_with(symbol)) value = trim(value.substr(0, value.size() - symbol.size()));
  }
  const std::string_view integer = value.substr(0, value.find_first_of(".,"));
  return remove_digit_groups(integer).value_or(std::string(integer)).append(value.substr(integer.size()));
}

/// The first run of exactly four digits in `value`, or the year of a date such as 20240131 or of a
/// spreadsheet's day number such as 45322; 0 if there is none.
inline int find_year(std::string_view value) {
  constexpr double days_per_year = 365.25;
  if (value.size() == 5 && is_digits(value))
    return 1900 + static_cast<int>((parse_exactly<int>(value).value_or(0) - 1) / days_per_year);
  if (value.size() == 8 && is_digits(value)) value = value.substr(0, 4);
  while (!value.empty()) {
    const std::size_t digit_count = std::min(value.find_first_not_of("0123456789"), value.size());
    if (digit_count == 4) return parse_exactly<int>(value.substr(0, 4)).value_or(0);
    value.remove_prefix(std::max<std::size_t>(digit_count, 1));
  }
  return 0;
}

/// Whether `value` is the value of a name from `make_number_attribute`.
inline bool is_bin(std::string_view value) {
  const std::size_t dots = value.find("..");
  return dots != std::string_view::npos && parse_exactly<double>(value.substr(0, dots)) &&
         parse_exactly<double>(value.substr(dots + 2));
}

/// Calls `visit(element)` for each element of `value`, which has the type `list` or `comma_list`.
template <class Visit>
void for_each_element(std::string_view value, ColumnType type, Visit visit) {
  const auto unwrap = [](std::string_view text, std::string_view pairs) {
    for (; text.size() >= 2 && !pairs.empty(); pairs.remove_prefix(2)) {
      if (text.front() == pairs[0] && text.back() == pairs[1]) return trim(text.substr(1, text.size() - 2));
    }
    return text;
  };
  const bool has_commas = type == ColumnType::comma_list;
  if (has_commas) value = unwrap(value, "[]{}");
  while (!value.empty()) {
    const std::size_t size = std::min(value.find_first_of(has_commas ? ",;|" : "|"), value.size());
    const std::string_view element = unwrap(trim(value.substr(0, size)), has_commas ? "''\"\"" : "");
    if (!is_missing_attribute(element)) visit(element);
    value.remove_prefix(std::min(size + 1, value.size()));
  }
}

}  // namespace cfcomm::detail::text
