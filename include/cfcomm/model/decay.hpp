#pragma once

#include <cmath>

#include <cfcomm/core/error.hpp>

namespace cfcomm {

/// Weights a term's evidence by its recency. A half-life of 0 or data without times disable that decay.
struct Decay {
  /// For an item-based term: an item of the user counts half after this many later items of the user.
  double item_half_life = 0;
  /// In the unit of the times: the age at which an entry counts half. It applies to the user's entries in an
  /// item-based term, and to the neighbours' entries in a user-based term.
  double time_half_life = 0;

  /// @throws OptionError if a field is negative or not finite.
  void check() const {
    detail::require_option(std::isfinite(item_half_life) && item_half_life >= 0, "item_half_life",
                           "decay: item_half_life must be finite and at least 0, got {}", item_half_life);
    detail::require_option(std::isfinite(time_half_life) && time_half_life >= 0, "time_half_life",
                           "decay: time_half_life must be finite and at least 0, got {}", time_half_life);
  }

  /// Compares all fields.
  friend bool operator==(const Decay&, const Decay&) = default;
};

/// The effect of an item's recent popularity, which is the sum of its entries' gains, each at most 1 and
/// decayed by its age.
struct Trend {
  double half_life = 1;  ///< Positive, in the unit of the times.
  /// At least 0: adds `weight` × (recent popularity / its maximum)^`exponent`, times the item's multipliers.
  double weight = 0;
  double exponent = 1;  ///< Positive.
  /// From 0 to 2: multiplies the scores of the terms and trends by (recent popularity / expected)^`momentum`,
  /// where the expected value is proportional to the all-time popularity. Both have a pseudo-count of 1.
  double momentum = 0;

  /// @throws OptionError if a field is outside its range.
  void check() const {
    detail::require_option(std::isfinite(half_life) && half_life > 0, "half_life",
                           "trend: half_life must be finite and above 0, got {}", half_life);
    detail::require_option(std::isfinite(static_cast<float>(weight)) && weight >= 0, "weight",
                           "trend: weight must be finite and at least 0, got {}", weight);
    detail::require_option(std::isfinite(exponent) && exponent > 0, "exponent",
                           "trend: exponent must be finite and above 0, got {}", exponent);
    detail::require_option(momentum >= 0 && momentum <= 2, "momentum",
                           "trend: momentum must be from 0 to 2, got {}", momentum);
  }

  /// Compares all fields.
  friend bool operator==(const Trend&, const Trend&) = default;
};

}  // namespace cfcomm
