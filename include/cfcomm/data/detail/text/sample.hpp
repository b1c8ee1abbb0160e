#pragma once

// The first rows of a file, and the detection of its separator from them.

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/detail/text/column_names.hpp>
#include <cfcomm/data/detail/text/numbers.hpp>
#include <cfcomm/data/detail/text/tokenizer.hpp>

namespace cfcomm::detail::text {

/// The layout is detected from this many rows.
inline constexpr std::size_t max_sample_rows = 200;
/// The header must be among this many rows.
inline constexpr std::size_t max_preamble_rows = 20;

/// Whether a row whose first field is `field` is a comment, or Excel's declaration of the separator.
inline bool starts_comment(std::string_view field) {
  return field == "#" || field == "%" || field.starts_with("# ") || field.starts_with("% ") ||
         field.starts_with("sep=");
}

struct SampleRow {
  std::vector<std::string> fields;
  std::uint64_t line;
  const char* begin;  ///< The row's first byte in the block.

  /// The field in `column`; empty beyond the end of the row.
  std::string_view operator[](std::size_t column) const {
    return column < fields.size() ? std::string_view(fields[column]) : std::string_view();
  }

  template <class Predicate>
  std::size_t count_fields(Predicate predicate) const {
    std::size_t count = 0;
    for (const std::string_view field : fields) count += predicate(field) ? 1U : 0U;
    return count;
  }

  std::size_t count_nonempty() const {
    return count_fields([](std::string_view field) { return !field.empty(); });
  }

  /// The number of roles of `schema` that some field names.
  std::size_t count_named_roles(const Schema& schema) const {
    std::size_t count = 0;
    for (const RoleNames& names : schema.names) {
      count += count_fields([&](std::string_view field) { return is_role_name(field, names); }) > 0 ? 1U : 0U;
    }
    return count;
  }

  bool starts_with_quote() const { return *begin == '"'; }
  bool is_comment() const { return starts_comment(fields[0]); }
};

using SampleRows = std::span<const SampleRow>;

template <class Predicate>
bool all_rows(SampleRows rows, Predicate predicate) {
  for (const SampleRow& row : rows) {
    if (!predicate(row)) return false;
  }
  return true;
}

template <class Predicate>
bool all_in_column(SampleRows rows, std::size_t column, Predicate predicate) {
  return all_rows(rows, [&](const SampleRow& row) { return predicate(row[column]); });
}

inline bool column_contains(SampleRows rows, std::size_t column, std::string_view value) {
  return !all_in_column(rows, column, [&](std::string_view field) { return field != value; });
}

inline bool is_column_empty(SampleRows rows, std::size_t column) {
  return all_in_column(rows, column, [](std::string_view field) { return field.empty(); });
}

/// Whether `column` has a field that satisfies `predicate`, and otherwise only missing values.
template <class Predicate>
bool column_satisfies(SampleRows rows, std::size_t column, Predicate predicate) {
  const auto is_missing = [](std::string_view field) { return field.empty() || is_null_marker(field); };
  return !all_in_column(rows, column, is_missing) && all_in_column(rows, column, [&](std::string_view field) {
    return is_missing(field) || predicate(field);
  });
}

inline bool are_distinct(std::vector<std::string_view> values) {
  std::sort(values.begin(), values.end());
  return std::adjacent_find(values.begin(), values.end()) == values.end();
}

inline bool is_column_distinct(SampleRows rows, std::size_t column) {
  std::vector<std::string_view> values;
  for (const SampleRow& row : rows) values.push_back(row[column]);
  return are_distinct(std::move(values));
}

/// The most frequent number of fields; the larger in a tie.
inline std::size_t find_modal_width(SampleRows rows) {
  std::pair<std::ptrdiff_t, std::size_t> best{0, 0};
  for (const SampleRow& row : rows) {
    if (row.fields.size() == best.second) continue;
    const auto has_same_width = [&](const SampleRow& other) {
      return other.fields.size() == row.fields.size();
    };
    best = std::max(best, {std::count_if(rows.begin(), rows.end(), has_same_width), row.fields.size()});
  }
  return best.second;
}

/// The numeric fields of `row`, up to three. Attributes include lists of numbers, so for them only the first
/// field counts, if it contains no other separator.
inline std::size_t count_plausible_fields(const SampleRow& row, const Schema& schema) {
  if (schema.kind != TableKind::attributes) return std::min<std::size_t>(row.count_fields(is_number), 3);
  return row[0].find_first_of("\t,;|") == std::string_view::npos && !row[0].contains("::") ? 1 : 0;
}

/// The evidence for a separator, compared lexicographically.
struct SeparatorScore {
  bool splits_rows = false;     ///< It splits at least half of the rows.
  bool has_header = false;      ///< It yields a row of known column names.
  std::size_t field_count = 0;  ///< The sum of `count_plausible_fields`.
  bool is_rectangular = false;  ///< All rows have the same width.

