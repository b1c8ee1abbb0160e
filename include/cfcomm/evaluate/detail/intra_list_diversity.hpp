#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/evaluate/detail/evaluation_context.hpp>
#include <cfcomm/predict/detail/list_similarity.hpp>

// Intra-list diversity: 1 minus the mean similarity of the pairs of a list. Popular items have the most
// features and recur in many lists, so each distinct pair is intersected only once: the item with more
// features marks them, and the other one probes the marks.
namespace cfcomm::detail {

/// The similarities of one item to the items with fewer features, computed on first use.
class PairSimilarityCache {
 public:
  PairSimilarityCache(const SparseRows& features, Index item_count)
      : features_(features), is_marked_(features.columns()), similarities_(item_count) {}

  void set_item(Index item) {
    for (const Index feature : get_features(item_)) is_marked_[feature] = 0;
    item_ = item;
    for (const Index feature : get_features(item_)) is_marked_[feature] = 1;
    similarities_.clear();
  }

  /// Returns 0 unless `other` precedes the item, so that each pair counts once.
  double get_similarity(Index other) {
    if (similarities_.contains(other)) return similarities_[other];
    double& similarity = similarities_.get_or_insert(other);
    const std::span<const Index> features = get_features(other);
    const std::size_t size = get_features(item_).size();
    if (std::pair(features.size(), other) >= std::pair(size, item_)) return similarity;
    std::size_t common_count = 0;
    for (const Index feature : features) common_count += is_marked_[feature];
    return similarity = compute_binary_cosine(common_count, size, features.size());
  }

 private:
  std::span<const Index> get_features(Index item) const { return get_row_or_empty(features_, item).indices; }

  const SparseRows& features_;
  Index item_ = no_index;
  std::vector<std::uint8_t> is_marked_;  // by feature
  SparseAccumulator<double> similarities_;
};

/// Sets the counters of `intra_list_diversity`. `listed` has a row of items per user.
inline void evaluate_diversity(const EvaluationContext& context, const SparseRows& listed,
                               std::span<UserMetrics> users) {
  const SparseRows& features = get_diversity_features(context.engine.training(), Side::item);
  const SparseRows by_item = listed.transposed(context.execution);
  std::vector<double> sums(by_item.entries());  // of an item's similarities within one list
  PerWorker<PairSimilarityCache> caches(context.execution);
  parallel_for(context.execution, {{}, by_item.rows(), 64}, [&](Chunk chunk) {
    PairSimilarityCache& cache = caches.get(chunk.worker, features, by_item.rows());
    for (auto item = static_cast<Index>(chunk.begin); item < chunk.end; ++item) {
      if (!by_item[item].empty()) cache.set_item(item);
      Offset position = by_item.offsets()[item];
      for (const Index user : by_item[item].indices) {
        for (const Index other : listed[user].indices) sums[position] += cache.get_similarity(other);
        ++position;
      }
    }
  });
  std::vector<double> list_sums(listed.rows());
  for (Offset i = 0; i < by_item.entries(); ++i) list_sums[by_item.indices()[i]] += sums[i];
  for (Index user = 0; user < listed.rows(); ++user) {
    const double size = listed[user].size();
    if (size < 2) continue;
    users[user].sums[Counter::lists_with_pair] = 1;
    users[user].sums[Counter::diversity] = 1 - list_sums[user] / (size * (size - 1) / 2);
  }
}

}  // namespace cfcomm::detail
