#pragma once

#include <cfcomm/data/ratings.hpp>

namespace cfcomm {

/// The options of `make_events`.
struct EventOptions {
  EventWeights event_weights{};  ///< Required if the `weight` projection returns the name of an event type.
};

/// Reads a range of events in one pass: implicit feedback with times. A pair's weights are summed, and a
/// negative sum is a dislike, which is stored as 0. Complexity and exceptions are those of `RatingsBuilder`.
///
/// @param range Any input range.
/// @param user Returns the user id of an element. Each projection is a member pointer or a function.
/// @param item Returns the item id.
/// @param time Returns seconds since 1970, or any `std::chrono::time_point`.
/// @param weight Returns a number, such as a quantity, or the name of a type in `options.event_weights`.
/// @param options The weights of the event types.
/// @return `Ratings` with the projected id types.
template <class Range, class GetUser, class GetItem, class GetTime, class GetWeight>
auto make_events(Range&& range, GetUser user, GetItem item, GetTime time, GetWeight weight,
                 const EventOptions& options = {}) {
  return detail::project_ratings(
      range, {.feedback = Feedback::clicks, .event_weights = options.event_weights, .allow_dislikes = true},
      user, item, weight, time);
}

/// As above, with a weight of 1 for every event.
template <class Range, class GetUser, class GetItem, class GetTime>
auto make_events(Range&& range, GetUser user, GetItem item, GetTime time) {
  return make_events(range, user, item, time, [](const auto&) { return 1.0F; });
}

}  // namespace cfcomm
