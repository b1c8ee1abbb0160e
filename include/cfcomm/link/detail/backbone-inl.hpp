#pragma once

#include <vector>

#include <cfcomm/community/detail/preconditions.hpp>
#include <cfcomm/core/detail/graph_algorithms.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/link/backbone.hpp>
#include <cfcomm/link/detail/backbone_edges.hpp>

namespace cfcomm {
namespace detail {

/// Keeps the edges that are among the top `max_degree` at both endpoints. All weights are above 0.
inline Graph limit_degree(const Graph& graph, Index max_degree, const Execution& execution) {
  std::vector<Entry> thresholds(graph.size());  // the last edge of each node's top-k; weight 0 keeps all
  parallel_for(execution, make_row_loop(graph), [&](Chunk chunk) {
    std::vector<Entry> row;
    for (auto node = static_cast<Index>(chunk.begin); node < chunk.end; ++node) {
      if (graph[node].size() <= max_degree) continue;
      row.clear();
      for (const Entry edge : graph[node]) row.push_back(edge);
      keep_top_k(row, max_degree);
      thresholds[node] = row.back();
    }
  });
  return filter_edges(graph, execution, [&](Index from, Entry edge) {
    return !ByValueDescending{}(thresholds[from], edge) &&
           !ByValueDescending{}(thresholds[edge.index], {from, edge.value});
  });
}

}  // namespace detail

CFCOMM_INLINE Graph link_backbone(const Graph& graph, const Partition& partition, Index max_degree,
                                  const Execution& execution) {
  detail::require_same_nodes(graph, partition, "links");
  detail::require_option(max_degree >= 1, "max_degree", "links: max_degree must be at least 1, got {}",
                         max_degree);
  Graph backbone = detail::filter_backbone_edges(graph, partition, execution);
  if (!backbone.is_undirected(execution)) backbone = backbone.undirected(execution);
  if (max_degree < backbone.size()) backbone = detail::limit_degree(backbone, max_degree, execution);
  return backbone;
}

}  // namespace cfcomm
