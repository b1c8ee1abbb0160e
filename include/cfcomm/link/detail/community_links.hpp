#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include <cfcomm/data/rating_matrix.hpp>
#include <cfcomm/link/community_link_score.hpp>
#include <cfcomm/link/links.hpp>

namespace cfcomm::detail {

/// A type-erased `CommunityLinkScore`.
struct CommunityLinkMethod {
  Index backbone;
  EnsembleOptions ensemble;
  std::function<SparseRows(const CommunityLinkInput&, std::span<const Index>, Keep, const Execution&)>
      predict;

  /// Assumes that a node has at most 4 times as many candidates as the largest community has members.
  double estimate_links_per_node(Keep keep, double node_count) const {
    const double max_candidate_count = std::min(node_count, 4.0 * ensemble.max_community_sizes.back());
    return std::min<double>(keep.count(), keep.fraction().value * max_candidate_count);
  }
};

/// What a `CommunityLinkMethod` is applied to.
struct CommunityLinkProblem {
  const CommunityLinkMethod& method;
  const LinkOptions& options;
  const RatingMatrix& ratings;
  Side side;
  const Graph& similarities;
  Index max_backbone = unlimited;  ///< An upper bound on `method.backbone`.

  /// Whether the degree of `node` is below `only_below`.
  bool receives_links(Index node) const { return similarities[node].size() < options.only_below; }
};

/// Detects the partitions inside the communities of `bounds`, and predicts the links of all nodes.
Links predict_community_links(const CommunityLinkProblem& problem, const Partition& bounds,
                              const Execution& execution);

/// Returns a row for each of `nodes`, which ascend, under the partitions and the scale of `links`.
SparseRows repredict_community_links(const CommunityLinkProblem& problem, const Links& links,
                                     std::span<const Index> nodes, const Execution& execution);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/link/detail/community_links-inl.hpp>
#endif
