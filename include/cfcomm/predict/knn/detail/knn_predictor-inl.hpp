#pragma once

#include <cfcomm/predict/detail/list_builder.hpp>
#include <cfcomm/predict/knn/detail/knn_aggregator.hpp>
#include <cfcomm/predict/knn/detail/knn_scoring.hpp>
#include <cfcomm/predict/knn/knn_predictor.hpp>

namespace cfcomm {
namespace detail {

inline Profile get_checked_profile(const Training& training, Side side, Index index) {
  const Index count = training.ratings().count(side);
  require(index < count || index == no_index, "kNN: the {} index must be below {} or be no_index, got {}",
          name_of(side), count, index);
  return training.profiles().get_profile(side, index);
}

}  // namespace detail

CFCOMM_INLINE Prediction KNNPredictor::predict(const Training& training, const Graph& graph, Index user,
                                               Index item) const {
  options.check();
  detail::require_node_count(graph, training.ratings(), side, "the graph");
  const BySide<Profile> pair{detail::get_checked_profile(training, Side::user, user),
                             detail::get_checked_profile(training, Side::item, item)};
  std::vector<Entry> neighbours;
  for (const Entry neighbour : pair[side].index != no_index ? graph[pair[side].index] : Row{}) {
    if (neighbour.value > 0) neighbours.push_back(neighbour);
  }
  const detail::WorkspaceGuard workspace;
  auto& aggregator = (*workspace).scratch<detail::KnnAggregator>();
  aggregator.set_neighbours(training.profiles(), side, neighbours);
  Prediction prediction = aggregator.estimate_rating(rule, options, pair[side], pair[other(side)]);
  prediction.rating = training.ratings().scale().clip(prediction.rating);
  return prediction;
}

CFCOMM_INLINE std::vector<Entry> KNNPredictor::recommend(const Training& training, const Graph& graph,
                                                         Index user, const CandidateFilter& filter) const {
  options.check();
  filter.check();
  detail::require_node_count(graph, training.ratings(), side, "the graph");
  const Profile profile = detail::get_checked_profile(training, Side::user, user);
  if (user == no_index) return {};
  std::vector<WeightedRow> rows;
  const detail::KnnScorer scorer{training, side, options.normalisation};
  side == Side::user ? scorer.append_gain_rows(graph[user], {}, rows)
                     : scorer.append_similarity_rows(profile, &graph, nullptr, rows);
  const detail::WorkspaceGuard workspace;
  auto& builder = (*workspace).scratch<detail::ListBuilder>();
  builder.begin_list(training, Side::item, filter);
  return builder.rank({.candidates = training.profiles().summaries(Side::item),
                       .rows = rows,
                       .excluded = filter.include_seen ? std::span<const Index>() : profile.seen.indices},
                      filter, filter.count);
}

}  // namespace cfcomm
