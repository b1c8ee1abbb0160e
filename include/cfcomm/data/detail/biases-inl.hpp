#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/statistics.hpp>
#include <cfcomm/data/biases.hpp>

namespace cfcomm {

CFCOMM_INLINE void BiasOptions::check() const {
  for (const Side side : {Side::user, Side::item}) {
    const char* const name = side == Side::user ? "user_regularisation" : "item_regularisation";
    detail::require_option(std::isfinite(regularisation(side)) && regularisation(side) >= 0, name,
                           "biases: {} must be finite and at least 0, got {}", name, regularisation(side));
  }
  detail::require_option(rounds <= 1000, "rounds", "biases: rounds must be at most 1000, got {}", rounds);
}

CFCOMM_INLINE double Biases::compute_bias(Side side, Row rated) const {
  if (rated.empty()) return 0;
  const std::vector<double>& other_biases = values[other(side)];
  const double residual =
      std::transform_reduce(rated.indices.begin(), rated.indices.end(), rated.values.begin(), 0.0,
                            std::plus(), [&](Index index, float value) {
                              return value - mean - (index < other_biases.size() ? other_biases[index] : 0);
                            });
  return residual / (options.regularisation(side) + rated.size());
}

CFCOMM_INLINE void Biases::run_iteration(const RatingMatrix& ratings, const Execution& execution) {
  for (const Side side : {Side::item, Side::user}) {
    const SparseRows& rows = ratings.rated(side);
    detail::for_each_row(rows, execution,
                         [&](Index row) { values[side][row] = compute_bias(side, rows[row]); });
  }
}

CFCOMM_INLINE Biases fit_biases(const RatingMatrix& ratings, const BiasOptions& options,
                                const Execution& execution) {
  options.check();
  Biases biases{options,
                detail::compute_mean(ratings.rated(Side::user).values()),
                {detail::make_large_vector<double>(ratings.users()),
                 detail::make_large_vector<double>(ratings.items())}};
  // Equal values, as in most implicit feedback, have no residuals, so every bias would stay 0.
  const std::span<const float> values = ratings.rated(Side::user).values();
  if (std::ranges::all_of(values, [&](float value) { return value == biases.mean; })) return biases;
  for (unsigned round = 0; round < options.rounds; ++round) biases.run_iteration(ratings, execution);
  return biases;
}

}  // namespace cfcomm
