#pragma once

#include <cmath>
#include <vector>

#include <cfcomm/core/error.hpp>
#include <cfcomm/model/decay.hpp>

namespace cfcomm {

/// The query-independent part of an item's score, which is
/// `weight` × popularity^`exponent` + multiplier × the sum of the terms' scores.
///
/// Popularity is the item's summed gain, and the multiplier is mean_gain^`appeal` / entry_count^`discount`.
/// Popularity and mean gain are each divided by their maximum over all items.
struct PopularityPrior {
  double weight = 0;            ///< At least 0.
  double exponent = 1;          ///< Positive.
  double discount = 0;          ///< From 0 to 1: corrects the terms' popularity bias.
  double appeal = 0;            ///< From 0 to 8: promotes items with a high mean gain.
  std::vector<Trend> trends{};  ///< Further addends and multipliers, from recent popularity.

  /// @throws OptionError if a field is outside its range.
  void check() const {
    detail::require_option(std::isfinite(static_cast<float>(weight)) && weight >= 0, "weight",
                           "popularity prior: weight must be finite and at least 0, got {}", weight);
    detail::require_option(std::isfinite(exponent) && exponent > 0, "exponent",
                           "popularity prior: exponent must be finite and above 0, got {}", exponent);
    detail::require_option(discount >= 0 && discount <= 1, "discount",
                           "popularity prior: discount must be from 0 to 1, got {}", discount);
    detail::require_option(appeal >= 0 && appeal <= 8, "appeal",
                           "popularity prior: appeal must be from 0 to 8, got {}", appeal);
    for (const Trend& trend : trends) trend.check();
  }

  /// Compares all fields.
  friend bool operator==(const PopularityPrior&, const PopularityPrior&) = default;
};

}  // namespace cfcomm
