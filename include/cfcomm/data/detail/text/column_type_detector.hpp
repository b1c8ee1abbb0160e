#pragma once

// Detects the type of an attribute column from its name and the set of its values.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <cfcomm/data/detail/text/column_names.hpp>
#include <cfcomm/data/detail/text/column_values.hpp>
#include <cfcomm/data/detail/text/dates.hpp>

namespace cfcomm::detail::text {

// Words in column names, as lists for `contains_word`.
inline constexpr std::string_view code_words =
    " id code zip zipcode postcode postal isbn ean gtin upc sku barcode phone category class subclass group "
    "type "
    "brand occupation department aisle genre tag region country store seller vendor ";
inline constexpr std::string_view quantity_words =
    " price cost amount age weight grams height width length depth volume duration runtime minutes pages "
    "rating "
    "score count votes quantity qty stock income salary budget revenue popularity years discount ";
inline constexpr std::string_view text_words =
    " title description summary overview body text plot synopsis bio about abstract tagline headline ";
inline constexpr std::string_view list_words =
    " tags genres categories keywords labels actors cast authors artists directors interests topics colors "
    "colours languages countries collections ";

/// Whether a word of the column name is in `list`. Words end at punctuation and at the capitals of camel
/// case.
inline bool has_name_word(std::string_view name, std::string_view list) {
  std::string word;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (is_letter(name[i])) word += to_lower(name[i]);
    const bool ends_word = i + 1 == name.size() || !is_letter(name[i + 1]) ||
                           (name[i] == to_lower(name[i]) && name[i + 1] != to_lower(name[i + 1]));
    if (!ends_word) continue;
    if (contains_word(list, word)) return true;
    word.clear();
  }
  return false;
}

/// Whether the values are names such as "genre:Comedy", rather than the values of one kind.
inline bool has_complete_names(const ColumnValues& column) {
  if (contains_word(" attribute attributes feature features token tokens ",
                    normalize_name(column.setting.kind)))
    return true;
  return is_digits(column.setting.name) && column.has_only([](std::string_view value) {
    const std::size_t colon = value.find_first_of(": ");
    return colon < value.size() - 1 && is_letter(value[0]) && value[colon] == ':' &&
           value[colon + 1] != ' ' && value[colon + 1] != '/';
  });
}

/// Whether commas or semicolons separate the elements of a list, rather than occur in values.
inline bool is_comma_list(const ColumnValues& column) {
  const auto is_bracketed = [](std::string_view value) {
    return value.starts_with('[') && value.ends_with(']');
  };
  if (column.has_only(is_bracketed)) return true;
  if (column.count_containing(",;") <= column.count_containing("|")) return false;
  if (has_name_word(column.setting.kind, list_words)) return true;
  // Lists combine few elements in many ways.
  IdTable<std::string> elements;
  for (const std::string_view value : column.values.ids())
    for_each_element(value, ColumnType::comma_list, [&](std::string_view element) { elements.add(element); });
  return elements.ids().size() < column.get_value_count();
}

/// Below this number of cells, distinct values are no evidence that a column has a value per id.
inline constexpr std::size_t min_cells_for_uniqueness = 50;

/// A category that no two ids share relates none, so a column of identifiers is ignored.
inline ColumnType detect_code_type(const ColumnValues& column) {
  const bool is_unique =
      column.cells.size() >= min_cells_for_uniqueness && column.get_value_count() == column.cells.size();
  return is_unique ? ColumnType::ignore : ColumnType::category;
}

