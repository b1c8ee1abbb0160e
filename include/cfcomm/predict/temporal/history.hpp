#pragma once

#include <optional>
#include <vector>

#include <cfcomm/data/profiles.hpp>

namespace cfcomm {

/// One entry of a user, with a summary of the events that were merged into it.
template <class Id>
struct HistoryEntry {
  Id item{};                     ///< The item.
  std::optional<float> value{};  ///< The rating or the summed count; empty if the entry is unrated.
  Index event_count = 1;         ///< The number of events that are not returns; 1 without times.
  std::optional<double> time{};  ///< The time of the latest event; empty without times.

  /// Compares all fields.
  friend bool operator==(const HistoryEntry&, const HistoryEntry&) = default;
};

/// Sets `history` to one element per entry of `user.seen`, in the same order. O(events of the user).
/// @param ratings The training ratings, which supply the events unless `user.events` does.
/// @param user A training or fold-in profile.
/// @param events Scratch memory.
/// @param history Receives the entries.
void get_history(const RatingMatrix& ratings, const Profile& user, std::vector<Event>& events,
                 std::vector<HistoryEntry<Index>>& history);

/// The result of `get_history`, latest first and then by item.
std::vector<HistoryEntry<Index>> get_latest_entries(const RatingMatrix& ratings, const Profile& user);

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/temporal/detail/history-inl.hpp>
#endif
