#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/community/detail/preconditions.hpp>
#include <cfcomm/core/detail/graph_algorithms.hpp>
#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/link/detail/backbone_edges.hpp>
#include <cfcomm/link/detail/two_hop_enumerator.hpp>

namespace cfcomm::detail {

struct CandidateOptions {
  bool is_undirected = true;  ///< Lists each pair once, at its lower endpoint, instead of at both.
  ExclusionCallback exclude{};
  Index only_below = unlimited;
  std::span<const Index> degrees{};  ///< Compared with `only_below`; empty for the degrees in the graph.
};

/// Generates the candidates of an undirected graph one node at a time, with an enumerator per worker.
class CandidateStream {
 public:
  CandidateStream(const Graph& graph, const Partition& partition, CandidateOptions options,
                  const Execution& execution)
      : graph_(graph),
        options_(std::move(options)),
        execution_(execution),
        is_backbone_(validate_graph(graph, partition, execution)),
        filtered_graph_(is_backbone_ ? Graph() : filter_backbone_edges(graph, partition, execution)),
        index_(is_backbone_ ? graph : filtered_graph_, partition, execution),
        workers_(execution) {
    require(options_.degrees.empty() || options_.degrees.size() == size(),
            "links: degrees must have a value for each of the {} nodes, got {}", size(),
            options_.degrees.size());
  }

  CandidateStream(const CandidateStream&) = delete;
  CandidateStream& operator=(const CandidateStream&) = delete;

  Index size() const { return graph_.size(); }
  const Partition& partition() const { return index_.partition; }

  bool receives_links(Index node) const {
    return (options_.degrees.empty() ? graph_[node].size() : options_.degrees[node]) < options_.only_below;
  }

  /// Returns a parallel loop over all nodes.
  Loop make_loop(std::string_view stage) const {
    constexpr Offset paths_per_chunk = 1U << 18U;
    constexpr Offset node_overhead = 64;  // in paths
    const Offset degree = 1 + index_.graph.entries() / std::max(size(), 1U);
    return {stage, size(), std::max<std::size_t>(1, paths_per_chunk / (degree * degree + node_overhead))};
  }

  /// Returns the worker's enumerator, which holds the candidates of `node`.
  TwoHopEnumerator& find_candidates(unsigned worker, Index node) {
    TwoHopEnumerator& enumerator = find_unfiltered_candidates(worker, node);
    if (options_.exclude && !enumerator.candidates().empty()) {
      std::vector<Index>& excluded = workers_.get(worker).excluded;
      excluded.clear();
      options_.exclude(worker, node, excluded);
      enumerator.exclude_candidates(excluded);
    }
    return enumerator;
  }

  /// Returns the worker's enumerator, which holds only the given pair. The options do not apply.
  TwoHopEnumerator& find_pair(unsigned worker, Index node, Index target) {
    TwoHopEnumerator& enumerator = workers_.get(worker).enumerator;
    enumerator.start_at_pair(index_, node, target);
    return enumerator;
  }

  /// Calls `visit` in parallel with the candidates of each node for which `is_selected` holds.
  void for_each_node(std::string_view stage, FunctionRef<bool(Index)> is_selected,
                     FunctionRef<void(unsigned worker, TwoHopEnumerator&)> visit) {
    parallel_for(execution_, make_loop(stage), [&](Chunk chunk) {
      for (auto node = static_cast<Index>(chunk.begin); node < chunk.end; ++node) {
        if (is_selected(node)) visit(chunk.worker, find_candidates(chunk.worker, node));
      }
    });
  }

  /// Extrapolates the number of candidates from evenly spaced nodes, without the costly exclusion callback.
  double estimate_candidate_count(Index max_per_node = unlimited) {
    constexpr Offset max_sample_count = 64;
    constexpr Offset min_stride = 8;
    const Offset sample_count = std::min((size() + min_stride - 1) / min_stride, max_sample_count);
    double total = 0;
    for (Offset sample = 0; sample < sample_count; ++sample) {
      const auto node = static_cast<Index>((2 * sample + 1) * size() / (2 * sample_count));
      const std::size_t count = find_unfiltered_candidates(0, node).candidates().size();
      total += static_cast<double>(std::min<std::size_t>(count, max_per_node));
    }
    return sample_count == 0 ? 0 : total * size() / static_cast<double>(sample_count);
  }

 private:
  struct WorkerState {
    TwoHopEnumerator enumerator;
    std::vector<Index> excluded;
  };

  /// Returns whether `graph` is already a backbone.
  static bool validate_graph(const Graph& graph, const Partition& partition, const Execution& execution) {
    require_same_nodes(graph, partition, "links");
    require_undirected(graph, "links", execution);
    return has_only_backbone_edges(graph, partition, execution);
  }

  /// As `find_candidates`, without the exclusion callback.
  TwoHopEnumerator& find_unfiltered_candidates(unsigned worker, Index node) {
    execution_.check_stop();
    TwoHopEnumerator& enumerator = workers_.get(worker).enumerator;
    if (!options_.is_undirected && !receives_links(node)) {
      enumerator.start_at_row(index_, node, {}, no_index);
      return enumerator;
    }
    enumerator.start_at_node(index_, node, options_.is_undirected ? node + 1 : 0);
    if (!receives_links(node))
      enumerator.filter_candidates([&](const Link& link) { return receives_links(link.to); });
    if (!is_backbone_) enumerator.exclude_candidates(graph_[node].indices);
    return enumerator;
  }

  const Graph& graph_;
  CandidateOptions options_;
  const Execution& execution_;
  bool is_backbone_;
  Graph filtered_graph_;  // empty if `graph_` is a backbone
  BackboneIndex index_;
  PerWorker<WorkerState> workers_;
};

}  // namespace cfcomm::detail
