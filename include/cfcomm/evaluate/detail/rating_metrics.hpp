#pragma once

#include <cmath>
#include <span>
#include <vector>

#include <cfcomm/evaluate/detail/evaluation_context.hpp>
#include <cfcomm/model/rating.hpp>

namespace cfcomm::detail {

/// Predicts every test rating, and adds the errors to `users`.
inline void evaluate_ratings(const EvaluationContext& context, std::span<UserMetrics> users) {
  // The parts of a split matrix share their indices, so an index without a training entry is unknown too.
  const auto map_index = [&](Side side, Index index) {
    return context.get_history(side, index).empty() ? no_index : index;
  };
  const SparseRows& actual = context.test.rated(Side::user);
  std::vector<Pair> pairs;
  pairs.reserve(actual.entries());
  for (Index user = 0; user < actual.rows(); ++user) {
    for (const Index item : actual[user].indices) {
      pairs.push_back({map_index(Side::user, user), map_index(Side::item, item)});
    }
  }
  const std::vector<Prediction> predictions = run_timed(
      context.execution, "predict", [&] { return predict(context.engine, pairs, context.execution); });

  const Scale& scale = context.engine.ratings().scale();
  auto prediction = predictions.begin();
  for (Index user = 0; user < actual.rows(); ++user) {
    MetricSums& sums = users[user].sums;
    for (const float rating : actual[user].values) {
      const double error = scale.clip(prediction->rating) - rating;
      ++sums[Counter::predictions];
      sums[Counter::squared_error] += error * error;
      sums[Counter::absolute_error] += std::abs(error);
      if (has_evidence(prediction->basis)) {
        ++sums[Counter::neighbour_predictions];
        sums[Counter::neighbour_squared_error] += error * error;
      }
      ++prediction;
    }
  }
}

}  // namespace cfcomm::detail
