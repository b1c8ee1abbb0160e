#pragma once

#include <cstdint>
#include <vector>

#include <cfcomm/community/partition.hpp>

namespace cfcomm {

/// The options of `detect_ensemble`.
struct EnsembleOptions {
  /// The limits on the number of nodes in a community: at least one, strictly ascending, and at least 1.
  std::vector<Index> max_community_sizes{8, 32, 128, 512};
  Index seed_count = 6;     ///< The number of partitions per size limit; at least 1.
  std::uint64_t seed = 0;   ///< Determines the orders in which nodes are visited.
  double resolution = 1.0;  ///< γ of `modularity`; finite and above 0.
  Index sweep_count = 3;    ///< From 1 to 100: the maximum number of sweeps of local moving per level.

  /// @throws OptionError if a field is out of range.
  void check() const;

  /// Compares all fields.
  friend bool operator==(const EnsembleOptions&, const EnsembleOptions&) = default;
};

/// Computes independent size-limited Louvain partitions for several limits and seeds, in parallel.
///
/// Each makes one attempt with a fixed number of sweeps and no prolongation, so time is O(edges) per
/// partition. Working memory is O(nodes + edges) per thread.
/// @param graph An undirected graph with finite weights. Only positive weights are edges.
/// @param options The size limits and the seeds.
/// @param execution Threads, cancellation and progress. The thread count does not change the result.
/// @return For each seed, one partition per size limit: that of seed s and limit k is at index
/// s × `max_community_sizes.size()` + k. Every community is connected and within its limit. A larger
/// `seed_count` only appends partitions.
/// @throws OptionError if a field of `options` is out of range.
/// @throws Error if the graph is directed, a weight is infinite, or the result exceeds the memory limit.
std::vector<Partition> detect_ensemble(const Graph& graph, const EnsembleOptions& options = {},
                                       const Execution& execution = {});

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/community/detail/partition_ensemble-inl.hpp>
#endif
