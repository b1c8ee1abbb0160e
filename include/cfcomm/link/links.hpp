#pragma once

#include <functional>
#include <limits>
#include <span>
#include <vector>

#include <cfcomm/community/partition.hpp>
#include <cfcomm/core/graph.hpp>
#include <cfcomm/link/options.hpp>

namespace cfcomm {

/// One predicted link of a node.
struct Link {
  Index to = 0;      ///< The other endpoint.
  Index shared = 0;  ///< The number of common neighbours.
  float score = 0;   ///< The value of the `LinkScore`.
  float weight = 0;  ///< The value of the `LinkWeight`: the predicted similarity.

  /// Compares all fields.
  friend bool operator==(const Link&, const Link&) = default;
};

/// The sort key of the last link that a community keeps. The default value keeps all candidates.
struct LinkCutoff {
  float score = std::numeric_limits<float>::lowest();   ///< The link's score.
  float weight = std::numeric_limits<float>::lowest();  ///< The link's weight.
  Index low = no_index;                                 ///< The endpoint with the lower index.
  Index high = no_index;                                ///< The endpoint with the higher index.

  /// Compares all fields.
  friend bool operator==(const LinkCutoff&, const LinkCutoff&) = default;
};

/// The predicted links of all nodes.
struct Links {
  Graph graph{};                ///< The links and their weights.
  std::vector<float> scores{};  ///< The score of each entry of `graph`; empty for a `CommunityLinkScore`.
  std::vector<LinkCutoff>
      cutoffs{};  ///< One per community for a two-hop score with a `Fraction`; else empty.
  std::vector<Partition> partitions{};  ///< The ensemble of a `CommunityLinkScore`; otherwise empty.
  /// The factor on a `CommunityLinkScore`'s weights that gave them the same absolute sum as the similarities.
  float weight_scale = 1;

  /// Returns the scores of the entries of `graph[node]`. Those of a `CommunityLinkScore` are its weights.
  std::span<const float> get_scores(Index node) const {
    if (scores.empty()) return graph[node].values;
    return std::span(scores).subspan(graph.offsets()[node], graph[node].size());
  }

  /// Compares all fields.
  friend bool operator==(const Links&, const Links&) = default;
};

/// Appends to `excluded`, which is empty, the nodes that `node` must not be linked to, in any order.
///
/// It is called concurrently, and only for nodes that have candidates. `worker` is below
/// `Execution::workers()` and unique among running calls. If `keep` is a `Fraction`, it is consulted only for
/// the lower endpoint of each pair, so the exclusions must be symmetric.
using ExclusionCallback = std::function<void(unsigned worker, Index node, std::vector<Index>& excluded)>;

}  // namespace cfcomm
