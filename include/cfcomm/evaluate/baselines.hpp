#pragma once

#include <cstdint>
#include <optional>

#include <cfcomm/model/blend.hpp>

/// Non-personalised and trivial recommenders, against which `compare` measures a model.
namespace cfcomm::baselines {

/// The options of `trending` and `history`.
struct DecayOptions {
  /// The age at which an event counts half, in the unit of the times: above 0, and may be infinite. By
  /// default it maximises nDCG@10 on the latest tenth of the training events.
  std::optional<double> half_life{};
};

/// The estimator of a baseline. Its models predict ratings by biases, and cannot be saved or updated.
class Baseline : public FitMixin {
 public:
  /// What the scores are computed from.
  enum class Kind : std::uint8_t {
    popular,   ///< The entries of all users.
    trending,  ///< The recent entries of all users.
    history,   ///< The user's own events.
  };

  /// @throws OptionError If `options.half_life` is not above 0.
  explicit Baseline(Kind kind, const DecayOptions& options = {});

  /// Fits the model by index, in O(events log events), plus six evaluations if a half-life is estimated.
  /// @throws Error If the kind is `trending` and `ratings` has no times.
  Engine fit_engine(const RatingMatrix& ratings, const Execution& execution = {}) const;

 private:
  Kind kind_;
  DecayOptions options_;
};

/// Ranks items by their summed gain over all time.
inline Baseline popular() { return Baseline(Baseline::Kind::popular); }

/// Ranks the top 1000 items by their summed gain with exponential time decay, and the rest as `popular`.
inline Baseline trending(const DecayOptions& options = {}) {
  return Baseline(Baseline::Kind::trending, options);
}

/// Ranks a user's own items by the summed gain of the user's events, with exponential time decay if there are
/// times, and the rest as `popular`. Own items are listed only with `include_seen`.
inline Baseline history(const DecayOptions& options = {}) {
  return Baseline(Baseline::Kind::history, options);
}

}  // namespace cfcomm::baselines

#ifndef CFCOMM_COMPILED
#include <cfcomm/evaluate/detail/baselines-inl.hpp>
#endif
