#pragma once

// Louvain community detection (Blondel, Guillaume, Lambiotte and Lefebvre, 2008).
//
// 1. Local moving (detail/local_moving.hpp): in a seeded order, each node moves to the adjacent community
//    with the largest modularity gain, until a sweep gains little. Later sweeps visit an active set only.
// 2. Coarsening (detail/level.hpp): each community becomes one node of a smaller graph. Steps 1 and 2 repeat
//    until no nodes merge.
// 3. Prolongation (detail/multilevel.hpp): the result is projected back level by level, with local moving on
//    each. Finally, every community is split into its connected components.
//
// A sweep costs O(edges), and memory is O(nodes + edges). Parallel batches depend on the graph alone, so the
// thread count does not change the result.

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include <cfcomm/community/modularity.hpp>
#include <cfcomm/community/partition.hpp>

namespace cfcomm {

/// The options of `Louvain`.
struct LouvainOptions {
  double resolution = 1.0;  ///< γ of `modularity`; finite and above 0. Larger gives smaller communities.
  std::uint64_t seed = 0;   ///< Determines the order in which nodes are visited.
  bool refine = false;      ///< Applies the Leiden method's refinement before each coarsening step.
  /// The maximum number of nodes in a community; at least 1. A move or merge that would exceed it is skipped.
  Index max_community_size = unlimited;

  /// @throws OptionError if a field is out of range.
  void check() const;

  /// Compares all fields.
  friend bool operator==(const LouvainOptions&, const LouvainOptions&) = default;
};

/// A `CommunityDetector` that maximises modularity. Only positive weights are edges, and every community is
/// connected.
class Louvain {
 public:
  static constexpr std::string_view name = "louvain";  ///< The name in the program and in model files.
  /// Model files omit the fifth parameter, `max_community_size`, if it is `unlimited`.
  static constexpr std::size_t required_parameter_count = 4;

  /// Uses the default options.
  Louvain() = default;

  /// @throws OptionError if a field of `options` is out of range.
  explicit Louvain(const LouvainOptions& options);

  /// The options that the constructor received.
  LouvainOptions options() const {
    return {resolution_, std::uint64_t{seed_high_} << 32U | seed_low_, refine_, max_community_size_};
  }

  /// The serialized parameters. They are stored as doubles, so the 64-bit seed is split in two.
  auto parameters() { return std::tie(resolution_, seed_high_, seed_low_, refine_, max_community_size_); }

  /// Detects communities, in O(edges) per sweep.
  /// @param graph An undirected graph with finite weights.
  /// @param execution Threads, cancellation and progress.
  /// @return The last level of `hierarchy`.
  /// @throws Error if the graph is directed or a weight is infinite.
  Partition detect(const Graph& graph, const Execution& execution = {}) const;

  /// Detects communities as `detect` does, and also returns the intermediate levels.
  /// @return At least one partition, finest first; each is nested in the next.
  std::vector<Partition> hierarchy(const Graph& graph, const Execution& execution = {}) const;

 private:
  double resolution_ = 1;
  std::uint32_t seed_high_ = 0;
  std::uint32_t seed_low_ = 0;
  bool refine_ = false;
  Index max_community_size_ = unlimited;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/community/detail/louvain-inl.hpp>
#endif
