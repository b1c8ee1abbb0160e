#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/simd.hpp>
#include <cfcomm/model/detail/item_sums.hpp>
#include <cfcomm/model/popularity_prior.hpp>
#include <cfcomm/model/weights.hpp>

namespace cfcomm::detail {

/// The product of the trends' multipliers for each item; empty without trends.
inline std::vector<float> compute_trend_multipliers(const PopularityPrior& prior, const ItemInputs& inputs) {
  std::vector<float> multipliers(prior.trends.empty() ? 0 : inputs.entry_counts.size());
  for (const Trend& trend : prior.trends) {
    const std::vector<float>& log_growth = inputs.trends.at(trend.half_life).log_growth;
    for (std::size_t i = 0; i < multipliers.size(); ++i)
      multipliers[i] += static_cast<float>(trend.momentum) * log_growth[i];
  }
  for (float& multiplier : multipliers) multiplier = std::exp(multiplier);
  return multipliers;
}

/// The scores of the items of `inputs`, by position. They have neither a prior's order nor padding.
inline ItemScores compute_item_scores(std::span<const WeightedTerm> terms, const PopularityPrior& prior,
                                      const ItemInputs& inputs) {
  const std::size_t count = inputs.entry_counts.size();
  ItemScores scores;
  std::vector<float>& priors = scores.prior.values;
  if (prior.weight > 0) {
    for (const float popularity : inputs.popularity)
      priors.push_back(static_cast<float>(prior.weight * std::pow(popularity, prior.exponent)));
  }
  const bool has_multipliers = prior.discount != 0 || prior.appeal != 0;
  for (std::size_t i = 0; has_multipliers && i < count; ++i)
    scores.multipliers.push_back(inputs.logarithms[i].compute_score_multiplier(prior));

  const std::vector<float> trend_multipliers = compute_trend_multipliers(prior, inputs);
  for (const Trend& trend : prior.trends) {
    if (trend.weight == 0) continue;
    const std::vector<float>& popularity = inputs.trends.at(trend.half_life).popularity;
    priors.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      priors[i] += static_cast<float>(trend.weight * std::pow(popularity[i], trend.exponent)) *
                   (trend_multipliers[i] * (has_multipliers ? scores.multipliers[i] : 1));
    }
  }

  // The factors include the trends' multiplier, because the ranker needs score multipliers of at most 1.
  for (const auto& [term, weights] : terms) {
    std::vector<float>& factors = scores.count_factors.emplace_back(compute_count_factors(
        count, [&](std::size_t i) { return inputs.entry_counts[i]; }, weights, Side::item));
    if (has_multipliers && !weights.uses_appeal) {
      factors.resize(count, 1);
      for (std::size_t i = 0; i < count; ++i)
        factors[i] /= inputs.logarithms[i].compute_score_multiplier({.appeal = prior.appeal});
    }
    if (trend_multipliers.empty() || weights.ranking == 0) continue;
    factors.resize(count, 1);
    for (std::size_t i = 0; i < count; ++i) factors[i] *= trend_multipliers[i];
  }
  return scores;
}

/// `old`, extended to `item_count` items, with `replacements` for the ascending `items`. They include every
/// item that `old` lacks. O(items).
inline ItemScores replace_item_scores(const ItemScores& old, std::span<const Index> items,
                                      const ItemScores& replacements, Index item_count) {
  const auto replace = [&](const std::vector<float>& old_values, const std::vector<float>& values,
                           std::size_t size) {
    if (old_values.empty() && values.empty()) return std::vector<float>();
    std::vector<float> result = copy_large_vector(old_values, size);
    for (std::size_t i = 0; i < items.size(); ++i) result[items[i]] = values[i];
    return result;
  };
  ItemScores scores{{replace(old.prior.values, replacements.prior.values, item_count)},
                    replace(old.multipliers, replacements.multipliers, item_count)};
  for (std::size_t term = 0; term < old.count_factors.size(); ++term) {
    scores.count_factors.push_back(replace(old.count_factors[term], replacements.count_factors[term],
                                           round_up(std::size_t{item_count}, lane_padding)));
  }

  const auto precedes = [&values = scores.prior.values](Index a, Index b) {
    return ByValueDescending()({a, values[a]}, {b, values[b]});
  };
  std::vector<bool> is_replaced(item_count);
  for (const Index item : items) is_replaced[item] = true;
  std::vector<Index> kept = old.prior.order;
  std::erase_if(kept, [&](Index item) { return is_replaced[item]; });
  std::vector<Index>& order = scores.prior.order;
  order.reserve(kept.size() + items.size());
  auto next = kept.begin();
  for (const Index position : sort_positive_items(replacements.prior.values)) {
    const auto end = std::lower_bound(next, kept.end(), items[position], precedes);
    order.insert(order.end(), std::exchange(next, end), end);
    order.push_back(items[position]);
  }
  order.insert(order.end(), next, kept.end());
  return scores;
}

}  // namespace cfcomm::detail
