#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include <cfcomm/community/partition.hpp>

namespace reference {

/// Computes modularity by its definition, as a sum over all pairs of nodes.
inline double compute_modularity(const cfcomm::Graph& graph, const cfcomm::Partition& partition,
                                 double resolution) {
  using cfcomm::Index;
  const auto get_adjacency = [&](Index u, Index v) {
    return (u == v ? 2.0 : 1.0) * std::max(graph[u].find(v).value_or(0), 0.0F);
  };
  std::vector<double> strength(graph.size());
  double total_weight = 0;
  for (Index u = 0; u < graph.size(); ++u) {
    for (Index v = 0; v < graph.size(); ++v) strength[u] += get_adjacency(u, v);
    total_weight += strength[u];
  }
  double sum = 0;
  for (Index u = 0; u < graph.size(); ++u) {
    for (const Index v : partition.members(partition[u]))
      sum += get_adjacency(u, v) - resolution * strength[u] * strength[v] / total_weight;
  }
  return sum / total_weight;
}

/// Splits each community into its connected components, by propagating the minimum node index.
inline cfcomm::Partition split_into_components(const cfcomm::Graph& graph,
                                               const cfcomm::Partition& partition) {
  std::vector<cfcomm::Index> labels(graph.size());
  std::iota(labels.begin(), labels.end(), 0U);
  const std::vector<cfcomm::Edge> edges = graph.edges();
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const auto [from, to, weight] : edges) {
      if (weight <= 0 || partition[from] != partition[to] || labels[from] == labels[to]) continue;
      labels[from] = labels[to] = std::min(labels[from], labels[to]);
      has_changed = true;
    }
  }
  return cfcomm::Partition(labels);
}

inline bool are_communities_connected(const cfcomm::Graph& graph, const cfcomm::Partition& partition) {
  return split_into_components(graph, partition) == partition;
}

/// Whether each community of `fine` lies within one community of `coarse`.
inline bool is_nested(const cfcomm::Partition& fine, const cfcomm::Partition& coarse) {
  for (cfcomm::Index node = 0; node < fine.size(); ++node) {
    if (coarse[node] != coarse[fine.members(fine[node])[0]]) return false;
  }
  return true;
}

/// Size-limited local moving without coarsening or incremental sums, for positive weights and no self-loops.
/// Starting from `initial`, each of the `groups` in `order` moves as a unit to the adjacent community with
/// the largest modularity gain. Returns the connected components of the communities.
inline cfcomm::Partition move_groups(const cfcomm::Graph& graph, const cfcomm::Partition& groups,
                                     const cfcomm::Partition& initial,
                                     const std::vector<cfcomm::Index>& order, cfcomm::Index size_limit,
                                     int sweep_count) {
  using cfcomm::Index;
  const auto sum_weights = [](auto weights) { return std::accumulate(weights.begin(), weights.end(), 0.0); };
  const double total_weight = sum_weights(graph.values());
  std::vector labels(initial.labels().begin(), initial.labels().end());
  for (int sweep = 0; sweep < sweep_count; ++sweep) {
    for (const Index group : order) {
      // By community, without the group's own nodes.
      std::vector<double> weights(graph.size());
      std::vector<double> strengths(graph.size());
      std::vector<std::size_t> sizes(graph.size());
      double group_strength = 0;
      for (Index node = 0; node < graph.size(); ++node) {
        (groups[node] == group ? group_strength : strengths[labels[node]]) += sum_weights(graph[node].values);
        if (groups[node] == group) continue;
        ++sizes[labels[node]];
        for (const auto [neighbour, weight] : graph[node]) {
          if (groups[neighbour] == group) weights[labels[node]] += weight;
        }
      }
      const auto get_gain = [&](Index label) {
        return weights[label] - group_strength * strengths[label] / total_weight;
      };
      Index best = labels[groups.members(group)[0]];
      for (Index label = 0; label < graph.size(); ++label) {
        const bool fits = sizes[label] + groups.members(group).size() <= size_limit;
        if (weights[label] > 0 && fits && get_gain(label) > get_gain(best)) best = label;
      }
      for (const Index node : groups.members(group)) labels[node] = best;
    }
  }
  return split_into_components(graph, cfcomm::Partition(labels));
}

inline std::size_t get_max_community_size(const cfcomm::Partition& partition) {
  std::size_t max_size = 0;
  for (cfcomm::Index community = 0; community < partition.communities(); ++community)
    max_size = std::max(max_size, partition.members(community).size());
  return max_size;
}

}  // namespace reference
