#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/core/detail/row_truncator.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/link/links.hpp>
#include <cfcomm/predict/attributes/detail/attribute_index.hpp>
#include <cfcomm/predict/term.hpp>

namespace cfcomm::detail {

/// The weight of the attributes of a node with `entry_count` entries; see `AttributeOptions`.
inline float compute_fade(Index entry_count, double half_life) {
  constexpr double max_half_life_count = 9;
  if (entry_count == 0) return 1;
  return entry_count > max_half_life_count * half_life
             ? 0
             : static_cast<float>(half_life / (half_life + entry_count));
}

/// An item with entries has other evidence, and such items are many, so it gets fewer edges.
inline Index get_neighbour_count(const AttributeOptions& options, bool has_entries) {
  constexpr Index max_rated_item_count = 100;
  return options.side == Side::item && has_entries ? std::min(options.neighbours, max_rated_item_count)
                                                   : options.neighbours;
}

/// `get_neighbour_count`, lowered so that the edges of `source_count` items stay within a fixed budget.
/// @param candidate_count The number of items with entries, since only those are neighbours.
inline Index limit_neighbour_count(const AttributeOptions& options, bool has_entries, Index source_count,
                                   Index candidate_count) {
  constexpr Index max_edge_count = 10'000'000;  // for the items without entries, and for the others
  constexpr Index min_neighbour_count = 5;
  return std::min({get_neighbour_count(options, has_entries), candidate_count,
                   std::max(max_edge_count / (source_count + 1), min_neighbour_count)});
}

/// Per row, for the items without entries and again for the others.
inline constexpr Index max_attribute_link_count = 100;

/// The factor that turns the similarities of `neighbours` into edge weights. It is between their sum, which
/// favours nodes with common attributes, and their mean, which ignores how similar the neighbours are.
inline float compute_edge_factor(std::span<const Entry> neighbours) {
  float sum = 0;
  for (const Entry neighbour : neighbours) sum += neighbour.value;
  return 1 / std::sqrt(sum);
}

/// Rows from items with entries to the items that are scored by their attributes.
struct AttributeGraphs {
  Graph edges{};  ///< To the items of which the row's item is an attribute neighbour.
  Graph links{};  ///< To the items that have an attribute neighbour among the links of the row's item.
};

/// Keeps the `count` largest entries for items without entries, and as many for the others, so that the
/// second group, which has other evidence, cannot displace the first.
inline void truncate_attribute_row(std::vector<Entry>& row, std::size_t count,
                                   std::span<const Summary> items) {
  if (row.size() > count) {
    const auto rated = std::ranges::partition(row, [&](Entry entry) { return items[entry.index].seen == 0; });
    const std::span<Entry> kept_new = partition_top_k(std::span(row.begin(), rated.begin()), count);
    const std::span<Entry> kept_rated = partition_top_k(std::span(rated), count);
    row.erase(rated.begin() + std::ssize(kept_rated), row.end());
    row.erase(row.begin() + std::ssize(kept_new), row.end() - std::ssize(kept_rated));
  }
  if (!std::ranges::is_sorted(row, {}, &Entry::index)) sort_by_index(row);
}

/// @param item_weights The factor on each item's edges; items with 0 get no edges.
inline Graph build_attribute_edges(const Training& training, const AttributeIndex& index,
                                   const AttributeOptions& options, std::span<const float> item_weights,
                                   const Execution& execution) {
  constexpr std::size_t max_row_size = 4096;  // bounds a query's work per item of the user
  const std::span<const Summary> items = training.profiles().summaries(Side::item);
  const Index item_count = training.ratings().items();
  const Index candidate_count =
      item_count - static_cast<Index>(std::ranges::count(items, 0U, &Summary::seen));
  double edge_count = 0;
  const auto choose_neighbour_count = [&](bool has_entries) {
    Index source_count = 0;
    for (Index item = 0; item < item_count; ++item)
      source_count += Index{item_weights[item] > 0 && (items[item].seen > 0) == has_entries};
    const Index count = limit_neighbour_count(options, has_entries, source_count, candidate_count);
    edge_count += static_cast<double>(source_count) * count;
    return count;
  };
  const Index new_count = choose_neighbour_count(false);
  const Index rated_count = choose_neighbour_count(true);
  require_memory(execution, 2 * edge_count * sizeof(Entry), "the attribute edges",
                 "give attributes for fewer items");

  PerWorker<Workspace> workspaces(execution);
  const auto fill_outgoing = [&](unsigned worker, Index item, std::vector<Entry>& row) {
    if (item_weights[item] == 0) return;
    index.find_neighbours(training.attributes(Side::item).get_attributes(item), item,
                          items[item].seen > 0 ? rated_count : new_count, workspaces.get(worker), row);
    const float factor = item_weights[item] * compute_edge_factor(row);
    for (Entry& edge : row) edge.value *= factor;
  };
  const SparseRows incoming =
      build_rows(execution, {"attributes", item_count, 256}, item_count, fill_outgoing).transposed(execution);
  return Graph(build_rows(execution, make_row_loop(incoming), item_count,
                          [&](unsigned, Index item, std::vector<Entry>& row) {
                            row.assign(incoming[item].begin(), incoming[item].end());
                            truncate_attribute_row(row, max_row_size, items);
                          }));
}

/// The predicted item links of `terms`; if they have none, the first graph of measured similarities.
inline std::vector<const Graph*> find_item_graphs(std::span<const Term* const> terms) {
  std::vector<const Graph*> links;
  std::vector<const Graph*> measured;
  for (const Term* const term : terms) {
    const auto* const graph_term = dynamic_cast<const GraphTerm*>(term);
    if (graph_term == nullptr || graph_term->side() != Side::item) continue;
    if (graph_term->links().graph.entries() > 0) links.push_back(&graph_term->links().graph);
    if (measured.empty() && graph_term->graph().entries() > 0) measured.push_back(&graph_term->graph());
  }
  return links.empty() ? measured : links;
}

/// The product of the mean of `graphs`, with rows that sum to 1, and `edges`.
inline Graph build_attribute_links(const Training& training, std::span<const Graph* const> graphs,
                                   const Graph& edges, const Execution& execution) {
  constexpr std::size_t max_path_count = 50;  // per item and graph
  struct Scratch {
    SparseAccumulator<float> sums;
    std::vector<Entry> paths;
    RowTruncator truncator;
  };
  PerWorker<Scratch> scratch(execution);
  const auto fill_row = [&](unsigned worker, Index item, std::vector<Entry>& row) {
    auto& [sums, paths, truncator] = scratch.get(worker);
    sums.reset(edges.size());
    for (const Graph* const graph : graphs) {
      paths.assign((*graph)[item].begin(), (*graph)[item].end());
      std::erase_if(paths, [&](Entry path) { return path.value <= 0 || path.index >= edges.size(); });
      truncator.truncate(paths, max_path_count);
      float total = 0;
      for (const Entry path : paths) total += path.value * static_cast<float>(graphs.size());
      for (const auto [neighbour, weight] : paths) {
        for (const auto [target, value] : edges[neighbour])
          sums.get_or_insert(target) += weight / total * value;
      }
    }
    for (const Index target : sums.get_indices()) {
      if (target != item) row.push_back({target, sums[target]});
    }
    truncate_attribute_row(row, max_attribute_link_count, training.profiles().summaries(Side::item));
  };
  return Graph(build_rows(execution, {"attributes", edges.size(), 256}, edges.size(), fill_row));
}

}  // namespace cfcomm::detail
