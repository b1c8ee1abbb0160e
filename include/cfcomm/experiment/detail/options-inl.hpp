#pragma once

#include <cmath>

#include <cfcomm/core/error.hpp>
#include <cfcomm/experiment/options.hpp>

namespace cfcomm {

CFCOMM_INLINE void ExperimentOptions::check() const {
  louvain.check();
  detail::require_option(!percents.empty(), "percents", "experiment: percents must not be empty");
  unsigned previous_percent = 0;
  for (const unsigned percent : percents) {
    detail::require_option(
        percent > previous_percent && percent <= 100, "percents",
        "experiment: percents must be strictly ascending; expected a value above {} and at "
        "most 100, got {}",
        previous_percent, percent);
    previous_percent = percent;
  }
  detail::require_option(std::isfinite(damping) && damping >= 0, "damping",
                         "experiment: damping must be finite and at least 0, got {}", damping);
}

}  // namespace cfcomm
