#pragma once

#include <cstdint>
#include <optional>

#include <cfcomm/core/error.hpp>
#include <cfcomm/data/event_weights.hpp>
#include <cfcomm/data/gain.hpp>
#include <cfcomm/data/scale.hpp>

namespace cfcomm {

/// Why the values alone do not determine their domain.
enum class Ambiguity : std::uint8_t {
  none,               ///< The domain is determined.
  ratings_or_counts,  ///< The values are skewed towards their minimum, but less so than typical counts.
  unusual_scale,      ///< The values have neither a usual rating scale nor the long tail of counts.
  mixed_scales,       ///< Most values lie on a rating scale, but too many lie outside it to be outliers.
  zero_or_unrated,    ///< 0 is far more frequent than the ratings next to it.
  negative_counts,    ///< Many negative counts have no positive count to be subtracted from.
};

/// What the values of a `RatingMatrix` mean. One function infers it for files and containers, independently
/// of row order. Splits, subsets and models keep it, and `convert_values` applies it to later input.
struct ValueDomain {
  Feedback feedback = Feedback::ratings;  ///< Explicit or implicit feedback.
  Scale scale{};                          ///< The rating scale; for clicks, the range of the counts.
  bool is_scale_declared = false;         ///< Whether `scale` was given as an option; never for clicks.
  std::optional<float> unrated_marker{};  ///< The input value that means "seen but unrated"; may be NaN.
  Ambiguity ambiguity = Ambiguity::none;  ///< Unless `none`, the ratings can be inspected but not fitted.
  EventWeights event_weights{};           ///< The weights of the event types, if the input had types.

  /// The gain function for ranking. An inferred scale that ends at 10 or below is extended down to 1, so that
  /// an export of only 4 and 5 stars contains no dislikes.
  Gain get_gain() const;

  /// Called by every fit.
  /// @throws Error With `ErrorCode::ambiguous_input` and the resolving option, unless `ambiguity` is `none`.
  void check() const;

  /// Compares all fields; two NaN markers are equal.
  bool operator==(const ValueDomain& other) const;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/value_domain-inl.hpp>
#endif
