#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "cfcomm marks unrated entries with NaN: add -fno-finite-math-only, or remove -ffast-math"
#endif

namespace cfcomm {

/// The value of an entry that is seen but unrated, such as a purchase. It is NaN: test it with `is_rated`.
inline constexpr float unrated = std::numeric_limits<float>::quiet_NaN();

/// Whether `value` is a rating rather than `unrated`.
inline bool is_rated(float value) { return !std::isnan(value); }

/// The kind of feedback that values express.
enum class Feedback : std::uint8_t {
  ratings,  ///< Explicit feedback on a scale; a low rating is a dislike.
  clicks,   ///< Implicit feedback: counts, quantities or durations; any positive value is interest.
};

/// The range and resolution of ratings.
struct Scale {
  float low = 0;   ///< The minimum rating.
  float high = 0;  ///< The maximum rating.
  float step = 0;  ///< The distance between adjacent ratings; 0 on a continuous scale.

  /// Computes the narrowest scale that contains `values`, in O(values). Its step is the largest of 1, 1/2 and
  /// 1/4 that divides every value, or else 0.
  /// @param values Finite values; if there are none, all fields of the result are 0.
  static Scale from_values(std::span<const float> values);

  /// Clamps `value` to [`low`, `high`].
  double clip(double value) const { return std::clamp<double>(value, low, high); }

  /// Rounds `value` to the nearest step; returns it unchanged on a continuous scale.
  double round(double value) const {
    return step > 0 ? low + std::round((value - low) / step) * step : value;
  }

  /// Compares all fields.
  friend bool operator==(const Scale&, const Scale&) = default;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/scale-inl.hpp>
#endif
