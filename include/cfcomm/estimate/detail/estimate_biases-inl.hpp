#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/estimate/detail/user_sample.hpp>
#include <cfcomm/estimate/estimate_biases.hpp>

namespace cfcomm {
namespace detail {

inline double sum_squared_residuals(const SparseRows& by_user, const Biases& biases,
                                    const Execution& execution) {
  std::vector<double> user_sums(by_user.rows());
  for_each_row(by_user, execution, [&](Index user) {
    const double user_baseline = biases.mean + biases.values.user[user];
    double sum = 0;
    for (const auto [item, value] : by_user[user]) {
      const double residual = value - user_baseline - biases.values.item[item];
      sum += residual * residual;
    }
    user_sums[user] = sum;
  });
  return std::accumulate(user_sums.begin(), user_sums.end(), 0.0);
}

inline BiasOptions estimate_variance_ratios(const RatingMatrix& ratings, const Execution& execution) {
  constexpr double prior_regularisation = 5;
  constexpr double prior_count = 2;  // the hyperprior weighs as much as this many well-determined biases
  constexpr double min_regularisation = 0.1;
  Biases biases = fit_biases(ratings, {prior_regularisation, prior_regularisation, 0});
  const SparseRows& by_user = ratings.rated(Side::user);
  for (unsigned round = 0; round < BiasOptions{}.rounds; ++round) {
    biases.run_iteration(ratings, execution);
    BySide<double> effective_parameters;
    BySide<double> squared_biases;
    for (const Side side : {Side::item, Side::user}) {
      const SparseRows& rows = ratings.rated(side);
      for (Index row = 0; row < rows.rows(); ++row) {
        const Index rating_count = rows[row].size();
        squared_biases[side] += biases.values[side][row] * biases.values[side][row];
        effective_parameters[side] += rating_count / (rating_count + biases.options.regularisation(side));
      }
    }
    const double degrees_of_freedom = std::max(
        static_cast<double>(by_user.entries()) - effective_parameters.user - effective_parameters.item, 1.0);
    const double noise_variance =
        detail::sum_squared_residuals(by_user, biases, execution) / degrees_of_freedom;
    if (noise_variance == 0) break;
    const auto compute_variance_ratio = [&](Side side) {
      return std::max((effective_parameters[side] + prior_count) /
                          (squared_biases[side] / noise_variance + prior_count / prior_regularisation),
                      min_regularisation);
    };
    biases.options = {compute_variance_ratio(Side::user), compute_variance_ratio(Side::item)};
  }
  return {biases.options.user_regularisation, biases.options.item_regularisation};
}

}  // namespace detail

CFCOMM_INLINE BiasOptions estimate_bias_options(const RatingMatrix& ratings, const Execution& execution) {
  // Two variance ratios need no more data, and each round takes three passes over it.
  constexpr double max_rating_count = 1e7;
  const auto rating_count = static_cast<double>(ratings.rated(Side::user).entries());
  if (rating_count <= max_rating_count) return detail::estimate_variance_ratios(ratings, execution);
  return detail::estimate_variance_ratios(
      detail::sample_users(ratings, max_rating_count / rating_count, execution), execution);
}

}  // namespace cfcomm
