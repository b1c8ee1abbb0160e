#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/statistics.hpp>
#include <cfcomm/data/profiles.hpp>

namespace cfcomm {
namespace detail {

inline double compute_standard_deviation(std::span<const float> values, double mean) {
  const double squares = sum_squared_deviations(values, mean);
  return values.empty() ? 0 : std::sqrt(squares / static_cast<double>(values.size()));
}

}  // namespace detail

CFCOMM_INLINE Profiles::Profiles(const RatingMatrix& ratings, const BiasOptions& options,
                                 const Execution& execution)
    : Profiles(fit_biases(ratings, options, execution), ratings, execution) {}

CFCOMM_INLINE Profiles::Profiles(Biases biases, RatingMatrix ratings, const Execution& execution)
    : ratings_(std::move(ratings)) {
  ratings_.domain().check();
  const auto data = std::make_shared<Data>(Data{std::move(biases), ratings_.domain().get_gain()});
  data_ = data;
  data->deviation = detail::compute_standard_deviation(ratings_.rated(Side::user).values(), mean());
  for (const Side side : {Side::user, Side::item}) {
    data->summaries[side] = detail::make_large_vector<Summary>(ratings_.count(side));
    detail::for_each_row(ratings_.seen(side), execution, [&](Index row) {
      data->summaries[side][row] = compute_summary(ratings_.seen(side)[row], ratings_.rated(side)[row],
                                                   data->biases.values[side][row]);
    });
  }
}

CFCOMM_INLINE Profiles Profiles::make_without_statistics(RatingMatrix ratings) {
  ratings.domain().check();
  const auto data = std::make_shared<Data>(Data{{}, ratings.domain().get_gain()});
  for (const Side side : {Side::user, Side::item}) {
    data->biases.values[side] = detail::make_large_vector<double>(ratings.count(side));
    data->summaries[side] = detail::make_large_vector<Summary>(ratings.count(side));
  }
  return {std::in_place, std::move(ratings), data};
}

CFCOMM_INLINE Profiles Profiles::patch(const Profiles& snapshot, RatingMatrix ratings,
                                       const BySide<std::vector<Index>>& changed,
                                       const Execution& execution) const {
  const auto data = std::make_shared<Data>(Data{{biases().options, mean()}, gain(), deviation()});
  const auto copy_arrays = [&](Side side) {
    data->biases.values[side] = detail::copy_large_vector(biases().values[side], ratings.count(side));
    data->summaries[side] = detail::copy_large_vector(data_->summaries[side], ratings.count(side));
  };
  detail::parallel_invoke(
      execution, std::size_t{ratings.users()} + ratings.items(), [&] { copy_arrays(Side::user); },
      [&] { copy_arrays(Side::item); });
  for (const Side side : {Side::user, Side::item}) {
    const SparseRows& old_rows = snapshot.ratings().rated(side);
    detail::parallel_for(execution, {.count = changed[side].size()}, [&](detail::Chunk chunk) {
      const Index node = changed[side][chunk.begin];
      const Row rated = ratings.rated(side)[node];
      double& bias = data->biases.values[side][node];
      if (node < old_rows.rows() && std::ranges::equal(rated, old_rows[node])) {
        bias = snapshot.biases().values[side][node];
      } else if (biases().options.rounds > 0) {
        bias = snapshot.biases().compute_bias(side, rated);
      }
      data->summaries[side][node] = compute_summary(ratings.seen(side)[node], rated, bias);
    });
  }
  return {std::in_place, std::move(ratings), data};
}

CFCOMM_INLINE Profile Profiles::make_fold_in_profile(Side side, Row seen, Row rated) const {
  return {no_index, seen, rated, compute_summary(seen, rated, biases().compute_bias(side, rated))};
}

// Equal floats sum exactly in a double, so a constant profile has a deviation of exactly 0.
CFCOMM_INLINE Summary Profiles::compute_summary(Row seen, Row rated, double bias) const {
  const double profile_mean = rated.empty() ? mean() : detail::compute_mean(rated.values);
  const double profile_deviation = detail::compute_standard_deviation(rated.values, profile_mean);
  return {seen.size(), rated.size(), profile_mean, profile_deviation > 0 ? profile_deviation : deviation(),
          bias};
}

}  // namespace cfcomm
