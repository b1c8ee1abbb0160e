#pragma once

#include <cstddef>

#include <cfcomm/model/detail/pair_groups.hpp>
#include <cfcomm/model/detail/prediction_accumulator.hpp>
#include <cfcomm/model/rating.hpp>
#include <cfcomm/predict/detail/target_grouped_term.hpp>

namespace cfcomm {

CFCOMM_INLINE Prediction predict(const Engine& engine, const BySide<Profile>& pair, Workspace& workspace) {
  detail::PredictionAccumulator accumulator(pair.user.summary, pair.item.summary, engine.profiles().mean());
  for (const auto& [term, weight] : engine.rating_terms()) {
    accumulator.add(weight, detail::estimate_rating(*term, pair, workspace));
  }
  return accumulator.sum();
}

CFCOMM_INLINE std::vector<Prediction> predict(const Engine& engine, std::span<const Pair> pairs,
                                              const Execution& execution) {
  const Profiles& profiles = engine.profiles();
  std::vector<detail::PredictionAccumulator> accumulators;
  accumulators.reserve(pairs.size());
  for (const auto [user, item] : pairs) {
    accumulators.emplace_back(profiles.get_profile(Side::user, user).summary,
                              profiles.get_profile(Side::item, item).summary, profiles.mean());
  }

  for (const auto& [term, weight] : engine.rating_terms()) {
    const auto* const grouped_term = dynamic_cast<const detail::TargetGroupedTerm*>(term);
    const bool groups_by_target = grouped_term != nullptr && grouped_term->should_group_by_target(pairs);
    const auto add_estimates = [&](const Profile& profile, std::span<const Profile> paired_profiles,
                                   std::span<const std::size_t> positions, Workspace& workspace) {
      auto& estimates = workspace.scratch<std::vector<Prediction>>();
      estimates.resize(paired_profiles.size());
      if (groups_by_target) {
        grouped_term->estimate_target_ratings(profile, paired_profiles, estimates, workspace);
      } else {
        term->estimate_ratings(profile, paired_profiles, estimates, workspace, nullptr);
      }
      for (std::size_t i = 0; i < positions.size(); ++i) accumulators[positions[i]].add(weight, estimates[i]);
    };
    detail::for_each_group(profiles, pairs, groups_by_target ? other(term->side()) : term->side(), "predict",
                           execution, add_estimates);
  }

  std::vector<Prediction> predictions(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) predictions[i] = accumulators[i].sum();
  return predictions;
}

}  // namespace cfcomm
