#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/timestamp.hpp>

#include "text_types.hpp"

namespace cfcomm::cli::report {

/// Calls `visit(event, is_repeat)` for each event. A repeat has a strictly earlier event of the same pair.
template <class Visit>
void for_each_event(const RatingMatrix& matrix, Visit visit) {
  std::vector<Event> events;
  for (Index user = 0; user < matrix.users(); ++user) {
    matrix.get_events(user, events);
    for (std::size_t i = 0, first = 0; i < events.size(); ++i) {
      if (events[i].item != events[first].item) first = i;
      visit(events[i], events[i].time > events[first].time);
    }
  }
}

/// The times of the first and the last event; both 0 without times.
inline std::pair<double, double> find_time_range(const RatingMatrix& matrix) {
  if (!matrix.has_times()) return {0, 0};
  std::pair range(matrix.times().front(), matrix.times().front());
  for_each_event(matrix, [&](const Event& event, bool) {
    range = {std::min(range.first, event.time), std::max(range.second, event.time)};
  });
  return range;
}

/// Consecutive time intervals of equal length.
struct TimeBins {
  double start = 0;
  double width = 1;
  std::size_t count = 1;
  std::string_view unit = "interval";  ///< The name of `width`.

  std::size_t find_bin(double time) const {
    return std::min(static_cast<std::size_t>((time - start) / width), count - 1);
  }
  double get_start(std::size_t bin) const { return start + width * static_cast<double>(bin); }
  double get_centre(std::size_t bin) const { return get_start(bin) + width / 2; }
};

/// Covers [`first`, `last`], which must have a positive length, by calendar units if one gives 8 to 150 bins.
inline TimeBins make_time_bins(double first, double last) {
  constexpr double hour = 3600;
  constexpr double day = 24 * hour;
  constexpr std::array<std::pair<std::string_view, double>, 5> units{
      {{"hour", hour}, {"day", day}, {"week", 7 * day}, {"30 days", 30 * day}, {"90 days", 90 * day}}};
  for (const auto& [unit, width] : units) {
    const double alignment = std::min(width, day);
    const double start = std::floor(first / alignment) * alignment;
    const double count = std::floor((last - start) / width) + 1;
    if (is_calendar_time(first) && is_calendar_time(last) && count >= 8 && count <= 150)
      return {start, width, static_cast<std::size_t>(count), unit};
  }
  constexpr std::size_t default_count = 40;
  return {first, (last - first) / default_count, default_count};
}

/// The events of the whole input over time.
struct Timeline {
  static constexpr std::size_t top_count = 20;     ///< The length of the two top lists that are compared.
  static constexpr std::size_t plotted_count = 4;  ///< The number of items in `recent_items`, at most.

  struct ItemSeries {
    std::string id;
    std::vector<double> event_counts;  ///< Per bin.
  };

  TimeBins bins{};
  std::vector<double> event_counts{};      ///< Per bin.
  std::vector<double> repeat_counts{};     ///< Per bin: events whose pair has a strictly earlier event.
  double repeat_share = 0;                 ///< Of all events.
  std::vector<ItemSeries> recent_items{};  ///< The items with the most users in the latest tenth of the time.
  std::size_t recent_top_count = 0;        ///< The length of that period's top list.
  std::size_t rising_count = 0;            ///< Its items that are not in the all-time top list.

  /// Whether repeats are frequent enough to report.
  bool has_repeats() const { return repeat_share >= 0.01; }
};

/// The `Timeline::top_count` items with the largest positive `counts`, in descending order.
inline std::vector<Index> find_top_items(const std::vector<Index>& counts) {
  std::vector<Index> items(counts.size());
  std::iota(items.begin(), items.end(), Index{0});
  std::erase_if(items, [&](Index item) { return counts[item] == 0; });
  std::stable_sort(items.begin(), items.end(), [&](Index a, Index b) { return counts[a] > counts[b]; });
  items.resize(std::min(items.size(), Timeline::top_count));
  return items;
}

/// Empty unless `ratings` has at least two distinct times.
inline std::optional<Timeline> compute_timeline(const TextRatings& ratings) {
  const RatingMatrix& matrix = ratings.matrix();
  const auto [first, last] = find_time_range(matrix);
  if (!(first < last)) return std::nullopt;

  std::vector<Index> user_counts(matrix.items());
  std::vector<Index> recent_user_counts(matrix.items());
  for (Offset position = 0; position < matrix.size(); ++position) {
    const Index item = matrix.seen(Side::user).indices()[position];
    ++user_counts[item];
    recent_user_counts[item] += Index{matrix.times()[position] >= last - (last - first) / 10};
  }
  const std::vector<Index> top_items = find_top_items(user_counts);
  std::vector<Index> recent_items = find_top_items(recent_user_counts);

  Timeline timeline{.bins = make_time_bins(first, last), .recent_top_count = recent_items.size()};
  for (const Index item : recent_items)
    timeline.rising_count += std::size_t{!std::ranges::contains(top_items, item)};
  recent_items.resize(std::min(recent_items.size(), Timeline::plotted_count));
  const std::vector<double> zeros(timeline.bins.count);
  timeline.event_counts = timeline.repeat_counts = zeros;
  for (const Index item : recent_items) timeline.recent_items.push_back({ratings.items()[item], zeros});
  for_each_event(matrix, [&](const Event& event, bool is_repeat) {
    const std::size_t bin = timeline.bins.find_bin(event.time);
    ++timeline.event_counts[bin];
    timeline.repeat_counts[bin] += is_repeat ? 1 : 0;
    for (std::size_t i = 0; i < recent_items.size(); ++i)
      timeline.recent_items[i].event_counts[bin] += event.item == recent_items[i] ? 1 : 0;
  });
  timeline.repeat_share = std::reduce(timeline.repeat_counts.begin(), timeline.repeat_counts.end()) /
                          static_cast<double>(matrix.event_count());
  return timeline;
}

}  // namespace cfcomm::cli::report
