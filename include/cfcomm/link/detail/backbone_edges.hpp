#pragma once

#include <atomic>

#include <cfcomm/community/partition.hpp>
#include <cfcomm/core/detail/graph_algorithms.hpp>
#include <cfcomm/core/detail/parallel.hpp>

namespace cfcomm::detail {

/// Whether a path may use `edge` of the node `from`, which is in `community`.
inline bool is_backbone_edge(Index from, Index community, Entry edge, const Partition& partition) {
  return edge.value > 0 && edge.index != from && edge.index < partition.size() &&
         partition[edge.index] == community;
}

inline bool has_only_backbone_edges(const Graph& graph, const Partition& partition,
                                    const Execution& execution) {
  std::atomic<bool> result = true;
  for_each_row(graph, execution, [&](Index from) {
    if (!result) return;
    for (const Entry edge : graph[from]) {
      if (!is_backbone_edge(from, partition[from], edge, partition)) result = false;
    }
  });
  return result;
}

inline Graph filter_backbone_edges(const Graph& graph, const Partition& partition,
                                   const Execution& execution) {
  return filter_edges(graph, execution, [&](Index from, Entry edge) {
    return is_backbone_edge(from, partition[from], edge, partition);
  });
}

}  // namespace cfcomm::detail
