#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/estimate/detail/attributes/samples.hpp>
#include <cfcomm/estimate/detail/attributes/trial.hpp>
#include <cfcomm/predict/attributes/detail/attribute_term.hpp>

// Estimates the rating weights of an attribute term on the errors that the other terms leave.
namespace cfcomm::detail {

struct AttributeRatingSample {
  double error = 0;
  AttributeTerm::RatingFeatures features{};
  Index rated_count = 0;  ///< Of the node with the attributes.
};

inline std::vector<AttributeRatingSample> collect_rating_samples(const AttributeTrial& trial,
                                                                 const AttributeTerm& term,
                                                                 std::uint64_t seed,
                                                                 const Execution& execution) {
  const Offset max_sample_count = term.side() == Side::item ? 40'000 : 10'000;  // users have many neighbours
  const Side side = term.side();
  const Profiles& profiles = trial.engine.profiles();
  SparseRows targets = trial.future.filtered([](Index, Entry entry) { return is_rated(entry.value); });
  if (side == Side::item) targets = targets.transposed(execution);

  std::vector<AttributeRatingSample> samples;
  std::vector<Pair> pairs;
  Workspace workspace;
  for (const Index index : Random(seed).draw_permutation(targets.rows())) {
    if (samples.size() >= max_sample_count) break;
    const Profile node = profiles.get_profile(side, index);
    if (targets[index].empty() || compute_fade(node.rated.size(), attribute_half_lives.back()) == 0) continue;
    const std::span<const Entry> neighbours = term.find_rating_neighbours(node, workspace);
    if (neighbours.empty()) continue;
    for (const auto [target, rating] : targets[index]) {
      samples.push_back(
          {rating, term.compute_rating_features(node, neighbours, profiles.get_profile(other(side), target)),
           node.rated.size()});
      pairs.push_back(side == Side::user ? Pair{index, target} : Pair{target, index});
    }
  }
  const std::vector<Prediction> predictions = predict(trial.engine, pairs, execution);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i].error -= predictions[i].rating;
  return samples;
}

/// Sets both weights by bounded least squares, and returns the negated squared error of each sample.
inline std::vector<double> fit_attribute_rating_weights(std::span<const AttributeRatingSample> samples,
                                                        AttributeOptions& options) {
  constexpr int round_count = 10;  // of coordinate descent on two weakly correlated features
  constexpr double ridge = 1;
  constexpr double max_weight = 4;
  using Features = AttributeTerm::RatingFeatures;
  const auto compute_error = [&](const AttributeRatingSample& sample) {
    return sample.error - compute_fade(sample.rated_count, options.rating_half_life) *
                              (options.bias_weight * sample.features.bias +
                               options.residual_weight * sample.features.residual);
  };
  const auto update_weight = [&](double& weight, double Features::* feature) {
    weight = 0;
    double product = 0;
    double square = ridge;
    for (const AttributeRatingSample& sample : samples) {
      const double value =
          compute_fade(sample.rated_count, options.rating_half_life) * (sample.features.*feature);
      product += value * compute_error(sample);
      square += value * value;
    }
    weight = std::clamp(product / square, 0.0, max_weight);
  };
  for (int round = 0; round < round_count; ++round) {
    update_weight(options.bias_weight, &Features::bias);
    update_weight(options.residual_weight, &Features::residual);
  }
  std::vector<double> objectives;
  objectives.reserve(samples.size());
  for (const AttributeRatingSample& sample : samples)
    objectives.push_back(-compute_error(sample) * compute_error(sample));
  return objectives;
}

inline void estimate_attribute_ratings(const AttributeTrial& trial, const AttributeTerm& term,
                                       std::uint64_t seed, AttributeOptions& options,
                                       const Execution& execution) {
  const std::vector<AttributeRatingSample> samples = collect_rating_samples(trial, term, seed, execution);
  if (samples.size() < min_attribute_sample_size) return;
  std::vector<double> best_objectives = fit_attribute_rating_weights(samples, options);
  for (const double half_life : attribute_half_lives) {
    AttributeOptions candidate = options;
    candidate.rating_half_life = half_life;
    std::vector<double> objectives = fit_attribute_rating_weights(samples, candidate);
    if (!is_significantly_larger(objectives, best_objectives, 2)) continue;
    options = std::move(candidate);
    best_objectives = std::move(objectives);
  }
}

}  // namespace cfcomm::detail
