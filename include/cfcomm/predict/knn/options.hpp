#pragma once

#include <cmath>
#include <cstdint>

#include <cfcomm/core/error.hpp>
#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// The candidate set from which a rating estimate takes its k neighbours.
enum class Among : std::uint8_t {
  graph,     ///< The node's stored neighbours that rated the target; a lookup.
  everyone,  ///< All nodes that rated the target, as in textbook kNN; computes one row of similarities.
};

/// The options of a kNN predictor.
struct KNNOptions {
  Index k = 40;        ///< At least 1, or `unlimited`: the maximum number of neighbours per rating estimate.
  Index min_k = 1;     ///< From 1 to `k`: with fewer neighbours, the estimate is the rule's centre.
  double damping = 0;  ///< At least 0: added to the sum of weights, which shrinks weakly supported estimates.
  Among among = Among::graph;  ///< Applies to rating estimates; ranking always uses the stored graph.
  double normalisation = 0;  ///< From 0 to 1: ranking scores are divided by the sum of weights to this power.
  /// Whether a pipeline predicts from its links alone, so that a `Blend` can weight them apart from the
  /// measured similarities.
  bool links_only = false;

  /// @throws OptionError if a field is outside its range.
  void check() const {
    detail::require_option(k >= 1, "k", "kNN: k must be at least 1, got {}", k);
    detail::require_option(min_k >= 1 && min_k <= k, "min_k", "kNN: min_k must be from 1 to k = {}, got {}",
                           k, min_k);
    detail::require_option(std::isfinite(damping) && damping >= 0, "damping",
                           "kNN: damping must be finite and at least 0, got {}", damping);
    detail::require_option(normalisation >= 0 && normalisation <= 1, "normalisation",
                           "kNN: normalisation must be from 0 to 1, got {}", normalisation);
  }
};

}  // namespace cfcomm
