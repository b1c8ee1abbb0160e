#pragma once

#include <cmath>
#include <optional>
#include <span>

#include <cfcomm/core/detail/summation.hpp>

namespace cfcomm {

/// The mean and standard deviation of repeated measurements.
struct Spread {
  double mean = 0;                    ///< The unweighted mean.
  std::optional<double> deviation{};  ///< The sample standard deviation; absent for a single measurement.
};

/// Returns the mean and the sample standard deviation of `values`. The mean of no values is 0.
inline Spread compute_spread(std::span<const double> values) {
  const double mean = detail::compute_mean(values);
  if (values.size() < 2) return {mean};
  const double variance =
      detail::sum_squared_deviations(values, mean) / static_cast<double>(values.size() - 1);
  return {mean, std::sqrt(variance)};
}

}  // namespace cfcomm
