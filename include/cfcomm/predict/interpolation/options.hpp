#pragma once

#include <cmath>

#include <cfcomm/core/error.hpp>
#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// The kernel of `Interpolation`: a convex combination of the cosine of two profiles' residuals and the
/// cosine of their binary indicator vectors.
struct KernelOptions {
  double residual_share = 0.4;  ///< From 0 to 1: the weight of the residual cosine.
  double shrinkage = 30;        ///< At least 0: added to each squared norm, in residual variances.
  /// At least 1, or `unlimited`. A longer profile is truncated to the entries whose user or item has the most
  /// ratings, which bounds the cost per rating and pass.
  Index max_profile = 4096;

  /// @throws OptionError if a field is outside its range.
  void check() const {
    detail::require_option(residual_share >= 0 && residual_share <= 1, "residual_share",
                           "interpolation: residual_share must be from 0 to 1, got {}", residual_share);
    detail::require_option(std::isfinite(shrinkage) && shrinkage >= 0, "shrinkage",
                           "interpolation: shrinkage must be finite and at least 0, got {}", shrinkage);
    detail::require_option(max_profile >= 1, "max_profile",
                           "interpolation: max_profile must be at least 1, got {}", max_profile);
  }
};

/// The options of `Interpolation`.
struct InterpolationOptions {
  double ridge = 1.5;      ///< From 0.001 to 1e6: added to the kernel's diagonal, which is at most 1.
  unsigned passes = 3;     ///< From 1 to 100: the solver's number of passes over the ratings.
  KernelOptions kernel{};  ///< The similarity between profiles.

  /// @throws OptionError if a field is outside its range.
  void check() const {
    detail::require_option(ridge >= 1e-3 && ridge <= 1e6, "ridge",
                           "interpolation: ridge must be from 0.001 to 1e6, got {}", ridge);
    detail::require_option(passes >= 1 && passes <= 100, "passes",
                           "interpolation: passes must be from 1 to 100, got {}", passes);
    kernel.check();
  }
};

}  // namespace cfcomm
