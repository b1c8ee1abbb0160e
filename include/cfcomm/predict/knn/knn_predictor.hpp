#pragma once

#include <utility>
#include <vector>

#include <cfcomm/core/graph.hpp>
#include <cfcomm/predict/candidate_filter.hpp>
#include <cfcomm/predict/knn/any_rule.hpp>
#include <cfcomm/predict/knn/options.hpp>

// k-nearest-neighbour prediction on a weighted graph of users or of items. A node is a vertex of that graph,
// and a target is a user or item on the other side; item-based kNN is user-based kNN with the sides swapped.
//
// Rating: intersect the node's neighbours with the target's raters, keep the k largest weights, and average
// the normalised ratings (detail/knn_aggregator.hpp).
// Ranking: sum weight × gain over all neighbours, expressed as weighted rows (detail/knn_scoring.hpp).
// In a `Pipeline`, the graph is the union of measured similarities and predicted links (detail/knn_term.hpp).
namespace cfcomm {

/// The last stage of a pipeline, with its side and rule chosen at run time.
/// It also works standalone, on any graph.
struct KNNPredictor {
  Side side = Side::user;           ///< The side of the graph's nodes, for all stages of a pipeline.
  AnyRule rule = rule::Baseline{};  ///< The normalisation of the neighbours' ratings.
  KNNOptions options{};             ///< The neighbour count and the damping.

  /// Estimates one rating, in O(neighbours + raters of the target). `options.among` has no effect.
  /// @param training The ratings.
  /// @param graph The neighbours of each node on `side`. Weights that are not positive are ignored.
  /// @param user An index of `training`, or `no_index` for an unknown user.
  /// @param item An index of `training`, or `no_index` for an unknown item.
  /// @return The estimate, clipped to the scale.
  /// @throws Error if the size of `graph`, an index or an option is out of range.
  Prediction predict(const Training& training, const Graph& graph, Index user, Index item) const;

  /// Ranks the items for one user, in O(entries of the neighbours' rows).
  /// @param training The ratings.
  /// @param graph The neighbours of each node on `side`.
  /// @param user An index of `training`, or `no_index` for an unknown user.
  /// @param filter The list length and the eligible items. The list is never padded.
  /// @return The items with a positive score, in descending order of score.
  /// @throws Error if the size of `graph`, `user` or an option is out of range.
  std::vector<Entry> recommend(const Training& training, const Graph& graph, Index user,
                               const CandidateFilter& filter = {}) const;
};

/// User-based kNN: predicts from the ratings of similar users.
template <RatingRule Rule = rule::Baseline>
struct UserKNNPredictor : KNNPredictor {
  /// @throws OptionError if an option is outside its range.
  explicit UserKNNPredictor(Rule rating_rule = {}, KNNOptions knn_options = {})
      : KNNPredictor{Side::user, std::move(rating_rule), knn_options} {
    options.check();
  }
  /// Uses a default-constructed rule.
  explicit UserKNNPredictor(KNNOptions knn_options) : UserKNNPredictor(Rule{}, knn_options) {}
};

/// Item-based kNN: predicts from the user's ratings of similar items.
template <RatingRule Rule = rule::Baseline>
struct ItemKNNPredictor : KNNPredictor {
  /// @throws OptionError if an option is outside its range.
  explicit ItemKNNPredictor(Rule rating_rule = {}, KNNOptions knn_options = {})
      : KNNPredictor{Side::item, std::move(rating_rule), knn_options} {
    options.check();
  }
  /// Uses a default-constructed rule.
  explicit ItemKNNPredictor(KNNOptions knn_options) : ItemKNNPredictor(Rule{}, knn_options) {}
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/knn/detail/knn_predictor-inl.hpp>
#endif
