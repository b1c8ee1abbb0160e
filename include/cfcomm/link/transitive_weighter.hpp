#pragma once

#include <concepts>
#include <utility>
#include <vector>

#include <cfcomm/link/any_policy.hpp>
#include <cfcomm/link/detail/entry_points.hpp>

namespace cfcomm {

/// The pipeline stage that computes the weight of a link from the two-hop paths between its endpoints.
/// @tparam Rule A `LinkWeight`, or `AnyLinkWeight`.
template <std::convertible_to<AnyLinkWeight> Rule = weight::ProductOfMeans>
class TransitiveWeighter {
 public:
  /// Uses a default-constructed rule.
  TransitiveWeighter()
    requires std::default_initializable<Rule>
  = default;

  /// Stores `rule`.
  explicit TransitiveWeighter(Rule rule) : rule_(std::move(rule)) {}

  /// Converts the rule, typically to `AnyLinkWeight`.
  template <std::convertible_to<Rule> Other>
  TransitiveWeighter(const TransitiveWeighter<Other>& other) : rule_(other.rule()) {}

  /// The weight policy.
  const Rule& rule() const { return rule_; }

  /// Computes the weight that a link would have for each given pair, whether or not the pair is an edge.
  /// Takes O(nodes + edges) once, plus the sum of the two degrees per pair.
  /// @param graph An undirected graph. Paths use its positive edges inside communities.
  /// @param partition The community of each node; `Partition::whole` allows all paths.
  /// @param pairs Pairs of distinct nodes.
  /// @param execution Threads and cancellation.
  /// @return One weight per pair; 0 if the two nodes have no common neighbour in a common community.
  /// @throws Error if the graph is directed, the node counts of `graph` and `partition` differ, a pair is
  /// invalid, or a weight is not finite.
  std::vector<float> compute_weights(const Graph& graph, const Partition& partition,
                                     const std::vector<std::pair<Index, Index>>& pairs,
                                     const Execution& execution = {}) const {
    return detail::compute_pair_weights(graph, partition, rule_, pairs, execution);
  }

 private:
  Rule rule_{};
};

}  // namespace cfcomm
