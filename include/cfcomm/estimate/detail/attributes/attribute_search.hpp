#pragma once

// Estimates the settings of the attribute terms, after those of all other terms and without changing them.
//
// 1. One fit of the other terms, without a fifth of the nodes and some further entries (trial.hpp).
// 2. How attributes score a new node, on the held-out nodes (similarity_search.hpp).
// 3. What they weigh in lists (weight_search.hpp) and in ratings (rating_weights.hpp), on the held-out
// entries.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <cfcomm/estimate/detail/attributes/rating_weights.hpp>
#include <cfcomm/estimate/detail/attributes/similarity_search.hpp>
#include <cfcomm/estimate/detail/attributes/weight_search.hpp>

namespace cfcomm::detail {

/// A held-out item is as popular as any other. That cannot be true of a catalogue whose items mostly have no
/// entries, so together its new items are assumed to attract no more than the trial's.
inline float compute_new_item_relevance(const AttributeTrial& trial, Index new_item_count) {
  const auto trial_count =
      std::ranges::count(trial.engine.profiles().summaries(Side::item), 0U, &Summary::seen);
  return std::min(1.0F, static_cast<float>(trial_count + 1) / static_cast<float>(new_item_count + 1));
}

inline void estimate_attribute_term(const AttributeTrial& trial, Index new_item_count, std::uint64_t seed,
                                    AttributeSettings& settings, const Execution& execution) {
  const Engine& engine = trial.engine;
  std::vector<const Term*> other_terms;
  for (const WeightedTerm& weighted : engine.terms()) other_terms.push_back(weighted.term.get());
  settings.options =
      AttributeSimilaritySearch(trial, other_terms, settings.options, seed, execution).estimate();

  std::vector<float> item_weights = compute_popularity_factors(engine.training(), settings.options);
  for (Index item = 0; item < item_weights.size(); ++item) {
    if (compute_fade(engine.profiles().summaries(Side::item)[item].seen, attribute_half_lives.back()) == 0)
      item_weights[item] = 0;
  }
  const auto term = std::make_shared<const AttributeTerm>(settings.options, engine.training(), other_terms,
                                                          execution, item_weights);

  AttributeWeightSearch(trial, term, settings.weights, compute_new_item_relevance(trial, new_item_count),
                        seed, execution)
      .estimate(settings);
  if (settings.weights.rating != 0)
    estimate_attribute_ratings(trial, *term, seed, settings.options, execution);
}

/// Appends to `settings` those of each side for which `blend` has attributes and `settings` has no element.
/// @param new_item_count The number of items that have attributes but are not in `ratings`.
inline void estimate_attribute_settings(const RatingMatrix& ratings, const Blend& blend, Index new_item_count,
                                        std::uint64_t seed, std::vector<AttributeSettings>& settings,
                                        const Execution& execution) {
  // Until there are data to estimate it: a close match scores about half as much as a typical best item.
  constexpr Weights default_weights{.ranking = 0.5};
  constexpr Offset min_entry_count = 200;
  std::optional<AttributeTrial> trial;
  for (const Side side : {Side::user, Side::item}) {
    const auto has_side = [side](const AttributeSettings& term) { return term.options.side == side; };
    if (blend.attributes[side].node_count() == 0 || std::ranges::any_of(settings, has_side)) continue;
    AttributeSettings& term =
        settings.emplace_back(make_initial_attribute_options(side, blend.attributes[side]), default_weights);
    term.weights.uses_appeal = side == Side::item;  // the users' term counts likes, which reflect it already
    term.weights.rating = ratings.feedback() == Feedback::ratings ? 1 : 0;
    if (ratings.size() < min_entry_count) continue;
    if (!trial) trial = fit_attribute_trial(ratings, blend, seed, execution);
    estimate_attribute_term(*trial, new_item_count, seed, term, execution);
  }
}

}  // namespace cfcomm::detail
