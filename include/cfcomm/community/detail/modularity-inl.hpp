#pragma once

#include <algorithm>
#include <vector>

#include <cfcomm/community/detail/preconditions.hpp>
#include <cfcomm/community/modularity.hpp>
#include <cfcomm/core/detail/graph_algorithms.hpp>

namespace cfcomm {

CFCOMM_INLINE double modularity(const Graph& graph, const Partition& partition, double resolution) {
  detail::require_resolution(resolution, "modularity");
  detail::require_same_nodes(graph, partition, "modularity");
  detail::require_undirected(graph, "modularity", {.threads = 1});
  std::vector<double> community_strengths(partition.communities());
  double internal_weight = 0;
  double total_weight = 0;
  for (Index node = 0; node < graph.size(); ++node) {
    double strength = 0;
    for (const auto [neighbour, weight] : graph[node]) {
      const double adjacency = (neighbour == node ? 2.0 : 1.0) * std::max(weight, 0.0F);
      strength += adjacency;
      internal_weight += adjacency * static_cast<double>(partition[neighbour] == partition[node]);
    }
    community_strengths[partition[node]] += strength;
    total_weight += strength;
  }
  if (total_weight == 0) return 0;
  double expected_fraction = 0;
  for (const double strength : community_strengths)
    expected_fraction += (strength / total_weight) * (strength / total_weight);
  return internal_weight / total_weight - resolution * expected_fraction;
}

}  // namespace cfcomm
