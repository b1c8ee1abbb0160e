#pragma once

#include <cmath>
#include <cstddef>

#include <cfcomm/evaluate/options.hpp>

namespace cfcomm {

CFCOMM_INLINE void EvaluationOptions::check() const {
  detail::require_option(k >= 1 && k != unlimited, "k", "evaluate: k must be from 1 to {}, got {}",
                         unlimited - 1, k);
  detail::require_option(std::isfinite(liked.value_or(0)), "liked", "evaluate: liked must be finite, got {}",
                         liked.value_or(0));
  for (std::size_t i = 1; i < history_limits.size(); ++i) {
    detail::require_option(history_limits[i - 1] < history_limits[i], "history_limits",
                           "evaluate: history_limits must be strictly ascending, got {} after {}",
                           history_limits[i], history_limits[i - 1]);
  }
  detail::require_option(history_limits.empty() || history_limits.back() != unlimited, "history_limits",
                         "evaluate: history_limits must not contain unlimited; the last group is unbounded");
}

CFCOMM_INLINE std::optional<double> default_liked(const RatingMatrix& ratings) {
  if (ratings.feedback() == Feedback::clicks) return std::nullopt;
  const Scale& scale = ratings.scale();
  const double offset = 0.75 * (double{scale.high} - scale.low);
  return scale.clip(scale.low + (scale.step > 0 ? std::ceil(offset / scale.step) * scale.step : offset));
}

}  // namespace cfcomm
