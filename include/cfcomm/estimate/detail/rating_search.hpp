#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/estimate/detail/validation.hpp>
#include <cfcomm/estimate/settings.hpp>
#include <cfcomm/model/detail/pair_groups.hpp>
#include <cfcomm/model/rating.hpp>
#include <cfcomm/predict/knn/detail/knn_aggregator.hpp>

namespace cfcomm::detail {

/// Estimates the rating weights and the dampings that minimise the squared error on held-out ratings. Call
/// `add` once per fold, then `estimate`.
class RatingSearch {
 public:
  explicit RatingSearch(std::span<const Component> components) {
    for (std::size_t i = 0; i < components.size(); ++i) {
      if (components[i].for_rating) regressors_.push_back({i, &components[i], {}});
    }
  }

  void add(const Trial& trial, const Execution& execution) {
    const Profiles& profiles = trial.training.profiles();
    const std::size_t fold_begin = residuals_.size();
    std::vector<Pair> pairs;
    for (Index user = 0; user < trial.held_out.rows(); ++user) {
      for (const auto [item, value] : trial.held_out[user]) {
        if (!is_rated(value)) continue;
        pairs.push_back({user, item});
        residuals_.push_back(value - compute_baseline(profiles, pairs.back()));
      }
    }
    for (Regressor& regressor : regressors_) {
      regressor.estimates.resize(residuals_.size());
      const auto* const term = dynamic_cast<const RatingTerm*>(trial.terms[regressor.component_index].get());
      if (term == nullptr) continue;  // its estimates equal the baseline
      collect_estimates(*term, regressor.component->get_pipeline(), profiles, pairs,
                        std::span(regressor.estimates).subspan(fold_begin), execution);
    }
  }

  /// Coordinate search over the dampings, with the weights solved for at each grid point, then backward
  /// elimination of the terms.
  void estimate(Settings& settings, const Execution& execution) {
    for (Regressor& regressor : regressors_) regressor.choose_damping_unit();
    std::vector<double> dampings(regressors_.size(), initial_damping);
    Solution best = solve_weights(dampings);
    for (int pass = 0; pass < damping_pass_count; ++pass) {
      for (std::size_t i = 0; i < regressors_.size(); ++i) {
        if (!regressors_[i].has_damping()) continue;
        std::vector<Solution> candidates = solve_for_each_damping(dampings, i, execution);
        for (std::size_t step = 0; step < candidates.size(); ++step) {
          if (candidates[step].loss >= best.loss - min_loss_decrease) continue;
          best = std::move(candidates[step]);
          dampings[i] = damping_grid[step];
        }
      }
    }
    for (std::size_t i = regressors_.size(); i-- > 0;) {
      if (regressors_[i].component->required || residuals_.empty()) continue;
      const double damping = std::exchange(dampings[i], removed);
      Solution reduced = solve_weights(dampings);
      // RMSE varies about four times less than nDCG, and the loss is its square.
      if (reduced.loss - best.loss <
          regressors_[i].component->min_gain / 2 * static_cast<double>(residuals_.size())) {
        best = std::move(reduced);
      } else {
        dampings[i] = damping;
      }
    }
    for (std::size_t i = 0; i < regressors_.size(); ++i) {
      if (dampings[i] == removed) continue;
      TermSettings& term = settings.terms[regressors_[i].component_index];
      term.weights.rating = best.weights[i];
      if (regressors_[i].has_damping()) term.damping = dampings[i] * regressors_[i].damping_unit;
    }
  }

 private:
  static constexpr std::array damping_grid{0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0};
  static constexpr double initial_damping = 0.3;
  static constexpr double removed = -1;  // in place of a damping: the weight is 0
  static constexpr int damping_pass_count = 2;
  static constexpr int solver_sweep_count = 200;
  static constexpr double prior_weight = 0.5;  // the mean of a normal prior of variance 1
  static constexpr double min_required_weight = 0.05;
  static constexpr double min_loss_decrease = 1;  // in noise variances; a smaller one is not significant

  /// One term's estimate of one residual, as a function of the damping.
  struct TermEstimate {
    double offset = 0;      ///< The estimate without neighbours, minus the baseline.
    double correction = 0;  ///< The undamped contribution of the neighbours.
    double weight_sum = 0;  ///< The sum of the neighbours' similarities.

    double apply_damping(double damping) const {
      return offset + correction * weight_sum / (weight_sum + damping);
    }
  };

  /// One column of the design matrix.
  struct Regressor {
    std::size_t component_index;
    const Component* component;
    std::vector<TermEstimate> estimates;
    double damping_unit = 1;

    /// The grid suits similarities up to 1. Predicted links have no such scale, so their damping unit is
    /// the mean of `weight_sum`.
    void choose_damping_unit() {
      const Pipeline* const pipeline = component->get_pipeline();
      if (pipeline == nullptr || !pipeline->predictor.options.links_only) return;
      double sum = 0;
      for (const TermEstimate& estimate : estimates) sum += estimate.weight_sum;
      if (sum > 0) damping_unit = sum / static_cast<double>(estimates.size());
    }

    bool has_damping() const { return component->get_pipeline() != nullptr; }
  };

  struct Solution {
    std::vector<double> weights;
    double loss = 0;
  };

