#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/detail/selection.hpp>
#include <cfcomm/data/detail/split_masks.hpp>
#include <cfcomm/predict/detail/relevance.hpp>

namespace cfcomm::detail {

/// One query of a validation window, with its expected answer.
struct TimeQuery {
  Index user = no_index;          ///< `no_index` for an anonymous visitor.
  std::vector<Event> session{};   ///< Empty unless the query is for a session task.
  std::vector<Index> relevant{};  ///< Distinct, in ascending order.
};

/// Overlapping validation windows at the end of the training period. They start at 85%, 90% and 95% of the
/// events, and each is up to 10% long, so that no single peak or thin period decides the weights.
class TimeValidation {
 public:
  struct Window {
    double begin_time;
    double end_time;
    std::vector<TimeQuery> queries{};
  };

  /// O(events).
  /// @param ratings Must have times.
  /// @param min_relevant_rating The lowest rating that is relevant; unused for implicit feedback.
  /// @param seed Samples the queries.
  TimeValidation(RatingMatrix ratings, double min_relevant_rating, std::uint64_t seed)
      : ratings_(std::move(ratings)), min_relevant_rating_(min_relevant_rating) {
    create_windows();
    sample_queries(seed);
  }

  std::span<const Window> windows() const { return windows_; }

  /// The number of queries for users' stored histories, over all windows.
  std::size_t count_user_queries() const {
    std::size_t count = 0;
    for (const Window& window : windows_) {
      for (const TimeQuery& query : window.queries) count += std::size_t{query.session.empty()};
    }
    return count;
  }

  /// The events before `window`, in the same index space.
  RatingMatrix select_past(const Window& window, const Execution& execution) const {
    const double until = std::nextafter(window.begin_time, -infinity);
    return select_part(ratings_, make_interval_mask(ratings_, -infinity, until), execution);
  }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();
  static constexpr std::array begin_shares{0.85, 0.9, 0.95};
  static constexpr double window_share = 0.1;
  // Per window. A query costs time per entry of its user, and long histories also have more hits per query.
  static constexpr std::size_t min_user_query_count = 600;
  static constexpr std::size_t max_user_query_count = 2500;
  static constexpr std::size_t entry_budget = 80'000;
  static constexpr std::size_t min_session_query_count = 400;
  static constexpr std::size_t users_per_session = 2;
  static constexpr std::size_t max_session_length = 5;

  void create_windows() {
    std::vector<double> ranked = collect_event_times(ratings_);
    const double earliest = std::ranges::min(ranked);
    const auto get_rank = [&](double share) {
      return ranked.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(ranked.size()));
    };
    const auto first = get_rank(begin_shares.front());  // no later search needs the times before it
    std::nth_element(ranked.begin(), first, ranked.end());
    const auto find_quantile = [&](double share) {
      if (share > 0.999) return infinity;
      std::nth_element(first, get_rank(share), ranked.end());
      return *get_rank(share);
    };
    for (const double share : begin_shares) {
      const Window window{find_quantile(share), find_quantile(share + window_share)};
      if (window.begin_time > (windows_.empty() ? earliest : windows_.back().begin_time))
        windows_.push_back(window);
    }
  }

  bool is_relevant(const Event& event) const {
    return detail::is_relevant(ratings_.feedback(), min_relevant_rating_, event.value);
  }

  void sample_queries(std::uint64_t seed) {
    std::vector<Index> users(ratings_.users());
    for (Index user = 0; user < users.size(); ++user) users[user] = user;
    Random random(seed);
    random.shuffle(users);
    std::vector<Event> events;
    for (Window& window : windows_) {
      std::size_t user_count = 0;
      std::size_t session_count = 0;
      std::size_t entry_count = 0;
      for (const Index user : users) {
        const bool needs_users =
            user_count < (entry_count < entry_budget ? max_user_query_count : min_user_query_count);
        const bool needs_sessions =
            session_count < std::max(user_count / users_per_session, min_session_query_count);
        if (!needs_users && !needs_sessions) break;
        ratings_.get_events(user, events);
        const bool has_past =
            std::ranges::any_of(events, [&](const Event& event) { return event.time < window.begin_time; });
        std::erase_if(events, [&](const Event& event) {
          return event.time < window.begin_time || event.time > window.end_time ||
                 (ratings_.feedback() == Feedback::clicks && event.value <= 0);
        });
        if (has_past && needs_users && add_user_query(user, events, window)) {
          ++user_count;
          entry_count += ratings_.seen(Side::user)[user].size();
        }
        if (needs_sessions && add_session_query(user, events, random, window)) ++session_count;
      }
      random.shuffle(users);
    }
  }

  /// Predicts all of `events`, which are ordered by item. Returns whether a query was added.
  bool add_user_query(Index user, std::span<const Event> events, Window& window) const {
    std::vector<Index> relevant;
    for (const Event& event : events) {
      if (is_relevant(event) && (relevant.empty() || relevant.back() != event.item))
        relevant.push_back(event.item);
    }
    if (relevant.empty()) return false;
    window.queries.push_back({.user = user, .relevant = std::move(relevant)});
    return true;
  }

  /// Predicts the event after a short prefix of `events`, for half of the queries without the user's past.
  bool add_session_query(Index user, std::vector<Event>& events, Random& random, Window& window) const {
    if (events.size() < 2) return false;
    std::stable_sort(events.begin(), events.end(),
                     [](const Event& a, const Event& b) { return a.time < b.time; });
    std::size_t length =
        1 + random.draw_below(static_cast<Index>(std::min(events.size() - 1, max_session_length)));
    while (length < events.size() && events[length].time == events[length - 1].time) ++length;
    if (length == events.size() || !is_relevant(events[length])) return false;
    const std::span<const Event> session = std::span(events).first(length);
    window.queries.push_back({random.draw_below(2) == 0 ? user : no_index,
                              {session.begin(), session.end()},
                              {events[length].item}});
    return true;
  }

  RatingMatrix ratings_;
  double min_relevant_rating_;
  std::vector<Window> windows_;
};

}  // namespace cfcomm::detail
