#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include <cfcomm/community/detail/level.hpp>
#include <cfcomm/community/partition.hpp>

namespace cfcomm::detail {

inline std::vector<Index> make_singleton_labels(Index node_count) {
  std::vector<Index> labels(node_count);
  std::iota(labels.begin(), labels.end(), Index{0});
  return labels;
}

struct Move {
  Index target;
  double weight_difference;  ///< The node's edge weight to `target` minus that to its own community, over 2m.
};

/// A mutable partition of a level, with the per-community totals that modularity gains depend on. Moving a
/// node of strength k from A to B raises modularity by twice the gain, w_B − w_A − γ k (K_B − (K_A − k)),
/// where w is the node's edge weight to a community and K a community's strength, all as fractions of 2m.
class CommunityState {
 public:
  CommunityState(const Level& level, std::vector<Index> labels, double resolution, Index max_community_size)
      : level_(level),
        labels_(std::move(labels)),
        resolution_(resolution),
        max_community_size_(max_community_size) {
    compact_labels();
  }

  const std::vector<Index>& labels() const { return labels_; }
  /// Includes the communities that have become empty since `compact_labels`.
  Index community_count() const { return static_cast<Index>(sizes_.size()); }
  bool is_empty(Index community) const { return sizes_[community] == 0; }
  bool is_singleton(Index node) const { return sizes_[labels_[node]] == level_.node_size(node); }

  std::size_t count_empty_communities() const {
    return static_cast<std::size_t>(std::count(sizes_.begin(), sizes_.end(), Index{0}));
  }

  Partition to_partition() && { return Partition(std::move(labels_)); }

  /// Renumbers the non-empty communities consecutively, so that the per-community arrays stay in cache.
  void compact_labels() {
    std::vector<Index> new_labels(level_.size(), no_index);
    strengths_.clear();
    sizes_.clear();
    for (Index node = 0; node < level_.size(); ++node) {
      Index& label = new_labels[labels_[node]];
      if (label == no_index) {
        label = community_count();
        strengths_.push_back(0);
        sizes_.push_back(0);
      }
      labels_[node] = label;
      strengths_[label] += level_.strength(node);
      sizes_[label] += level_.node_size(node);
    }
  }

  /// Returns the move with the largest gain; its target is the node's own community if none is positive.
  /// `for_each_target(consider)` calls `consider(community, edge_weight)` for each possible target, and
  /// `current_weight` is the node's edge weight to its own community.
  template <class ForEachTarget>
  Move choose_move(Index node, double current_weight, ForEachTarget for_each_target) const {
    const double strength = level_.strength(node);
    const double scale = level_.weight_scale();
    const double penalty = resolution_ * strength;
    const double* const strengths = strengths_.data();
    const Index* const sizes = sizes_.data();
    const Index max_target_size = max_community_size_ - level_.node_size(node);
    const bool is_limited = max_community_size_ != unlimited;
    Move move{labels_[node], 0};
    double best_value = current_weight * scale - penalty * (strengths[move.target] - strength);
    for_each_target([&](Index community, double weight) {
      const double value = weight * scale - penalty * strengths[community];
      if (value <= best_value || (is_limited && sizes[community] > max_target_size)) return;
      best_value = value;
      move = {community, (weight - current_weight) * scale};
    });
    return move;
  }

  /// Applies `move` and returns its gain, or rejects it and returns 0. The gain and the size limit are
  /// checked again because other nodes of the batch may have moved since `choose_move`.
  double try_move(Index node, Move move) {
    constexpr double min_relative_gain = 1e-9;  // above the rounding error of the gain
    const Index source = labels_[node];
    const Index size = level_.node_size(node);
    const double strength = level_.strength(node);
    const double gain = move.weight_difference -
                        resolution_ * strength * (strengths_[move.target] - (strengths_[source] - strength));
    if (gain <= min_relative_gain * strength || is_empty(move.target) ||
        sizes_[move.target] > max_community_size_ - size)
      return 0;
    labels_[node] = move.target;
    strengths_[source] -= strength;
    strengths_[move.target] += strength;
    sizes_[source] -= size;
    sizes_[move.target] += size;
    return gain;
  }

 private:
  const Level& level_;
  std::vector<Index> labels_;      // by node
  std::vector<double> strengths_;  // by community
  std::vector<Index> sizes_;       // by community, in nodes of the finest level
  double resolution_;
  Index max_community_size_;
};

}  // namespace cfcomm::detail
