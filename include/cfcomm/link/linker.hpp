#pragma once

#include <memory>
#include <span>
#include <vector>

#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/link/link_predictor.hpp>

namespace cfcomm {

/// Reusable scratch memory for `Linker`. It grows to the largest size needed and then allocates no more. It
/// works with any linker, in one call at a time.
class LinkWorkspace {
  friend class Linker;
  detail::TwoHopEnumerator enumerator_;
  detail::TopK top_k_;
};

/// Predicts the links of a single node with the same result as `LinkPredictor::predict`, for fold-in, updates
/// and explanations. It is immutable and thread-safe, and copies share their data.
class Linker {
 public:
  /// Indexes the backbone, in O(nodes + edges).
  /// @param backbone The result of `link_backbone`.
  /// @param partition The community of each node.
  /// @param cutoffs `Links::cutoffs` of the links that were predicted on `backbone`.
  /// @param predictor The score and the options.
  /// @param weighter The weight.
  /// @param execution Threads and cancellation.
  /// @throws Error if `backbone` is not a backbone of `partition`, or the number of `cutoffs` is wrong.
  Linker(Graph backbone, Partition partition, std::vector<LinkCutoff> cutoffs,
         const LinkPredictor<AnyLinkScore>& predictor, const TransitiveWeighter<AnyLinkWeight>& weighter,
         const Execution& execution = {});

  /// The graph in which paths are enumerated.
  const Graph& backbone() const;
  /// The community of each node.
  const Partition& partition() const;
  /// One cutoff per community if `options().keep` is a `Fraction`; otherwise empty.
  const std::vector<LinkCutoff>& cutoffs() const;
  /// The predictor's options.
  const LinkOptions& options() const;

  /// Predicts the links of one node, in time proportional to the number of its two-hop paths.
  /// @param node The node's index, or `no_index` for a fold-in node.
  /// @param neighbours Its edges, which may differ from the backbone's. Their number is compared with
  /// `LinkOptions::only_below`.
  /// @param community Its community, or `no_index` for none.
  /// @param excluded Nodes that it must not be linked to.
  /// @param workspace Scratch memory, which also holds the result.
  /// @return The links in ascending order of index, valid until the next use of `workspace`.
  /// @throws Error if a score or weight is not finite.
  std::span<const Link> predict_links_for(Index node, Row neighbours, Index community,
                                          std::span<const Index> excluded, LinkWorkspace& workspace) const;

  /// Lists the two-hop paths from `node`, with the edges `neighbours`, to `target`.
  /// @return One path per common neighbour, in ascending order of its index.
  /// @throws Error if `target` is not a node of the backbone.
  std::vector<Path> paths(Index node, Row neighbours, Index target, LinkWorkspace& workspace) const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/link/detail/linker-inl.hpp>
#endif