/// The type of a column in which most distinct values are numbers; empty for any other.
/// @throws Error If they could be codes or quantities.
inline std::optional<ColumnType> detect_numeric_type(const ColumnValues& column) {
  constexpr std::size_t max_code_count = 32;
  constexpr int min_year = 1800;
  constexpr int max_year = 2100;
  constexpr float min_timestamp = 1e8F;
  std::size_t number_count = 0;
  std::size_t year_count = 0;
  float max_number = 0;
  bool has_date = false;
  bool has_fraction = false;
  bool has_leading_zero = false;
  std::string_view non_number;
  for (const std::string_view value : column.values.ids()) {
    const std::string digits = extract_number(value);
    const std::optional<float> number = has_digit(digits) ? parse_number(digits, '.') : std::nullopt;
    if (!number) {
      if (non_number.empty()) non_number = value;
      continue;
    }
    ++number_count;
    year_count += *number >= min_year && *number <= max_year ? 1U : 0U;
    has_date |= find_year(digits) >= min_year && find_year(digits) <= max_year;
    max_number = std::max(max_number, *number);
    has_fraction |= *number != std::floor(*number) || digits != value;
    has_leading_zero |= digits.size() > 1 && digits[0] == '0' && is_digits(digits);
  }
  const std::string_view kind = column.setting.kind;
  if (2 * number_count <= column.get_value_count()) return std::nullopt;
  if (has_name_word(kind, " year date released ") && has_date) return ColumnType::year;
  if (is_role_name(kind, time_names) && max_number >= min_timestamp) return ColumnType::ignore;
  const bool has_quantity_name = has_name_word(kind, quantity_words) && !has_name_word(kind, " id code ");
  if (!has_quantity_name && (has_leading_zero || has_name_word(kind, code_words)))
    return detect_code_type(column);

  const ErrorFields fields{ErrorCode::ambiguous_input, column_types_option,
                           "to number for quantities, to category for codes, or to ignore"};
  if (has_quantity_name || has_fraction) {
    if (non_number.empty()) return ColumnType::number;
    throw column.make_value_error(
        non_number, "among numbers",
        {fields.code, fields.option, "to category or to ignore, or clear that value"});
  }
  if (year_count == column.get_value_count()) return ColumnType::year;
  if (number_count <= max_code_count || !non_number.empty()) return detect_code_type(column);
  throw make_error(column.location,
                   fmt::format("the {} different integers of the column {} could be quantities or codes",
                               number_count, quote_for_message(column.setting.name)),
                   fields);
}

/// The type of a column of words.
/// @throws Error If its values could be categories or free text.
inline ColumnType detect_word_type(const ColumnValues& column) {
  constexpr double min_phrase_length = 3;  // in words; the names of people and brands are shorter
  constexpr double min_prose_length = 8;
  constexpr double min_unique_share = 0.9;
  const auto value_count = static_cast<double>(column.get_value_count());
  double word_count = value_count;
  for (const std::string_view value : column.values.ids())
    word_count += static_cast<double>(std::ranges::count(value, ' '));
  const double mean_length = word_count / value_count;
  const double unique_share = value_count / static_cast<double>(column.cells.size());
  const std::size_t list_count = column.count_containing("|");

  if (2 * list_count > column.get_value_count()) return ColumnType::list;
  if (is_comma_list(column)) return ColumnType::comma_list;
  const bool is_large = column.cells.size() >= min_cells_for_uniqueness;
  const bool has_category_name =
      has_name_word(column.setting.kind, code_words) || has_name_word(column.setting.kind, list_words);
  if (!has_category_name) {
    if (mean_length >= min_prose_length) return ColumnType::text;
    if (unique_share >= min_unique_share && mean_length >= min_phrase_length) return ColumnType::text;
    if (is_large && unique_share > 0.5 && mean_length >= min_phrase_length) {
      throw make_error(
          column.location,
          fmt::format("the column {}, with {} different values in {} rows, could hold categories or "
                      "free text",
                      quote_for_message(column.setting.name), column.get_value_count(), column.cells.size()),
          {ErrorCode::ambiguous_input, column_types_option, "to category, text or ignore for it"});
    }
  }
  if (list_count > 0) return ColumnType::list;
  const ColumnType type = detect_code_type(column);
  return type == ColumnType::ignore && column.count_containing(" ") > 0 ? ColumnType::text : type;
}

/// @throws Error If the column is ambiguous.
inline ColumnType detect_column_type(const ColumnValues& column) {
  const std::string_view kind = column.setting.kind;
  const auto is_link = [](std::string_view value) {
    return value.starts_with("http://") || value.starts_with("https://");
  };
  if (column.cells.empty() || 2 * column.count_values(is_link) > column.get_value_count())
    return ColumnType::ignore;
  const bool is_own_name =
      normalize_name(kind).ends_with("name") &&
      (normalize_name(kind) == "name" || has_name_word(kind, " item product movie book "));
  if ((has_name_word(kind, text_words) || is_own_name) && !has_name_word(kind, code_words) &&
      !has_name_word(kind, quantity_words)) {
    return ColumnType::text;
  }
  if (const std::optional<ColumnType> type = detect_numeric_type(column)) return *type;
  const auto is_date = [](std::string_view value) { return find_year(value) != 0 && parse_date(value); };
  if (2 * column.count_values(is_date) > column.get_value_count()) return ColumnType::year;
  return detect_word_type(column);
}

}  // namespace cfcomm::detail::text
