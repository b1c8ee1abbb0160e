#pragma once

#include <algorithm>
#include <vector>

#include <cfcomm/data/profiles.hpp>

namespace cfcomm::detail {

/// Appends the entries of `query` that `ListOptions::hide_from_weight` excludes. It tests single events, so
/// that many views do not add up to a purchase.
inline void append_hidden_entries(const RatingMatrix& ratings, Side query_side, const Profile& query,
                                  float min_weight, std::vector<Index>& excluded) {
  const bool is_implicit = ratings.feedback() == Feedback::clicks;
  const bool has_events =
      is_implicit && (!query.events.empty() || (ratings.has_times() && query.index != no_index));
  std::vector<Event> events(query.events.begin(), query.events.end());
  if (has_events && query_side == Side::user && events.empty()) ratings.get_events(query.index, events);
  const auto has_hiding_event = [&](Index candidate) {
    if (query_side == Side::item) ratings.get_events(candidate, events);
    const Index item = query_side == Side::user ? candidate : query.index;
    return std::ranges::any_of(std::ranges::equal_range(events, item, {}, &Event::item),
                               [&](const Event& event) { return event.value >= min_weight; });
  };
  for (const auto [candidate, value] : query.seen) {
    const bool is_dislike = is_implicit && value == 0;
    if (is_dislike || (has_events ? has_hiding_event(candidate) : value >= min_weight))
      excluded.push_back(candidate);
  }
}

}  // namespace cfcomm::detail
