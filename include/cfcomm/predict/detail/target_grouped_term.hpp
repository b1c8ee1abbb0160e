#pragma once

#include <span>

#include <cfcomm/predict/term.hpp>

namespace cfcomm::detail {

/// A `RatingTerm` that can also process a batch of pairs grouped by target, with bit-identical results.
class TargetGroupedTerm : public RatingTerm {
 public:
  /// Whether `estimate_target_ratings` is cheaper for `pairs` than `estimate_ratings`.
  virtual bool should_group_by_target(std::span<const BySide<Index>> pairs) const = 0;

  /// Sets the estimate for each of `nodes`. All profiles are training profiles or those of unknown ids.
  virtual void estimate_target_ratings(const Profile& target, std::span<const Profile> nodes,
                                       std::span<Prediction> estimates, Workspace& workspace) const = 0;
};

}  // namespace cfcomm::detail
