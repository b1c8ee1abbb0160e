#pragma once

#include <concepts>
#include <string_view>

#include <cfcomm/data/profiles.hpp>
#include <cfcomm/predict/prediction.hpp>

namespace cfcomm {

/// The location and scale by which a rule normalises one profile's rating of one target.
struct Anchor {
  double centre = 0;                 ///< The estimate if no neighbour contributes.
  double spread = 1;                 ///< The unit of deviations from `centre`; positive.
  Basis basis = Basis::global_mean;  ///< The source of `centre`.
};

/// A rating normalisation. `rule.anchor(own, target, mean)` receives the summaries of a profile and a target,
/// which are empty for an unknown id, and the global mean. With the anchors of the node and of each neighbour
/// v, the estimate is centre + spread × Σ w (r − centre_v) / spread_v / (Σ w + damping).
template <class Rule>
concept RatingRule = requires(const Rule& rule, const Summary& summary, double mean) {
  { rule.anchor(summary, summary, mean) } -> std::same_as<Anchor>;
} && std::copyable<Rule>;

/// The built-in rating rules.
namespace rule {

/// The weighted mean of the neighbours' ratings, as in the paper.
struct WeightedMean {
  static constexpr std::string_view name = "mean";  ///< The name in the program and in model files.

  /// The global mean.
  Anchor anchor(const Summary& /*own*/, const Summary& /*target*/, double mean) const { return {mean}; }
};

/// Mean centring (Resnick et al., 1994).
struct Centred {
  static constexpr std::string_view name = "centred";  ///< The name in the program and in model files.

  /// The profile's mean if both ids are known, else the global mean.
  Anchor anchor(const Summary& own, const Summary& target, double mean) const {
    return own.rated > 0 && target.seen > 0 ? Anchor{own.mean, 1, Basis::profile_mean} : Anchor{mean};
  }
};

/// Z-score normalisation (Herlocker et al., 1999).
struct ZScore {
  static constexpr std::string_view name = "z-score";  ///< The name in the program and in model files.

  /// As `Centred`, with the profile's standard deviation as the spread.
  Anchor anchor(const Summary& own, const Summary& target, double mean) const {
    Anchor centred = Centred{}.anchor(own, target, mean);
    if (own.deviation > 0) centred.spread = own.deviation;  // 0 only if all training ratings are equal
    return centred;
  }
};

/// Residuals of the bias model (Koren, 2010).
struct Baseline {
  static constexpr std::string_view name = "baseline";  ///< The name in the program and in model files.

  /// The global mean plus both biases.
  Anchor anchor(const Summary& own, const Summary& target, double mean) const {
    return {mean + (own.bias + target.bias), 1,
            own.rated + target.rated > 0 ? Basis::biases : Basis::global_mean};
  }
};

}  // namespace rule
}  // namespace cfcomm
