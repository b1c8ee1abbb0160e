#pragma once

#include <algorithm>
#include <span>

#include <cfcomm/predict/temporal/history.hpp>

namespace cfcomm {

CFCOMM_INLINE void get_history(const RatingMatrix& ratings, const Profile& user, std::vector<Event>& events,
                               std::vector<HistoryEntry<Index>>& history) {
  events.clear();
  if (user.events.empty() && user.index != no_index && ratings.has_times())
    ratings.get_events(user.index, events);
  std::span<const Event> remaining = user.events.empty() ? events : user.events;
  const bool is_implicit = ratings.feedback() == Feedback::clicks;
  history.clear();
  for (const auto [item, value] : user.seen) {
    HistoryEntry<Index>& entry = history.emplace_back(item);
    if (is_rated(value)) entry.value = value;
    if (!remaining.empty()) entry.event_count = 0;
    for (; !remaining.empty() && remaining.front().item == item; remaining = remaining.subspan(1)) {
      entry.event_count += Index{!is_implicit || remaining.front().value > 0};
      entry.time = remaining.front().time;
    }
  }
}

CFCOMM_INLINE std::vector<HistoryEntry<Index>> get_latest_entries(const RatingMatrix& ratings,
                                                                  const Profile& user) {
  std::vector<Event> events;
  std::vector<HistoryEntry<Index>> history;
  get_history(ratings, user, events, history);
  std::stable_sort(history.begin(), history.end(),
                   [](const auto& a, const auto& b) { return a.time > b.time; });
  return history;
}

}  // namespace cfcomm
