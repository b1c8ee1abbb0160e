#pragma once

#include <cstdint>
#include <optional>

#include <cfcomm/core/error.hpp>
#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// The options of the bootstrap in `compare`.
struct BootstrapOptions {
  Index resamples = 1000;    ///< The number of resamples: from 100 to 100,000.
  double confidence = 0.95;  ///< The confidence level: above 0 and below 1.
  std::uint64_t seed = 0;    ///< Determines the resamples.

  /// @throws OptionError If a field is out of range.
  void check() const {
    detail::require_option(resamples >= 100 && resamples <= 100'000, "resamples",
                           "compare: resamples must be from 100 to 100000, got {}", resamples);
    detail::require_option(confidence > 0 && confidence < 1, "confidence",
                           "compare: confidence must be above 0 and below 1, got {}", confidence);
  }
};

/// A confidence interval.
struct Interval {
  double low = 0;   ///< The lower bound.
  double high = 0;  ///< The upper bound.

  /// Compares both bounds.
  friend bool operator==(const Interval&, const Interval&) = default;
};

/// The values of one metric for two models.
struct Difference {
  double before = 0;  ///< The value for the first model.
  double after = 0;   ///< The value for the second model.
  /// The confidence interval of `change()`. It is `nullopt` for the two coverages and `gini`, and if fewer
  /// than `fewest_users` users contribute to the metric.
  std::optional<Interval> interval{};

  /// The minimum sample size of an interval.
  static constexpr Index fewest_users = 10;

  /// Returns `after - before`.
  double change() const { return after - before; }
  /// Returns whether the change is statistically significant, that is, whether the interval excludes 0.
  bool is_clear() const { return interval && (interval->low > 0 || interval->high < 0); }

  /// Compares all fields.
  friend bool operator==(const Difference&, const Difference&) = default;
};

}  // namespace cfcomm
