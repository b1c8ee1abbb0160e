#pragma once

// Null markers and floating-point spellings in an id column. Both depend on whether all other ids of the
// column are integers, so they are resolved after parsing, once per distinct id.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/detail/text/location.hpp>
#include <cfcomm/data/detail/text/numbers.hpp>
#include <cfcomm/data/ids.hpp>

namespace cfcomm::detail::text {

inline bool is_integer(std::string_view id) { return is_digits(id.starts_with('-') ? id.substr(1) : id); }

/// The integer that `id` spells in floating-point notation, such as 7.0 or 1e+05; nothing for any other id.
/// @throws Error If the notation has probably lost digits, as a spreadsheet's 9.78044E+12 has.
inline std::optional<std::string> parse_float_id(std::string_view id, const Location& location) {
  constexpr std::size_t rounded_digit_count = 6;  // the default precision of printf and spreadsheets
  constexpr std::size_t max_exact_exponent = 10;  // spreadsheets round from 1E+11
  const std::size_t integer_end =
      std::min(id.find_first_not_of("0123456789", id.starts_with('-') ? 1 : 0), id.size());
  std::string digits(id.substr(0, integer_end));
  std::string_view fraction = id.substr(integer_end);
  if (!is_integer(digits) || is_ambiguous_number(id)) return std::nullopt;

  std::size_t exponent = 0;
  if (const std::size_t mark = fraction.find_first_of("eE"); mark != std::string_view::npos) {
    const std::string_view suffix = fraction.substr(mark + 1);
    if (!suffix.starts_with('+') || suffix.size() > 3 || !is_digits(suffix.substr(1))) return std::nullopt;
    exponent = parse_exactly<std::size_t>(suffix.substr(1)).value_or(0);
    fraction = fraction.substr(0, mark);
  }
  if (!fraction.empty()) {
    if (!fraction.starts_with('.') || !is_digits(fraction.substr(1))) return std::nullopt;
    fraction.remove_prefix(1);
  }
  if (fraction.find_first_not_of('0', exponent) != std::string_view::npos) return std::nullopt;
  if (exponent > fraction.size() &&
      (exponent > max_exact_exponent || fraction.size() + 1 >= rounded_digit_count)) {
    throw make_error(
        location,
        fmt::format("the id {} is rounded in scientific notation, so distinct ids may have become "
                    "equal; export the column as text",
                    quote_for_message(id)),
        {ErrorCode::ambiguous_input, "verbatim_ids", "to read the ids as they are"});
  }
  digits += fraction.substr(0, exponent);
  digits.append(exponent - std::min(exponent, fraction.size()), '0');
  return digits;
}

/// Clears the null ids of one column, and rewrites its floating-point and grouped ids as plain integers.
/// @param get_id Returns a reference to the id of an element of `elements`.
template <class Elements, class GetId = std::identity>
void normalize_ids(Elements& elements, const Location& location, GetId get_id = {}) {
  std::vector<std::pair<std::string*, std::string>> replacements;
  bool has_number = false;
  bool has_text = false;
  bool has_grouped_id = false;
  bool has_ungrouped_id = false;
  for (auto& element : elements) {
    std::string& id = std::invoke(get_id, element);
    if (id == "\\N") id.clear();
    if (id.empty()) continue;
    if (is_integer(id)) {
      has_number = true;
      has_ungrouped_id |= id.size() > 3;
    } else if (has_text && !id.contains('+')) {
      continue;  // only a rounded id could still matter
    } else if (std::optional<std::string> integer = parse_float_id(id, location)) {
      has_number = true;
      replacements.emplace_back(&id, std::move(*integer));
    } else if (std::optional<std::string> digits = remove_digit_groups(id)) {
      has_grouped_id = true;
      has_number |= !id.ends_with(".000");  // on its own, 7.000 could be 7 or 7000
      replacements.emplace_back(&id, std::move(*digits));
    } else if (is_null_marker(id) || equals_ignoring_case(id, "nan")) {
      replacements.emplace_back(&id, "");
    } else {
      has_text = true;
    }
  }
  if (!has_number || has_text || (has_grouped_id && has_ungrouped_id)) return;
  for (auto& [id, replacement] : replacements) *id = std::move(replacement);
}

/// The index of the id that `normalize_ids` cleared, which sorts first; `no_index` if there is none.
inline Index find_null_index(const IdMap<std::string>& ids) {
  return ids.size() > 0 && ids[0].empty() ? 0 : no_index;
}

/// Removes the ids that only skipped rows had, and returns the new index of each old one.
inline std::vector<Index> remove_unused_ids(IdMap<std::string>& ids, const std::vector<bool>& is_used) {
  std::vector<std::string> used_ids;
  std::vector<Index> index_map(ids.size());
  for (Index index = 0; index < ids.size(); ++index) {
    index_map[index] = static_cast<Index>(used_ids.size());
    if (is_used[index]) used_ids.push_back(ids[index]);
  }
  ids = IdMap<std::string>(std::move(used_ids));
  return index_map;
}

}  // namespace cfcomm::detail::text
