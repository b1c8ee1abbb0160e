#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <cfcomm/data/detail/conversion.hpp>
#include <cfcomm/model/detail/session.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE Session::Session(const RatingMatrix& ratings, Index user, std::vector<Event> events,
                               double present_time)
    : user_(user) {
  std::vector<Entry> entries;
  if (user != no_index) {
    for (const Entry entry : ratings.seen(Side::user)[user]) entries.push_back(entry);
    if (!events.empty()) ratings.get_events(user, events_);
  }
  double latest = present_time;
  for (const Event& event : events_) latest = std::max(latest, event.time);
  for (Event& event : events) {
    if (std::isnan(event.time)) event.time = std::nextafter(latest, std::numeric_limits<double>::infinity());
    if (ratings.feedback() == Feedback::clicks && !is_rated(event.value)) event.value = 1;
    latest = std::max(latest, event.time);
  }
  std::stable_sort(events.begin(), events.end(),
                   [](const Event& a, const Event& b) { return a.time < b.time; });
  for (const Event& event : events) entries.push_back({event.item, event.value});
  seen_ = merge_profile(std::move(entries), ratings.feedback());
  for (const Entry entry : seen_.view()) {
    if (is_rated(entry.value)) rated_.push_back(entry);
  }
  events_.insert(events_.end(), events.begin(), events.end());
  std::stable_sort(events_.begin(), events_.end(), [](const Event& a, const Event& b) {
    return a.item != b.item ? a.item < b.item : a.time < b.time;
  });
}

CFCOMM_INLINE Profile Session::make_profile(const Profiles& profiles) const {
  if (events_.empty()) return profiles.get_profile(Side::user, user_);
  Profile profile = profiles.make_fold_in_profile(Side::user, seen_.view(), rated_.view());
  profile.index = user_;
  profile.events = events_;
  return profile;
}

}  // namespace cfcomm::detail
