#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include <cfcomm/model/decay.hpp>
#include <cfcomm/predict/term.hpp>

namespace cfcomm {

/// The blend weights of one term. A weight of 0 excludes the term from that kind of query.
struct Weights {
  double rating = 1;   ///< The factor on the difference between the term's estimate and the baseline.
  double ranking = 1;  ///< At least 0: the factor on the term's scores.
  /// From -4 to 4: the term's score of an item is multiplied by the item's entry count to this power.
  double popularity_exponent = 0;
  /// From -4 to 4: the term's scores for a user are multiplied by the user's entry count to this power.
  double history_exponent = 0;
  Decay decay{};            ///< Weights the evidence for the term's item scores by its recency.
  bool uses_appeal = true;  ///< Whether `PopularityPrior::appeal` applies to the term's item scores.

  /// The exponent on the entry counts of `side`.
  double get_exponent(Side side) const { return side == Side::item ? popularity_exponent : history_exponent; }

  /// @throws OptionError if a field is outside its range.
  void check() const {
    detail::require_option(std::isfinite(rating), "rating", "blend: a rating weight must be finite, got {}",
                           rating);
    detail::require_option(std::isfinite(static_cast<float>(ranking)) && ranking >= 0, "ranking",
                           "blend: a ranking weight must be finite and at least 0, got {}", ranking);
    detail::require_option(std::abs(popularity_exponent) <= 4, "popularity_exponent",
                           "blend: popularity_exponent must be from -4 to 4, got {}", popularity_exponent);
    detail::require_option(std::abs(history_exponent) <= 4, "history_exponent",
                           "blend: history_exponent must be from -4 to 4, got {}", history_exponent);
    decay.check();
  }

  /// Compares all fields.
  friend bool operator==(const Weights&, const Weights&) = default;
};

/// A fitted term with its blend weights.
struct WeightedTerm {
  std::shared_ptr<const Term> term{};  ///< Fitted on the engine's `Training`.
  Weights weights{};                   ///< The blend weights.
};

namespace detail {

/// The query-independent scores and factors of the items under one set of weights. An empty array is neutral.
struct ItemScores {
  Popularity prior{};
  std::vector<float> multipliers{};
  std::vector<std::vector<float>> count_factors{};  ///< By term.
};

}  // namespace detail
}  // namespace cfcomm
