#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include <cfcomm/core/config.hpp>
#include <cfcomm/data/event_weights.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE void check_event_weights(const EventWeights& weights) {
  bool has_positive_weight = false;
  for (const EventWeight& event : weights) {
    require_option(!event.type.empty(), "event_weights", "an event type must not be empty");
    require_option(find_event_weight(weights, event.type) == &event, "event_weights",
                   "the event type {:?} has more than one weight", event.type);
    require_option(std::isfinite(event.weight), "event_weights",
                   "the weight of the event type {:?} must be finite, got {}", event.type, event.weight);
    has_positive_weight |= event.weight > 0;
  }
  require_option(weights.empty() || has_positive_weight, "event_weights",
                 "at least one event type must have a positive weight");
}

CFCOMM_INLINE Error make_event_type_error(const EventWeights& weights, std::string_view quoted_type) {
  std::string cause = fmt::format("the event type {} has no weight", quoted_type);
  for (const EventWeight& event : weights)
    cause +=
        fmt::format("{} {:?}", &event == weights.data() ? "; the types with a weight are" : ",", event.type);
  return Error(cause, {ErrorCode::invalid_input, "event_weights",
                       "to a weight for every type, with 0 for a type to omit"});
}

}  // namespace cfcomm::detail
