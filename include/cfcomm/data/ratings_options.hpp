#pragma once

#include <cstdint>
#include <optional>

#include <cfcomm/core/error.hpp>
#include <cfcomm/data/event_weights.hpp>
#include <cfcomm/data/scale.hpp>

namespace cfcomm {

/// How the rows of one (user, item) pair merge into one entry. A rating overrides an unrated row.
enum class Repeats : std::uint8_t {
  automatic,  ///< `last` for ratings, `sum` for clicks.
  last,       ///< The latest row wins; without times, or on a tie, the last in the input.
  first,      ///< The earliest row wins; without times, or on a tie, the first in the input.
  mean,       ///< The values are averaged.
  sum,        ///< The values are summed; for clicks only.
  error,      ///< A repeated pair is an error.
};

/// Declares what input values mean. Whatever is not declared is inferred; see `ValueDomain`.
struct RatingsOptions {
  std::optional<Feedback> feedback{};    ///< Explicit or implicit feedback.
  std::optional<Scale> scale{};          ///< The rating scale; a value outside it is an error.
  std::optional<float> unrated{};        ///< The value that marks "seen but unrated", such as 0; may be NaN.
  Repeats repeats = Repeats::automatic;  ///< How repeated (user, item) pairs are merged.
  /// If not empty, values may be the names of event types. It implies clicks and `allow_dislikes`.
  EventWeights event_weights{};
  /// Whether the counts of any share of the pairs may sum to less than 0, without `Ambiguity`.
  bool allow_dislikes = false;

  /// @throws OptionError If `scale` is not finite and increasing, its step does not fit, or `event_weights`
  /// is invalid or is combined with ratings.
  void check() const;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/ratings_options-inl.hpp>
#endif
