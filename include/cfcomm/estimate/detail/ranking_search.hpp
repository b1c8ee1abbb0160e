#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/estimate/detail/blend_optimiser.hpp>
#include <cfcomm/estimate/detail/candidate_generator.hpp>
#include <cfcomm/estimate/detail/validation.hpp>
#include <cfcomm/estimate/settings.hpp>
#include <cfcomm/predict/detail/relevance.hpp>

namespace cfcomm::detail {

/// Estimates the ranking weights, their exponents and the popularity prior from held-out entries, then
/// removes by backward elimination the terms that do not raise nDCG by their `Component::min_gain`.
class RankingSearch {
 public:
  explicit RankingSearch(std::span<const Component> components) : components_(components) {
    for (std::size_t i = 0; i < components.size(); ++i) {
      if (components[i].for_ranking) columns_.push_back({i, Decay{}});
    }
  }

  /// The approximate size of the candidate sets of `validation`.
  double estimate_set_bytes(const Validation& validation) const {
    return CandidateSet::estimate_bytes(validation.estimate_user_count(), candidates_per_column,
                                        columns_.size());
  }

  /// Adds a candidate set for each validation user of `trial`.
  void add(const Trial& trial, const Execution& execution) {
    const CandidateFeatures features(trial.training, trial.terms, columns_, candidates_per_column);
    std::vector<Index> users;
    for (Index user = 0; user < trial.held_out.rows(); ++user) {
      if (!trial.held_out[user].empty()) users.push_back(user);
    }
    std::vector<std::optional<CandidateSet>> sets(users.size());
    PerWorker<CandidateGenerator> generators(execution);
    const auto generate_sets = [&](Chunk chunk) {
      CandidateGenerator& generator = generators.get(chunk.worker, features);
      for (std::size_t i = chunk.begin; i < chunk.end; ++i)
        sets[i] = generate_set(generator, trial, users[i]);
    };
    const auto count_entries = [&](std::size_t i) {
      return static_cast<double>(trial.training.ratings().seen(Side::user)[users[i]].size());
    };
    distributed_for(execution, {"estimate", users.size(), 32}, generate_sets, make_element_transfer(sets),
                    count_entries);
    for (std::optional<CandidateSet>& set : sets) {
      if (set) sets_.push_back(std::move(*set));
    }
  }

  /// Sets the ranking fields of `settings.terms`, and `settings.prior`.
  void estimate(Settings& settings, const Execution& execution) const {
    BlendOptimiser optimiser(sets_, columns_.size(), execution);
    Solution solution = optimiser.make_initial_solution();
    if (sets_.size() >= min_set_count) {
      solution =
          eliminate_terms(optimiser, optimiser.optimise(optimiser.search_prior_weight(solution), step_count));
    }

    // The common factor makes the terms' best score for a typical user about 1.
    double total = solution.addends.size() > 1 ? 0 : 1;
    for (const ScoreAddend& addend : std::span(solution.addends).subspan(1))
      total += std::exp(addend.weight.offset);
    for (ScoreAddend& addend : solution.addends) {
      if (!optimiser.has_varying_appeal()) addend.weight.appeal = 0;
      const LogLinearWeight weight = optimiser.unstandardise(addend);
      if (addend.feature_column == CandidateSet::popularity) {
        settings.prior = {.weight = std::exp(weight.offset) / total, .exponent = 1 + weight.popularity};
        continue;
      }
      Weights& weights = settings.terms[get_component_index(addend)].weights;
      weights.ranking = std::exp(weight.offset) / total;
      weights.popularity_exponent = weight.popularity;
      weights.history_exponent = weight.history;
      settings.prior.appeal = weight.appeal;
    }
  }

 private:
  using Solution = BlendOptimiser::Solution;

  static constexpr std::size_t candidates_per_column = 30;
  static constexpr std::size_t min_set_count = 50;  // with fewer, the optimiser would fit noise
  static constexpr int step_count = 24;
  static constexpr int refit_step_count = 8;
  static constexpr double refit_step_scale = 0.6;
  static constexpr double tie_break_offset = -4;
  /// Raises the required gain on a small validation set, where a useless term gains by overfitting.
  static constexpr double pseudo_ndcg_sum = 1000;

  /// Empty if no candidate is relevant, since the user's nDCG is then 0 under every blend.
  static std::optional<CandidateSet> generate_set(CandidateGenerator& generator, const Trial& trial,
                                                  Index user) {
    const Profiles& profiles = trial.training.profiles();
    std::vector<Index> relevant;
    for (const auto [item, value] : trial.held_out[user]) {
      if (is_relevant(profiles, value)) relevant.push_back(item);
    }
    const Profile profile = profiles.get_profile(Side::user, user);
    if (relevant.empty() || profile.seen.empty()) return std::nullopt;
    generator.compute_scores(profile);
    return generator.generate(relevant, false);
  }

  std::size_t get_component_index(const ScoreAddend& addend) const {
    return columns_[addend.feature_column - CandidateSet::first_score].component_index;
  }

  /// Repeatedly removes the term with the smallest weight, until the refitted blend would be worse. If
  /// popularity alone is as good, the last term stays with a weight that only breaks its ties.
  Solution eliminate_terms(BlendOptimiser& optimiser, Solution solution) const {
    while (solution.addends.size() > 1) {
      Solution reduced = solution;
      const auto smallest = std::min_element(
          reduced.addends.begin() + 1, reduced.addends.end(),
          [](const ScoreAddend& a, const ScoreAddend& b) { return a.weight.offset < b.weight.offset; });
      const double min_gain = components_[get_component_index(*smallest)].min_gain;
      reduced.addends.erase(smallest);
      const bool is_last = reduced.addends.size() == 1;
      reduced = optimiser.optimise(std::move(reduced), is_last ? 0 : refit_step_count, refit_step_scale);
      if (solution.ndcg_sum - reduced.ndcg_sum > min_gain * (reduced.ndcg_sum + pseudo_ndcg_sum)) break;
      if (is_last) {
        solution.addends[1].weight.offset = solution.addends[0].weight.offset + tie_break_offset;
        break;
      }
      solution = std::move(reduced);
    }
    return solution;
  }

  std::span<const Component> components_;
  std::vector<DecayedComponent> columns_;  // the components that rank
  std::vector<CandidateSet> sets_;
};

}  // namespace cfcomm::detail
