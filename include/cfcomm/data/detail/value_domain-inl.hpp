#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>

#include <cfcomm/core/config.hpp>
#include <cfcomm/data/value_domain.hpp>

namespace cfcomm {

CFCOMM_INLINE Gain ValueDomain::get_gain() const {
  Gain gain{feedback, scale};
  if (!is_scale_declared && scale.high <= 10) gain.scale.low = std::min(scale.low, 1.0F);
  return gain;
}

CFCOMM_INLINE void ValueDomain::check() const {
  const auto throw_ambiguous = [&](std::string_view cause, std::string_view option, std::string_view hint) {
    detail::fail({ErrorCode::ambiguous_input, option, hint}, "the values from {} to {} {}", scale.low,
                 scale.high, cause);
  };
  constexpr std::string_view feedback_hint =
      "to clicks if they are counts, or declare the scale if they are ratings";
  switch (ambiguity) {
    case Ambiguity::none:
      return;
    case Ambiguity::ratings_or_counts:
      return throw_ambiguous("are mostly near the minimum, so they could be counts or ratings", "feedback",
                             feedback_hint);
    case Ambiguity::unusual_scale:
      return throw_ambiguous("lie on no usual rating scale, so they could be amounts, ids or ratings",
                             "feedback", feedback_hint);
    case Ambiguity::mixed_scales:
      return throw_ambiguous("lie mostly on a narrower rating scale, with too many outside it to be outliers",
                             "unrated",
                             "to the value outside it if that means no rating, or declare the scale");
    case Ambiguity::zero_or_unrated:
      return throw_ambiguous("include far more zeros than low ratings, so 0 could mean \"seen but unrated\"",
                             "unrated", "to 0 if it does, or declare the scale if 0 is a rating");
    case Ambiguity::negative_counts:
      detail::fail({ErrorCode::ambiguous_input, "feedback", "to ratings if negative values are dislikes"},
                   "the counts of many (user, item) pairs sum to less than 0, so they cannot be returns");
  }
}

CFCOMM_INLINE bool ValueDomain::operator==(const ValueDomain& other) const {
  const bool are_markers_nan =
      std::isnan(unrated_marker.value_or(0)) && std::isnan(other.unrated_marker.value_or(0));
  return feedback == other.feedback && scale == other.scale && is_scale_declared == other.is_scale_declared &&
         (unrated_marker == other.unrated_marker || are_markers_nan) && ambiguity == other.ambiguity &&
         event_weights == other.event_weights;
}

}  // namespace cfcomm
