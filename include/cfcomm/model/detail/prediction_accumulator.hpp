#pragma once

#include <algorithm>
#include <vector>

#include <cfcomm/predict/rating_rule.hpp>
#include <cfcomm/predict/term.hpp>

namespace cfcomm::detail {

/// Blends the terms' estimates of one rating: the baseline plus each estimate's weighted difference from it.
class PredictionAccumulator {
 public:
  PredictionAccumulator(const Summary& user, const Summary& item, double mean) {
    const Anchor anchor = rule::Baseline{}.anchor(user, item, mean);
    baseline_ = anchor.centre;
    sum_ = {anchor.centre, 0, anchor.basis};
  }

  /// Returns the amount added.
  double add(double weight, const Prediction& estimate) {
    const double amount = weight * (estimate.rating - baseline_);
    sum_.rating += amount;
    sum_.support += estimate.support;
    sum_.basis = is_empty_ ? estimate.basis : std::min(sum_.basis, estimate.basis);
    is_empty_ = false;
    return amount;
  }

  const Prediction& sum() const { return sum_; }

 private:
  double baseline_ = 0;
  Prediction sum_;
  bool is_empty_ = true;
};

inline Prediction estimate_rating(const RatingTerm& term, const BySide<Profile>& pair, Workspace& workspace,
                                  std::vector<NeighbourContribution>* contributions = nullptr) {
  const Side side = term.side();
  Prediction estimate;
  term.estimate_ratings(pair[side], {&pair[other(side)], 1}, {&estimate, 1}, workspace, contributions);
  return estimate;
}

}  // namespace cfcomm::detail
