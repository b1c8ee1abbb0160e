#pragma once

// Link prediction from two-hop paths inside communities.
//
// 1. Enumeration (detail/two_hop_enumerator.hpp): for one source node at a time, the paths to each target are
//    counted with a sparse or dense accumulator, or by intersecting adjacency bitsets in dense communities.
// 2. Selection (detail/link_selector.hpp): the primary sort key is computed for all candidates of the node,
//    and the secondary key only for those that can still be kept.
// 3. Cutoffs (detail/link_search.hpp): to keep a fraction of a community's pairs, a sample gives a
//    provisional cutoff, and the exact one is selected among the candidates that pass it.
//
// Time is O(Σ degree²). Candidates are streamed, so memory is O(nodes × threads + edges + kept links).

#include <concepts>
#include <span>
#include <utility>

#include <cfcomm/link/backbone.hpp>
#include <cfcomm/link/detail/entry_points.hpp>
#include <cfcomm/link/links.hpp>
#include <cfcomm/link/transitive_weighter.hpp>

namespace cfcomm {

/// The pipeline stage that predicts missing links. A candidate is a non-adjacent pair of nodes in one
/// community that has a common neighbour in that community. Self-loops are ignored. An edge with a
/// non-positive weight is not part of any path, but its pair is not a candidate either.
/// With a `CommunityLinkScore`, candidates and weights are those that community_link_score.hpp describes.
/// @tparam Score A `LinkScore`, a `CommunityLinkScore`, or `AnyLinkScore`.
template <std::convertible_to<AnyLinkScore> Score = link::Jaccard>
class LinkPredictor {
 public:
  /// Uses a default-constructed score and the default options.
  LinkPredictor()
    requires std::default_initializable<Score>
  = default;

  /// Uses a default-constructed score.
  /// @throws OptionError if a field of `options` is out of range.
  explicit LinkPredictor(const LinkOptions& options) : LinkPredictor(Score{}, options) {}

  /// Stores `score` and `options`.
  /// @throws OptionError if a field of `options` is out of range.
  explicit LinkPredictor(Score score, const LinkOptions& options = {})
      : score_(std::move(score)), options_(options) {
    options.check();
  }

  /// Converts the score, typically to `AnyLinkScore`.
  template <std::convertible_to<Score> Other>
  LinkPredictor(const LinkPredictor<Other>& other) : score_(other.score()), options_(other.options()) {}

  /// The score policy.
  const Score& score() const { return score_; }
  /// The options that the constructor received.
  const LinkOptions& options() const { return options_; }

  /// Predicts the links of all nodes, in O(Σ degree²) time.
  /// @param graph An undirected graph.
  /// @param partition The community of each node.
  /// @param weighter Computes the weight of each link.
  /// @param exclude Optional; removes candidates before the selection.
  /// @param execution Threads, memory limit, cancellation and progress.
  /// @param degrees Optional; for each node, the degree to compare with `LinkOptions::only_below` instead of
  /// its degree in `graph`.
  /// @return The links, sorted by index within each row.
  /// @throws Error if the graph is directed, the node counts differ, a score or weight is not finite, or the
  /// estimated size of the result exceeds `Execution::memory_limit`.
  template <class Rule = weight::ProductOfMeans>
  Links predict(const Graph& graph, const Partition& partition, const TransitiveWeighter<Rule>& weighter = {},
                const ExclusionCallback& exclude = {}, const Execution& execution = {},
                std::span<const Index> degrees = {}) const {
    return detail::predict_links(graph, partition, score_, weighter.rule(), options_, exclude, degrees,
                                 execution);
  }

  /// Predicts the links of all nodes with a `CommunityLinkScore`.
  /// @param ratings The entries from which `graph` was computed.
  /// @param side The side of the nodes.
  /// @param graph The similarities; it may be directed.
  /// @param partition Every detected community lies inside one of these; `Partition::whole` sets no bounds.
  /// @param execution Threads, memory limit, cancellation and progress.
  /// @return Directed links, scaled to the same absolute sum as the similarities, and their partitions.
  /// @throws Error if the score is a two-hop score, the node counts differ, or the estimated size of the
  /// result exceeds `Execution::memory_limit`.
  Links predict(const RatingMatrix& ratings, Side side, const Graph& graph, const Partition& partition,
                const Execution& execution = {}) const {
    const AnyLinkScore score = score_;
    detail::require(score.community_method() != nullptr, {.code = ErrorCode::unsupported},
                    "the link score {:?} scores two-hop paths; call predict without ratings",
                    score.record().name);
    return detail::predict_community_links({*score.community_method(), options_, ratings, side, graph},
                                           partition, execution);
  }

  /// Scores all candidates, regardless of `options()`. The parameters and exceptions are those of `predict`.
  /// @return A graph with each candidate's score in the row of its lower endpoint.
  Graph score_all(const Graph& graph, const Partition& partition, const Execution& execution = {}) const {
    return detail::score_all_candidates(graph, partition, score_, execution);
  }

 private:
  Score score_{};
  LinkOptions options_;
};

/// Deduces the Jaccard score if only options are given.
LinkPredictor(LinkOptions) -> LinkPredictor<link::Jaccard>;

}  // namespace cfcomm
