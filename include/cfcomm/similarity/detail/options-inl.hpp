#pragma once

#include <cmath>

#include <cfcomm/similarity/options.hpp>

namespace cfcomm {

CFCOMM_INLINE void SimilarityOptions::check() const {
  detail::require_option(neighbours >= 1, "neighbours", "similarity: neighbours must be at least 1, got {}",
                         neighbours);
  detail::require_option(std::isfinite(shrinkage) && shrinkage >= 0, "shrinkage",
                         "similarity: shrinkage must be finite and at least 0, got {}", shrinkage);
  detail::require_option(min_overlap >= 1, "min_overlap",
                         "similarity: min_overlap must be at least 1, got {}", min_overlap);
  detail::require_option(column_limit >= 1, "column_limit",
                         "similarity: column_limit must be at least 1, got {}", column_limit);
}

}  // namespace cfcomm