  static double compute_baseline(const Profiles& profiles, Pair pair) {
    return profiles.mean() + profiles.biases().values.user[pair.user] +
           profiles.biases().values.item[pair.item];
  }

  static void collect_estimates(const RatingTerm& term, const Pipeline* pipeline, const Profiles& profiles,
                                std::span<const Pair> pairs, std::span<TermEstimate> estimates,
                                const Execution& execution) {
    const auto estimate_group = [&](const Profile& node, std::span<const Profile> targets,
                                    std::span<const std::size_t> positions, Workspace& workspace) {
      const std::vector<TermEstimate> group =
          pipeline != nullptr ? estimate_undamped(dynamic_cast<const GraphTerm&>(term), pipeline->predictor,
                                                  profiles, node, targets, workspace)
                              : estimate_directly(term, node, targets, workspace);
      for (std::size_t i = 0; i < group.size(); ++i) {
        estimates[positions[i]] = group[i];
        estimates[positions[i]].offset -= compute_baseline(profiles, pairs[positions[i]]);
      }
    };
    for_each_group(profiles, pairs, term.side(), "estimate", execution, estimate_group);
  }

  static std::vector<TermEstimate> estimate_directly(const RatingTerm& term, const Profile& node,
                                                     std::span<const Profile> targets, Workspace& workspace) {
    std::vector<Prediction> predictions(targets.size());
    term.estimate_ratings(node, targets, predictions, workspace, nullptr);
    std::vector<TermEstimate> estimates;
    estimates.reserve(targets.size());
    for (const Prediction& prediction : predictions) estimates.push_back({prediction.rating});
    return estimates;
  }

  static std::vector<TermEstimate> estimate_undamped(const GraphTerm& term, KNNPredictor predictor,
                                                     const Profiles& profiles, const Profile& node,
                                                     std::span<const Profile> targets, Workspace& workspace) {
    predictor.options.damping = 0;
    std::vector<Entry> neighbours;
    term.get_neighbours(node, workspace, neighbours);
    auto& aggregator = workspace.scratch<KnnAggregator>();
    aggregator.set_neighbours(profiles, term.side(), neighbours);
    std::vector<TermEstimate> estimates;
    estimates.reserve(targets.size());
    for (const Profile& target : targets) {
      TermEstimate estimate{
          aggregator.estimate_rating(predictor.rule, predictor.options, node, target).rating};
      for (const NeighbourContribution& contribution : aggregator.contributions()) {
        estimate.correction += contribution.amount;
        estimate.weight_sum += contribution.weight;
      }
      estimate.offset -= estimate.correction;
      estimates.push_back(estimate);
    }
    return estimates;
  }

  std::vector<Solution> solve_for_each_damping(const std::vector<double>& dampings, std::size_t regressor,
                                               const Execution& execution) const {
    std::vector<Solution> solutions(damping_grid.size());
    parallel_for(execution, {.count = solutions.size()}, [&](Chunk step) {
      std::vector<double> varied = dampings;
      varied[regressor] = damping_grid[step.begin];
      solutions[step.begin] = solve_weights(varied);
    });
    return solutions;
  }

  /// Non-negative maximum a posteriori weights, by coordinate descent on the normal equations.
  Solution solve_weights(std::span<const double> dampings) const {
    const std::size_t size = regressors_.size();
    std::vector<double> gram(size * size);
    std::vector<double> right_side(size);
    std::vector<double> design_row(size);
    double noise_variance = 0;
    for (std::size_t row = 0; row < residuals_.size(); ++row) {
      for (std::size_t i = 0; i < size; ++i) {
        if (dampings[i] == removed) continue;
        design_row[i] =
            regressors_[i].estimates[row].apply_damping(dampings[i] * regressors_[i].damping_unit);
      }
      for (std::size_t i = 0; i < size; ++i) {
        right_side[i] += design_row[i] * residuals_[row];
        for (std::size_t j = 0; j < size; ++j) gram[i * size + j] += design_row[i] * design_row[j];
      }
      noise_variance += residuals_[row] * residuals_[row];
    }
    Solution solution{std::vector<double>(size, prior_weight)};
    if (noise_variance == 0) return solution;
    noise_variance /= static_cast<double>(residuals_.size());
    for (std::size_t i = 0; i < size; ++i) {
      gram[i * size + i] += noise_variance;
      if (dampings[i] != removed) right_side[i] += noise_variance * prior_weight;
    }

    std::vector<double>& weights = solution.weights;
    const auto multiply_gram_row = [&](std::size_t i) {
      return std::inner_product(weights.begin(), weights.end(), &gram[i * size], 0.0);
    };
    for (int sweep = 0; sweep < solver_sweep_count; ++sweep) {
      for (std::size_t i = 0; i < size; ++i) {
        const double min_weight = regressors_[i].component->required ? min_required_weight : 0;
        weights[i] =
            std::max(weights[i] + (right_side[i] - multiply_gram_row(i)) / gram[i * size + i], min_weight);
      }
    }
    for (std::size_t i = 0; i < size; ++i) {
      solution.loss += weights[i] * (multiply_gram_row(i) - 2 * right_side[i]) / noise_variance;
    }
    return solution;
  }

  std::vector<Regressor> regressors_;
  std::vector<double> residuals_;  // held-out ratings minus the baseline
};

}  // namespace cfcomm::detail
