#pragma once

#include <string>
#include <vector>

#include <cfcomm/data/biases.hpp>
#include <cfcomm/model/engine.hpp>
#include <cfcomm/predict/attributes/options.hpp>

namespace cfcomm {

/// The estimated hyperparameters of one term of a blend.
struct TermSettings {
  std::string name{};  ///< The name of its `Component`.
  Weights weights{};   ///< Its blend weights. If both are 0, the term is not fitted.
  double damping = 0;  ///< Its `KNNOptions::damping`; unused unless the term is a `Pipeline`.

  /// Compares all fields.
  friend bool operator==(const TermSettings&, const TermSettings&) = default;
};

/// The ranking weights of a time-aware model for one kind of query.
struct TaskSettings {
  RankingTask task = RankingTask::new_items;  ///< The queries that they apply to.
  /// Uses of the components, of "transitions" and of "repeat purchases". A name may repeat with another
  /// `Decay`.
  std::vector<TermSettings> terms{};
  PopularityPrior
      prior{};  ///< With the trends and their half-lives. Its discount is that of `Settings::prior`.

  /// Compares all fields.
  friend bool operator==(const TaskSettings&, const TaskSettings&) = default;
};

/// The hyperparameters that depend on times. Half-lives are in the unit of the times.
struct TimeSettings {
  double transition_half_life = 0;    ///< `Transitions::half_life`.
  std::vector<TaskSettings> tasks{};  ///< Empty for the time-blind model.

  /// Compares all fields.
  friend bool operator==(const TimeSettings&, const TimeSettings&) = default;
};

/// The hyperparameters of the `AttributeNeighbours` term of one side.
struct AttributeSettings {
  AttributeOptions options{};  ///< The side, the similarity and the fade.
  Weights weights{};           ///< Its blend weights, in every task.

  /// Compares all fields.
  friend bool operator==(const AttributeSettings&, const AttributeSettings&) = default;
};

/// The hyperparameters that `cfcomm::fit` estimates. Pass them as `FitOptions::settings` to skip estimation.
struct Settings {
  BiasOptions biases{};               ///< The regularisation of the biases.
  std::vector<TermSettings> terms{};  ///< Matched to the components by name; an omitted one is not fitted.
  PopularityPrior prior{};            ///< The effect of an item's popularity on its score.
  /// Replaces the ranking weights above in `recommend`. A fit that does not use times ignores it.
  TimeSettings time{};
  /// One for each side with attributes. A missing one is estimated, and one without attributes is ignored.
  std::vector<AttributeSettings> attributes{};

  /// Compares all fields.
  friend bool operator==(const Settings&, const Settings&) = default;
};

/// Makes an `EstimatedBlend` time-aware. It stays time-blind on data without times, on a part of a random
/// split, and if too few users have events both before and within the validation windows.
struct TimeOptions {
  /// The half-lives of the trends, in the unit of the times. If empty: 0.3%, 1.5%, 7.5% and 37.5% of the time
  /// that the latest half of the entries span.
  std::vector<double> half_lives{};
};

}  // namespace cfcomm
