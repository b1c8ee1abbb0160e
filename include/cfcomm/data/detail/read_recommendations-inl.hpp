#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/detail/text/id_normalization.hpp>
#include <cfcomm/data/detail/text/record_parser.hpp>
#include <cfcomm/data/read_recommendations.hpp>

namespace cfcomm {
namespace detail::text {

struct RecommendationRow {
  std::string user;
  std::string item;
  double sort_key;  ///< Ascending within a list.
};

/// The first column whose name is one of `names`, a list for `contains_word`.
inline std::optional<std::size_t> find_header_column(const Layout& layout, std::string_view names) {
  for (std::size_t column = 0; column < layout.header.size(); ++column) {
    if (contains_word(names, normalize_name(layout.header[column]))) return column;
  }
  return std::nullopt;
}

inline double parse_sort_key(const Tokenizer& tokenizer, std::size_t column) {
  const Fields fields = tokenizer.get_fields();
  const std::string_view field = column < fields.size() ? fields[column] : std::string_view();
  const std::optional<double> number = parse_exactly<double>(field);
  if (number && !std::isnan(*number)) return *number;
  throw make_error(tokenizer.locate(column),
                   fmt::format("a rank or a score must be a number, got {}", quote_for_message(field)));
}

}  // namespace detail::text

CFCOMM_INLINE RecommendationsFile read_recommendations(const TextInput& input, const ReadOptions& options) {
  using namespace detail::text;
  BlockReader blocks(input);
  const RecordParser parser(blocks, pairs_schema, options);
  const Layout& layout = parser.get_layout();
  if (layout.format == FileFormat::table && layout.header.empty() && layout.columns > 2 &&
      options.columns.item.text.empty()) {
    throw make_error(parser.locate(2),
                     "without a header, this column could hold items, ranks or scores; add one such as "
                     "\"user,item,score\"",
                     {ErrorCode::ambiguous_input});
  }
  const std::optional<std::size_t> rank_column = find_header_column(layout, " rank position ");
  const std::optional<std::size_t> score_column = find_header_column(layout, " score prediction rating ");

  std::vector<RecommendationRow> rows;
  RowCounts counts;
  for_each_block(blocks, layout.separator, [&](Tokenizer& tokenizer) {
    parser.parse_block(tokenizer, counts, [&](const Record& record) {
      const double sort_key = rank_column    ? parse_sort_key(tokenizer, *rank_column)
                              : score_column ? -parse_sort_key(tokenizer, *score_column)
                                             : 0;
      rows.push_back({std::string(record.user), std::string(record.item), sort_key});
    });
  });
  if (!options.verbatim_ids) {
    normalize_ids(rows, parser.locate_column(layout.user), &RecommendationRow::user);
    normalize_ids(rows, parser.locate_column(layout.item), &RecommendationRow::item);
  }
  counts.skipped.null_id_count +=
      std::erase_if(rows, [](const RecommendationRow& row) { return row.user.empty() || row.item.empty(); });
  parser.check_totals(counts, rows.size());

  std::stable_sort(rows.begin(), rows.end(), [](const RecommendationRow& a, const RecommendationRow& b) {
    return a.user != b.user ? IdTraits<std::string>::less(a.user, b.user) : a.sort_key < b.sort_key;
  });
  RecommendationsFile file{.skipped = counts.skipped};
  for (RecommendationRow& row : rows) {
    if (file.lists.empty() || file.lists.back().first != row.user) file.lists.emplace_back().first = row.user;
    file.lists.back().second.push_back(std::move(row.item));
  }
  return file;
}

}  // namespace cfcomm