  auto operator<=>(const SeparatorScore&) const = default;
};

/// The first rows of a block, split by one separator.
struct Sample {
  std::string separator;
  std::vector<SampleRow> rows{};
  std::optional<Error> error{};  ///< The error that ended the sample early, if any.

  Sample(const Block& block, std::string_view field_separator) : separator(field_separator) {
    Tokenizer tokenizer(block, separator);
    try {
      while (rows.size() < max_sample_rows && tokenizer.read_row()) {
        const Fields fields = tokenizer.get_fields();
        rows.push_back({{fields.begin(), fields.end()}, tokenizer.locate(0).line, tokenizer.get_row_begin()});
      }
    } catch (const Error& thrown) {
      error = thrown;
    }
  }

  SeparatorScore compute_score(const Schema& schema) const {
    const std::size_t width = find_modal_width(rows);
    const std::size_t tab_bonus = separator == "\t" ? 1 : 0;  // tabs do not occur inside text
    std::size_t row_count = 0;
    std::size_t split_count = 0;
    std::size_t modal_width_count = 0;
    SeparatorScore score;
    for (const SampleRow& row : rows) {
      if (row.is_comment()) continue;
      ++row_count;
      if (row.count_nonempty() < 2) continue;
      ++split_count;
      score.has_header = score.has_header || (row_count <= max_preamble_rows && !has_digit(row[0]) &&
                                              row.count_named_roles(schema) >= 2);
      score.field_count += count_plausible_fields(row, schema) + tab_bonus;
      modal_width_count += row.fields.size() == width ? 1U : 0U;
    }
    score.splits_rows = split_count > 0 && (score.has_header || 2 * split_count >= row_count);
    score.is_rectangular = modal_width_count == row_count && !error;
    return score;
  }
};

/// Whether rows that a comma or a tab splits in two are three or four space-separated fields: "7 12 3,5".
inline bool is_space_separated(const Sample& best, const Sample& by_spaces) {
  const auto is_rating_row = [&](const SampleRow& row) {
    if (row.fields.size() < 3 || row.fields.size() > 4 || !is_number(row[2])) return false;
    return best.separator == "," ? !row[0].contains(',') && !row[1].contains(',')
                                 : is_number(row[0]) && is_number(row[1]);
  };
  const SampleRows rows = by_spaces.rows;
  return (best.separator == "," || best.separator == "\t") && find_modal_width(best.rows) <= 2 &&
         !rows.empty() && all_rows(rows.subspan(rows.size() > 1 ? 1 : 0), is_rating_row);
}

/// The sample under `separator`, or if that is empty under the separator with the highest score. Spaces are
/// tried last, because ids and titles contain them.
inline Sample take_sample(const Block& block, const Schema& schema, std::string_view separator) {
  if (!separator.empty()) return {block, separator};
  Sample best(block, "\t");
  SeparatorScore best_score = best.compute_score(schema);
  for (const std::string_view candidate : {"::", ";", "|", ","}) {
    if (!block.text.contains(candidate)) continue;
    Sample sample(block, candidate);
    const SeparatorScore score = sample.compute_score(schema);
    if (score <= best_score) continue;
    best = std::move(sample);
    best_score = score;
  }
  if (best_score.is_rectangular && find_modal_width(best.rows) > 2) return best;
  if (best_score.splits_rows && schema.kind == TableKind::attributes) {
    // In "7 Action|Comedy" the pipe separates the elements of a list.
    const auto has_space = [](std::string_view field) { return field.contains(' '); };
    return best.separator == "|" && all_in_column(best.rows, 0, has_space) ? Sample(block, " ") : best;
  }
  Sample by_spaces(block, " ");
  const SeparatorScore score = by_spaces.compute_score(schema);
  const bool is_better = !best_score.is_rectangular && score > best_score &&
                         find_modal_width(by_spaces.rows) > 2 &&
                         (score.is_rectangular || (score.has_header && !best_score.has_header));
  const bool use_spaces =
      best_score.splits_rows ? is_better || is_space_separated(best, by_spaces) : score.splits_rows;
  return use_spaces ? by_spaces : best;
}

}  // namespace cfcomm::detail::text
