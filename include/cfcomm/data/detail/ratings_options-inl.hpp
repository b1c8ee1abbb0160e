#pragma once

#include <cmath>

#include <cfcomm/core/config.hpp>
#include <cfcomm/data/ratings_options.hpp>

namespace cfcomm {

CFCOMM_INLINE void RatingsOptions::check() const {
  detail::check_event_weights(event_weights);
  detail::require_option(
      event_weights.empty() || (!scale && feedback != Feedback::ratings), "event_weights",
      "ratings: event_weights are implicit feedback, but the values are declared as ratings");
  if (!scale) return;
  const auto [low, high, step] = *scale;
  detail::require_option(std::isfinite(low) && std::isfinite(high) && low < high, "scale",
                         "ratings: scale must be finite with low < high, got {} to {}", low, high);
  detail::require_option(step >= 0 && step <= high - low, "scale",
                         "ratings: the step of scale must be from 0 to high - low = {}, got {}", high - low,
                         step);
}

}  // namespace cfcomm
