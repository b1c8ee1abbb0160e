#pragma once

#include <optional>
#include <vector>

#include <cfcomm/core/row.hpp>
#include <cfcomm/data/detail/triplets.hpp>
#include <cfcomm/data/rating_matrix.hpp>

namespace cfcomm::detail {

/// The options that declare `domain`, except an inferred scale.
inline RatingsOptions get_ratings_options(const ValueDomain& domain) {
  return {domain.feedback, domain.is_scale_declared ? std::optional(domain.scale) : std::nullopt,
          domain.unrated_marker, Repeats::automatic, domain.event_weights};
}

/// Checks single later values, such as a visitor's, against the domain of the training ratings.
class ValueConverter {
 public:
  explicit ValueConverter(const RatingMatrix& training);

  /// Replaces the marker with `unrated`, and returns whether `value` is valid and no outlier.
  bool convert(float& value) const { return validator_.validate(value) && !is_outlier(value); }

  /// Whether `value` is implausible on an inferred scale: one 50 among stars would promote its item for all.
  bool is_outlier(float value) const { return inliers_.excludes(value); }

  /// The error for a `value` that failed `convert`. Throw it with `throw_for_subject`.
  Error make_error(float value) const;

 private:
  RatingValidator validator_;
  Scale scale_;
  ValueRange inliers_;
};

/// Sorts converted entries by index and merges duplicates, as `make_ratings` does by default.
/// @throws Error If a count sums to less than 0.
OwnedRow merge_profile(std::vector<Entry> entries, Feedback feedback);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/value_converter-inl.hpp>
#endif
