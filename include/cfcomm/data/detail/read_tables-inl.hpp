#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/detail/text/id_list.hpp>
#include <cfcomm/data/detail/text/id_normalization.hpp>
#include <cfcomm/data/detail/text/record_parser.hpp>
#include <cfcomm/data/read_tables.hpp>

namespace cfcomm {
namespace detail::text {

using IdPair = std::pair<std::string, std::string>;

/// Calls `visit(record, tokenizer)` for each remaining record, in input order.
inline RowCounts read_records(BlockReader& blocks, const RecordParser& parser,
                              FunctionRef<void(const Record&, const Tokenizer&)> visit) {
  RowCounts counts;
  for_each_block(blocks, parser.get_layout().separator, [&](Tokenizer& tokenizer) {
    parser.parse_block(tokenizer, counts, [&](const Record& record) { visit(record, tokenizer); });
  });
  return counts;
}

/// Normalizes both columns and removes the pairs with a null id. Returns their number.
inline std::size_t normalize_pairs(std::vector<IdPair>& pairs, const Location& first,
                                   const Location& second) {
  normalize_ids(pairs, first, &IdPair::first);
  normalize_ids(pairs, second, &IdPair::second);
  return std::erase_if(pairs, [](const IdPair& pair) { return pair.first.empty() || pair.second.empty(); });
}

/// Removes the edges with a null id, and the nodes that have no other edge. Returns the number of such edges.
inline std::size_t remove_null_edges(EdgeList& list) {
  const Index null_index = find_null_index(list.nodes);
  if (null_index == no_index) return 0;
  const std::size_t removed_count = std::erase_if(
      list.edges, [&](const Edge& edge) { return edge.from == null_index || edge.to == null_index; });
  std::vector<bool> is_used(list.nodes.size());
  for (const Edge& edge : list.edges) is_used[edge.from] = is_used[edge.to] = true;
  const std::vector<Index> index_map = remove_unused_ids(list.nodes, is_used);
  for (Edge& edge : list.edges) edge = {index_map[edge.from], index_map[edge.to], edge.weight};
  return removed_count;
}

/// Whether the first edge may be a header of unknown names: two words that form the only isolated edge.
inline bool may_start_with_header(const EdgeList& list) {
  constexpr std::size_t min_edge_count = 6;
  constexpr std::size_t min_name_length = 2;
  const auto is_word = [&](Index node) {
    return list.nodes[node].size() >= min_name_length && !has_digit(list.nodes[node]);
  };
  if (list.edges.size() < min_edge_count || !is_word(list.edges[0].from) || !is_word(list.edges[0].to))
    return false;
  std::vector<std::size_t> degrees(list.nodes.size());
  for (const Edge& edge : list.edges) {
    ++degrees[edge.from];
    if (edge.to != edge.from) ++degrees[edge.to];
  }
  const auto is_isolated = [&](const Edge& edge) { return degrees[edge.from] == 1 && degrees[edge.to] == 1; };
  return is_isolated(list.edges[0]) && std::none_of(list.edges.begin() + 1, list.edges.end(), is_isolated);
}

inline IdList read_id_rows(BlockReader& blocks, const IdListLayout& layout, const ReadOptions& options) {
  const std::size_t user_column = layout.user_column.value_or(layout.id_column);
  std::vector<IdPair> rows;  // (user, id); in a global list the user is a copy of the id
  IdList list;
  for_each_block(blocks, layout.separator, [&](Tokenizer& tokenizer) {
    while (tokenizer.read_row()) {
      const Fields fields = tokenizer.get_fields();
      if (std::equal(fields.begin(), fields.end(), layout.header.begin(), layout.header.end())) continue;
      if (const std::size_t min_width = std::max(user_column, layout.id_column) + 1;
          fields.size() < min_width) {
        throw make_error(tokenizer.locate(fields.size()),
                         fmt::format("the row has {} of {} columns", fields.size(), min_width));
      }
      if (fields[user_column].empty() || fields[layout.id_column].empty()) {
        ++list.skipped.null_id_count;
      } else {
        rows.emplace_back(fields[user_column], fields[layout.id_column]);
      }
    }
  });
  if (!options.verbatim_ids) {
    list.skipped.null_id_count +=
        normalize_pairs(rows, {blocks.get_path(), 0, user_column}, {blocks.get_path(), 0, layout.id_column});
  }
  for (auto& [user, id] : rows) {
    if (layout.user_column) list.users.push_back(std::move(user));
    list.ids.push_back(std::move(id));
  }
  return list;
}

}  // namespace detail::text

CFCOMM_INLINE IdList read_id_list(const TextInput& input, const ReadOptions& options) {
  using namespace detail::text;
  BlockReader blocks(input);
  const IdListLayout layout = detect_id_list_layout(blocks, options);
  return read_id_rows(blocks, layout, options);
}

CFCOMM_INLINE std::vector<std::string> read_ids(const TextInput& input, const ReadOptions& options) {
  using namespace detail::text;
  BlockReader blocks(input);
  const IdListLayout layout = detect_id_list_layout(blocks, options);
  if (layout.user_column) {
    throw make_error(
        {input.name(), layout.first_line, *layout.user_column},
        "the list has a user column and an item column, so it is not one list of ids",
        {ErrorCode::ambiguous_input, "columns", "to only the item column to read it for all users"});
  }
  return read_id_rows(blocks, layout, options).ids;
}

CFCOMM_INLINE PairsFile read_pairs_file(const TextInput& input, const ReadOptions& options) {
  using namespace detail::text;
  BlockReader blocks(input);
  const RecordParser parser(blocks, pairs_schema, options);
  std::vector<IdPair> pairs;
  RowCounts counts = read_records(blocks, parser, [&](const Record& record, const Tokenizer&) {
    pairs.emplace_back(record.user, record.item);
  });
  if (!options.verbatim_ids) {
    const Layout& layout = parser.get_layout();
    counts.skipped.null_id_count +=
        normalize_pairs(pairs, parser.locate_column(layout.user), parser.locate_column(layout.item));
  }
  parser.check_totals(counts, pairs.size());
  return {std::move(pairs), counts.skipped};
}

CFCOMM_INLINE std::vector<std::pair<std::string, std::string>> read_pairs(const TextInput& input,
                                                                          const ReadOptions& options) {
  return read_pairs_file(input, options).pairs;
}

CFCOMM_INLINE EdgeList read_edges(const TextInput& input, const ReadOptions& options) {
  using namespace detail::text;
  BlockReader blocks(input);
  const RecordParser parser(blocks, edges_schema, options);
  const Layout& layout = parser.get_layout();
  detail::IdTable<std::string> nodes;
  EdgeList list;
  RowCounts counts = read_records(blocks, parser, [&](const Record& record, const Tokenizer& tokenizer) {
    if (layout.rating && !std::isfinite(record.value)) {
      throw make_error(tokenizer.locate(*layout.rating),
                       fmt::format("a weight must be finite, got {}", record.value),
                       {ErrorCode::invalid_input});
    }
    list.edges.push_back({nodes.add(record.user), nodes.add(record.item), layout.rating ? record.value : 1});
  });
  std::vector<std::string> ids = std::move(nodes).release();
  if (!options.verbatim_ids) normalize_ids(ids, parser.locate_column(layout.user));
  std::vector<Index> index_map;
  list.nodes = detail::build_sorted_id_map(std::move(ids), index_map);
  for (Edge& edge : list.edges) edge = {index_map[edge.from], index_map[edge.to], edge.weight};
  counts.skipped.null_id_count += remove_null_edges(list);
  parser.check_totals(counts, list.edges.size());
  if (!options.header && layout.header.empty() && !layout.rating && may_start_with_header(list)) {
    throw make_error(
        parser.locate(0),
        fmt::format("{} and {} occur in no other row, so they may be a header or an isolated edge",
                    quote_for_message(list.nodes[list.edges[0].from]),
                    quote_for_message(list.nodes[list.edges[0].to])),
        ambiguous_header);
  }
  list.skipped = counts.skipped;
  return list;
}

CFCOMM_INLINE Labels read_labels(const TextInput& input, const ReadOptions& options) {
  using namespace detail::text;
  struct LabelRow {
    std::string id;
    std::string text;
    std::uint64_t line;
  };
  BlockReader blocks(input);
  const RecordParser parser(blocks, labels_schema, options);
  std::vector<LabelRow> rows;
  RowCounts counts = read_records(blocks, parser, [&](const Record& record, const Tokenizer& tokenizer) {
    rows.push_back({std::string(record.user), std::string(record.item), tokenizer.locate(0).line});
  });
  if (!options.verbatim_ids)
    normalize_ids(rows, parser.locate_column(parser.get_layout().user), &LabelRow::id);
  counts.skipped.null_id_count += std::erase_if(rows, [](const LabelRow& row) { return row.id.empty(); });
  parser.check_totals(counts, rows.size());

  std::vector<std::string> ids;
  ids.reserve(rows.size());
  for (LabelRow& row : rows) ids.push_back(std::move(row.id));
  std::vector<Index> index_map;
  Labels labels{.ids = detail::build_sorted_id_map(std::move(ids), index_map), .skipped = counts.skipped};
  labels.texts.resize(labels.ids.size());
  std::vector<bool> has_text(labels.ids.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Index index = index_map[i];
    if (has_text[index] && labels.texts[index] != rows[i].text) {
      throw make_error({input.name(), rows[i].line, parser.get_layout().item},
                       fmt::format("the id {} already has the text {}", quote_for_message(labels.ids[index]),
                                   quote_for_message(labels.texts[index])),
                       {ErrorCode::invalid_input});
    }
    has_text[index] = true;
    labels.texts[index] = std::move(rows[i].text);
  }
  return labels;
}

}  // namespace cfcomm
