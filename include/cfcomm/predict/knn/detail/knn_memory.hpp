#pragma once

#include <algorithm>
#include <utility>

#include <cfcomm/predict/detail/memory_plan.hpp>
#include <cfcomm/predict/knn/stages.hpp>

namespace cfcomm::detail {

/// Estimates the memory of a kNN term by adding its stages in turn. Links that are a `Fraction` of the
/// two-hop candidates are left out: their number depends on the graph, so their stage checks it.
class KnnMemoryEstimator {
 public:
  KnnMemoryEstimator(const Stages& stages, const RatingMatrix& ratings)
      : stages_(stages), shape_(ratings, stages.predictor.side) {
    const SparseRows& rows = ratings.seen(stages.predictor.side);
    for (Index row = 0; row < rows.rows(); ++row) linked_count_ += static_cast<double>(!rows[row].empty());
    if (const auto* const similarity = stages.similarity()) {
      edge_count_ = estimate_edge_count(ratings, stages.predictor.side, similarity->options().neighbours);
      add_stage(estimate_graph_memory(shape_, edge_count_));
    }
    const bool has_two_hop_links = stages.links && stages.community_link_method() == nullptr;
    if (has_two_hop_links || stages.predictor.options.among == Among::everyone)
      total_.retained += std::exchange(total_.cached, 0);
    add_stage({.retained = 20 * shape_.rows});  // the partition and the offsets of the links
    if (stages.communities.is_enabled()) add_communities();
    if (!stages.links) return;
    const Keep keep = stages.links->options().keep;
    if (const CommunityLinkMethod* const method = stages.community_link_method()) {
      add_community_links(*method, keep);
    } else {
      add_two_hop_links(keep);
    }
  }

  MemoryEstimate get_estimate() const {
    MemoryEstimate estimate = total_;
    estimate.temporary = peak_ - total_.retained;
    return estimate;
  }

 private:
  double count_backbone_edges(Index backbone) const { return std::min(edge_count_, shape_.rows * backbone); }

  void add_stage(const MemoryEstimate& stage) {
    total_.retained += stage.retained;
    peak_ = std::max(peak_, total_.retained + stage.temporary);
    total_.per_thread = std::max(total_.per_thread, stage.per_thread);
    total_.cached += stage.cached;
  }

  void add_communities() {
    // The symmetrised backbone, and either its two halves or the next coarser level.
    add_stage({.temporary = 32 * count_backbone_edges(stages_.backbone) + 64 * shape_.rows});
    if (stages_.predictor.side == Side::user)
      add_stage({.retained = 8 * shape_.entries, .temporary = 8 * shape_.entries});  // the communities' gains
  }

  void add_community_links(const CommunityLinkMethod& method, Keep keep) {
    const EnsembleOptions& ensemble = method.ensemble;
    const double link_count = linked_count_ * method.estimate_links_per_node(keep, linked_count_);
    const double backbone_bytes = 16 * count_backbone_edges(std::min(method.backbone, stages_.backbone));
    const auto partition_count =
        static_cast<double>(ensemble.seed_count * ensemble.max_community_sizes.size());
    // With one size limit, each partition has links of its own until they are averaged.
    const double copy_count =
        ensemble.max_community_sizes.size() == 1 && ensemble.seed_count > 1 ? ensemble.seed_count + 1 : 1;
    add_stage(
        {.retained = 8 * link_count + 9 * partition_count * shape_.rows,
         .temporary = backbone_bytes + 16 * shape_.entries + 8 * copy_count * link_count + 48 * shape_.rows,
         .per_thread = 8 * shape_.columns + 64 * shape_.rows + backbone_bytes / 2});
  }

  void add_two_hop_links(Keep keep) {
    const double link_count =
        keep.is_fraction() ? 0 : shape_.rows * std::min<double>(keep.count(), shape_.rows);
    const double backbone_bytes = 16 * count_backbone_edges(stages_.backbone);
    add_stage({.retained = 12 * link_count + backbone_bytes + 48 * shape_.rows,
               .temporary = 16 * link_count + backbone_bytes,
               .per_thread = 48 * shape_.rows});
  }

  const Stages& stages_;
  MatrixShape shape_;
  double linked_count_ = 0;  // the nodes with entries; others get no community links
  double edge_count_ = 0;    // 0 for `KnownLinks`, which the caller holds
  MemoryEstimate total_;
  double peak_ = 0;
};

}  // namespace cfcomm::detail
