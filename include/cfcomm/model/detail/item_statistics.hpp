#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include <cfcomm/model/popularity_prior.hpp>
#include <cfcomm/model/weights.hpp>

namespace cfcomm::detail {

inline float compute_count_factor(Index entry_count, double exponent) {
  return exponent != 0
             ? std::pow(static_cast<float>(std::max(entry_count, Index{1})), static_cast<float>(exponent))
             : 1;
}

/// The factor of `weights` for each of `size` nodes of `side`; empty if all are 1.
template <class GetEntryCount>
std::vector<float> compute_count_factors(std::size_t size, GetEntryCount get_entry_count,
                                         const Weights& weights, Side side) {
  const double exponent = weights.get_exponent(side);
  if (weights.ranking == 0 || exponent == 0) return {};
  std::array<float, 256> by_count{};  // most nodes have few entries, so this saves most powers
  for (Index count = 0; count < by_count.size(); ++count)
    by_count[count] = compute_count_factor(count, exponent);
  std::vector<float> factors(size);
  for (std::size_t i = 0; i < size; ++i) {
    const Index count = get_entry_count(i);
    factors[i] = count < by_count.size() ? by_count[count] : compute_count_factor(count, exponent);
  }
  return factors;
}

/// The inputs of an item's score multiplier.
struct ItemLogStatistics {
  float log_count = 0;
  float log_mean_gain = 0;

  float compute_score_multiplier(const PopularityPrior& prior) const {
    return std::exp(static_cast<float>(prior.appeal * log_mean_gain - prior.discount * log_count));
  }
};

/// What relates an item's mean gain to those of all items.
class GainScale {
 public:
  explicit GainScale(const Training& snapshot) {
    const RatingMatrix& ratings = snapshot.ratings();
    const std::span<const double> sums = snapshot.gain_sums();
    const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
    if (total > 0) global_mean_ = total / static_cast<double>(ratings.size());
    for (Index item = 0; item < sums.size(); ++item)
      max_mean_ = std::max(max_mean_, compute_mean_gain(ratings.seen(Side::item)[item].size(), sums[item]));
  }

  ItemLogStatistics compute_statistics(Index entry_count, double gain_sum) const {
    return {
        std::log(static_cast<float>(std::max(entry_count, Index{1}))),
        std::log(static_cast<float>(std::min(compute_mean_gain(entry_count, gain_sum) / max_mean_, 1.0)))};
  }

 private:
  double compute_mean_gain(Index entry_count, double gain_sum) const {
    constexpr double pseudo_count = 10;  // shrinks the mean gain of a rare item towards the global mean
    return (gain_sum + pseudo_count * global_mean_) / (entry_count + pseudo_count);
  }

  double global_mean_ = 1;
  double max_mean_ = 0;
};

inline std::vector<ItemLogStatistics> compute_item_log_statistics(const Training& training) {
  const std::span<const double> sums = training.gain_sums();
  const GainScale scale(training);
  std::vector<ItemLogStatistics> statistics(sums.size());
  for (Index item = 0; item < sums.size(); ++item)
    statistics[item] = scale.compute_statistics(training.ratings().seen(Side::item)[item].size(), sums[item]);
  return statistics;
}

}  // namespace cfcomm::detail
