#pragma once

#include <algorithm>
#include <cmath>

#include <cfcomm/data/scale.hpp>

namespace cfcomm {

/// Maps a value to its relevance for ranking. `ValueDomain::get_gain` returns the one that a model uses.
struct Gain {
  Feedback feedback = Feedback::ratings;  ///< The kind of feedback.
  Scale scale{};                          ///< The range of the ratings.

  /// The square root of `squared_gain(value)`, because an interaction is more informative than its rating.
  float operator()(float value) const { return std::sqrt(squared_gain(value)); }

  /// For ratings: 0 on the bottom fifth of the scale, so that dislikes never sum to a recommendation, then
  /// linear up to 1; 0.5 if `value` is unrated. For counts: 0 for 0, 1 up to 1, and 1 + ln(`value`) above.
  float squared_gain(float value) const {
    if (feedback == Feedback::clicks) return value == 0 ? 0 : value > 1 ? 1 + std::log(value) : 1;
    if (scale.high <= scale.low) return 1;
    if (!is_rated(value)) return 0.5F;
    const float position = (value - scale.low) / (scale.high - scale.low);
    return std::clamp((position - dislike_share) / (1 - dislike_share), 0.0F, 1.0F);
  }

  /// Whether the gain of `value` is above 0. For counts, this needs no logarithm.
  bool is_positive(float value) const {
    return feedback == Feedback::clicks ? value != 0 : squared_gain(value) > 0;
  }

 private:
  static constexpr float dislike_share = 0.2F;
};

}  // namespace cfcomm
