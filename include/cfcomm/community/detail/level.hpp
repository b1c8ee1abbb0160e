#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/community/detail/community_loop.hpp>
#include <cfcomm/community/detail/community_weights.hpp>
#include <cfcomm/community/partition.hpp>
#include <cfcomm/core/detail/graph_algorithms.hpp>

namespace cfcomm::detail {

/// The number of rows of one community that are read between two cancellation checks.
inline constexpr std::size_t rows_per_stop_check = 64;

/// The graph at one level of the Louvain hierarchy. It has only positive edges and no self-loops: a self-loop
/// moves with its node, so it affects modularity gains only through the node's strength.
class Level {
 public:
  /// Constructs the finest level. It references `graph`, or copies it if some edges must be removed.
  Level(const Graph& graph, const Execution& execution)
      : borrowed_edges_(&graph), strengths_(graph.size()), node_sizes_(graph.size(), 1) {
    std::atomic<bool> needs_filtering = false;
    for_each_row(graph, execution, [&](Index node) {
      double strength = 0;
      for (const auto [neighbour, weight] : graph[node]) {
        if (weight > 0 && neighbour != node) [[likely]] {
          strength += weight;
        } else {
          strength += weight > 0 ? 2.0 * weight : 0;
          needs_filtering = true;
        }
      }
      strengths_[node] = strength;
    });
    const double total_weight = std::accumulate(strengths_.begin(), strengths_.end(), 0.0);
    require(std::isfinite(total_weight), "Louvain: edge weights must be finite, but their sum is {}",
            total_weight);
    weight_scale_ = total_weight > 0 ? 1 / total_weight : 0;
    for (double& strength : strengths_) strength *= weight_scale_;
    if (!needs_filtering) return;
    borrowed_edges_ = nullptr;
    owned_edges_ = filter_edges(graph, execution,
                                [](Index node, Entry edge) { return edge.value > 0 && edge.index != node; });
  }

  /// Coarsens `finer`: each of its `groups` becomes one node. An edge is omitted if the sizes of its two
  /// nodes add up to more than `max_community_size`, because it can never be internal. Rows are not sorted.
  Level(const Level& finer, const Partition& groups, Index max_community_size, const Execution& execution)
      : strengths_(groups.communities()), node_sizes_(groups.communities()) {
    for (Index node = 0; node < finer.size(); ++node) {
      strengths_[groups[node]] += finer.strength(node);
      node_sizes_[groups[node]] += finer.node_size(node);
    }
    PerWorker<CommunityWeights> accumulators(execution);
    const auto fill_row = [&](unsigned worker, Index group, std::vector<Entry>& row) {
      const Index capacity = max_community_size - node_size(group);
      if (capacity == 0) return;
      CommunityWeights& weights = accumulators.get(worker);
      const std::span<const Index> members = groups.members(group);
      for (std::size_t i = 0; i < members.size(); ++i) {
        if ((i + 1) % rows_per_stop_check == 0) execution.check_stop();
        finer.prefetch_rows(members, i);
        weights.add_row(finer.edges()[members[i]], groups.labels().data(), size());
      }
      weights.drain([&](Index neighbour, double weight) {
        const auto scaled_weight = static_cast<float>(weight * finer.weight_scale());
        if (neighbour != group && scaled_weight > 0 &&
            (max_community_size == unlimited || node_size(neighbour) <= capacity))
          row.push_back({neighbour, scaled_weight});
      });
    };
    owned_edges_ = build_rows(execution, make_community_loop(groups, compute_rows_per_chunk(finer.edges())),
                              size(), fill_row);
  }

  Index size() const { return static_cast<Index>(strengths_.size()); }
  const SparseRows& edges() const { return borrowed_edges_ != nullptr ? *borrowed_edges_ : owned_edges_; }
  /// The factor that converts an edge weight to a fraction of the total weight 2m.
  double weight_scale() const { return weight_scale_; }
  /// The weighted degree, as a fraction of 2m.
  double strength(Index node) const { return strengths_[node]; }
  /// The number of nodes of the finest level that `node` represents.
  Index node_size(Index node) const { return node_sizes_[node]; }

  /// Prefetches the rows of the nodes that follow `nodes[i]`: first their offsets, then their entries.
  void prefetch_rows(std::span<const Index> nodes, std::size_t i) const {
    constexpr std::size_t offset_distance = 8;
    constexpr std::size_t entry_distance = 3;
    constexpr Index max_prefetched_entries = 64;
    constexpr Index entries_per_cache_line = 16;
    if (i + offset_distance >= nodes.size()) return;
    __builtin_prefetch(&edges().offsets()[nodes[i + offset_distance]]);
    __builtin_prefetch(&strengths_[nodes[i + offset_distance]]);
    __builtin_prefetch(&node_sizes_[nodes[i + offset_distance]]);
    const Row row = edges()[nodes[i + entry_distance]];
    const Index entry_count = std::min(row.size(), max_prefetched_entries);
    for (Index entry = 0; entry < entry_count; entry += entries_per_cache_line) {
      __builtin_prefetch(&row.indices[entry]);
      __builtin_prefetch(&row.values[entry]);
    }
  }

 private:
  const SparseRows* borrowed_edges_ = nullptr;
  SparseRows owned_edges_;
  std::vector<double> strengths_;
  std::vector<Index> node_sizes_;
  double weight_scale_ = 1;
};

/// Splits each community into its connected components by breadth-first search. Modularity cannot decrease.
inline Partition split_into_components(const SparseRows& edges, const Partition& partition,
                                       const Execution& execution) {
  // The community of each unvisited node, else `no_index`, so that one predictable branch tests both. Workers
  // read the elements of other communities, but neither value of those matches their own.
  std::vector<std::atomic<Index>> unvisited(partition.labels().begin(), partition.labels().end());
  std::vector<Index> roots(partition.size());
  parallel_for(execution, make_community_loop(partition, compute_rows_per_chunk(edges)), [&](Chunk chunk) {
    std::vector<Index> queue;
    for (auto community = static_cast<Index>(chunk.begin); community < chunk.end; ++community) {
      const std::span<const Index> members = partition.members(community);
      queue.clear();
      for (const Index root : members) {
        const auto try_enqueue = [&](Index node) {
          if (unvisited[node].load(std::memory_order_relaxed) != community) return;
          unvisited[node].store(no_index, std::memory_order_relaxed);
          roots[node] = root;
          queue.push_back(node);
        };
        std::size_t i = queue.size();
        try_enqueue(root);
        // The search ends once all members are enqueued, which in a dense community takes a few rows.
        for (; i < queue.size() && queue.size() < members.size(); ++i) {
          if ((i + 1) % rows_per_stop_check == 0) execution.check_stop();
          for (const Index neighbour : edges[queue[i]].indices) try_enqueue(neighbour);
        }
      }
    }
  });
  return Partition(std::move(roots));
}

/// Projects `coarse`, a partition of the `groups`, onto their members, and returns each member's label.
inline std::vector<Index> prolong_labels(const Partition& groups, const Partition& coarse) {
  std::vector<Index> labels(groups.size());
  for (Index node = 0; node < groups.size(); ++node) labels[node] = coarse[groups[node]];
  return labels;
}

}  // namespace cfcomm::detail
