#pragma once

#include <cmath>
#include <limits>

#include <cfcomm/core/error.hpp>
#include <cfcomm/link/options.hpp>

namespace cfcomm {

CFCOMM_INLINE Offset Fraction::of(Offset count) const {
  constexpr double tolerance = 4 * std::numeric_limits<double>::epsilon();
  return static_cast<Offset>(std::ceil(value * static_cast<double>(count) * (1 - tolerance)));
}

CFCOMM_INLINE void LinkOptions::check() const {
  const double fraction = keep.fraction().value;
  detail::require_option(fraction > 0 && fraction <= 1, "keep",
                         "links: keep must be a fraction above 0 and at most 1, got {}", fraction);
  detail::require_option(keep.count() >= 1, "keep", "links: keep must be a count of at least 1, got {}",
                         keep.count());
  detail::require_option(order == LinkOrder::score || order == LinkOrder::weight, "order",
                         "links: order must be score or weight, got {}", static_cast<int>(order));
  detail::require_option(only_below >= 1, "only_below", "links: only_below must be at least 1, got {}",
                         only_below);
  detail::require_option(weight_bits >= 1 && weight_bits <= std::numeric_limits<float>::digits, "weight_bits",
                         "links: weight_bits must be from 1 to 24, got {}", weight_bits);
}

}  // namespace cfcomm
