#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/error.hpp>

namespace cfcomm {

/// The count that one event of a type adds to its (user, item) pair.
struct EventWeight {
  std::string type{};  ///< The name of the type, such as "purchase"; compared exactly.
  float weight = 1;    ///< Finite. Negative for a dislike or a return; 0 omits the events of this type.

  /// Compares both fields.
  friend bool operator==(const EventWeight&, const EventWeight&) = default;
};

/// The weight of every event type of an input, such as `{{"view", 1}, {"cart", 3}, {"purchase", 10}}`.
using EventWeights = std::vector<EventWeight>;

namespace detail {

/// Throws `OptionError` for an empty or repeated type, a weight that is not finite, or no positive weight.
void check_event_weights(const EventWeights& weights);

/// The element of `weights` for `type`, or null. A linear search is fastest for the few types of an input.
inline const EventWeight* find_event_weight(const EventWeights& weights, std::string_view type) {
  for (const EventWeight& candidate : weights) {
    if (candidate.type == type) return &candidate;
  }
  return nullptr;
}

/// The error for a type that is not in `weights`, without a location. `quoted_type` is ready to print.
Error make_event_type_error(const EventWeights& weights, std::string_view quoted_type);

}  // namespace detail
}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/event_weights-inl.hpp>
#endif
