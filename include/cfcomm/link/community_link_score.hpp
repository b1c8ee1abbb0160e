#pragma once

// Link prediction from many small communities.
//
// 1. Each node's top `backbone` similarities are divided by their sum, and symmetrised.
// 2. Size-limited Louvain partitions that graph several times (community/partition_ensemble.hpp).
// 3. A policy computes a weight for pairs in or near the same community: co_membership.hpp, local_ridge.hpp.
// 4. Each node keeps its largest weights, so memory is O(entries + nodes × (links + partitions)).
//
// Unlike a two-hop score, such a policy also weights pairs that have a measured similarity, and it needs no
// `TransitiveWeighter`.

#include <concepts>
#include <span>

#include <cfcomm/community/partition_ensemble.hpp>
#include <cfcomm/link/options.hpp>

namespace cfcomm {

/// The input of a `CommunityLinkScore`.
struct CommunityLinkInput {
  const Graph& backbone;                  ///< Undirected, with positive weights.
  std::span<const Partition> partitions;  ///< The result of `detect_ensemble`, extended by any updates.
  const SparseRows& gains;                ///< A row per node: the positive gains of its entries.
  Side side;                              ///< The side of the nodes.
};

/// A link policy that works on an ensemble of partitions instead of two-hop paths.
///
/// - `backbone` is the number of each node's similarities that community detection uses.
/// - `get_ensemble_options()` specifies the partitions.
/// - `predict(input, nodes, keep, execution)` returns a row of link weights for each of `nodes`, which
///   ascend. A `Fraction` in `keep` applies to the candidates of each node.
template <class Score>
concept CommunityLinkScore = requires(const Score& score, const CommunityLinkInput& input,
                                      std::span<const Index> nodes, Keep keep, const Execution& execution) {
  { score.backbone } -> std::convertible_to<Index>;
  { score.get_ensemble_options() } -> std::same_as<EnsembleOptions>;
  { score.predict(input, nodes, keep, execution) } -> std::same_as<SparseRows>;
} && std::copyable<Score>;

}  // namespace cfcomm
