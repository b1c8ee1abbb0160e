#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/community/detail/preconditions.hpp>
#include <cfcomm/link/detail/backbone_edges.hpp>
#include <cfcomm/link/detail/link_selector.hpp>
#include <cfcomm/link/linker.hpp>

namespace cfcomm {

struct Linker::Data {
  Graph backbone;
  Partition partition;
  std::vector<LinkCutoff> cutoffs;
  detail::LinkSelector selector;
  detail::BackboneIndex index;  // references `backbone` and `partition`

  Data(Graph graph, Partition communities, std::vector<LinkCutoff> community_cutoffs,
       detail::LinkSelector link_selector, const Execution& execution)
      : backbone(std::move(graph)),
        partition(std::move(communities)),
        cutoffs(std::move(community_cutoffs)),
        selector(std::move(link_selector)),
        index(backbone, partition, execution) {}
};

CFCOMM_INLINE Linker::Linker(Graph backbone, Partition partition, std::vector<LinkCutoff> cutoffs,
                             const LinkPredictor<AnyLinkScore>& predictor,
                             const TransitiveWeighter<AnyLinkWeight>& weighter, const Execution& execution) {
  detail::require_same_nodes(backbone, partition, "links");
  const Index expected_count = predictor.options().keep.is_fraction() ? partition.communities() : 0;
  detail::require(cutoffs.size() == expected_count, "links: expected {} cutoffs, got {}", expected_count,
                  cutoffs.size());
  detail::require(
      detail::has_only_backbone_edges(backbone, partition, execution) && backbone.is_undirected(execution),
      "links: backbone must be undirected, with only positive edges inside communities and no self-loops");
  data_ = std::make_shared<const Data>(
      std::move(backbone), std::move(partition), std::move(cutoffs),
      detail::LinkSelector{predictor.score(), weighter.rule(), predictor.options()}, execution);
}

CFCOMM_INLINE const Graph& Linker::backbone() const { return data_->backbone; }
CFCOMM_INLINE const Partition& Linker::partition() const { return data_->partition; }
CFCOMM_INLINE const std::vector<LinkCutoff>& Linker::cutoffs() const { return data_->cutoffs; }
CFCOMM_INLINE const LinkOptions& Linker::options() const { return data_->selector.options; }

CFCOMM_INLINE std::span<const Link> Linker::predict_links_for(Index node, Row neighbours, Index community,
                                                              std::span<const Index> excluded,
                                                              LinkWorkspace& workspace) const {
  if (neighbours.size() >= options().only_below) return {};
  detail::TwoHopEnumerator& enumerator = workspace.enumerator_;
  enumerator.start_at_row(data_->index, node, neighbours, community);
  enumerator.exclude_candidates(excluded);
  const LinkCutoff cutoff = community < cutoffs().size() ? cutoffs()[community] : LinkCutoff{};
  data_->selector.select_links(enumerator, cutoff, workspace.top_k_);
  return enumerator.candidates();
}

CFCOMM_INLINE std::vector<Path> Linker::paths(Index node, Row neighbours, Index target,
                                              LinkWorkspace& workspace) const {
  detail::require(target < backbone().size(), "links: target must be below the node count {}, got {}",
                  backbone().size(), target);
  std::vector<Path> result;
  workspace.enumerator_.start_at_row(data_->index, node, neighbours, partition()[target]);
  workspace.enumerator_.for_each_path_to(target, [&](const Path& path) { result.push_back(path); });
  return result;
}

}  // namespace cfcomm
