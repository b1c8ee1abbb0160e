#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace cfcomm::detail {

/// What patches have added to a sum. Fixed-point addition is associative, so the result does not depend on
/// how the events were divided into patches, and a loaded model has the same.
using FixedPoint = std::int64_t;

inline constexpr double fixed_point_scale = 0x1p32;

inline FixedPoint to_fixed_point(double value) { return std::llround(value * fixed_point_scale); }

/// `sum` + `change`, which rounding must not make negative.
inline double add_fixed_point(double sum, FixedPoint change) {
  return std::max(sum + static_cast<double>(change) / fixed_point_scale, 0.0);
}

}  // namespace cfcomm::detail
