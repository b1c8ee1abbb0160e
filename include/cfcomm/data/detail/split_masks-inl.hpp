#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/detail/function_ref.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/detail/input_rows.hpp>
#include <cfcomm/data/detail/split_masks.hpp>

namespace cfcomm::detail {

inline void check_test_share(std::string_view split_name, double test_share) {
  require_option(test_share > 0 && test_share < 1, "test_share",
                 "{}: test_share must be above 0 and below 1, got {}", split_name, test_share);
}

inline void require_times(std::string_view split_name, const RatingMatrix& matrix) {
  require(
      matrix.has_times() || matrix.size() == 0,
      "{}: the ratings have no times; select the file's time column, or pass make_ratings a time projection",
      split_name);
}

/// `test_share` of `count`, rounded to nearest, but leaving at least one for training.
inline Offset get_test_count(double test_share, Offset count) {
  if (count == 0) return 0;
  return std::min(static_cast<Offset>(std::llround(test_share * static_cast<double>(count))), count - 1);
}

/// Selects `get_count(n)` of each user's n entries at random, or of their n events by time with random ties.
inline RowMask select_per_user(const RatingMatrix& matrix, std::uint64_t seed, bool latest,
                               FunctionRef<Offset(Offset)> get_count) {
  RowMask mask{.is_per_event = latest};
  std::vector<Event> events;
  std::vector<Offset> order;
  for (Index user = 0; user < matrix.users(); ++user) {
    if (latest) matrix.get_events(user, events);
    order.resize(latest ? events.size() : matrix.seen(Side::user)[user].size());
    std::iota(order.begin(), order.end(), Offset{0});
    Random(seed, user).shuffle(order);
    if (latest)
      std::stable_sort(order.begin(), order.end(),
                       [&](Offset a, Offset b) { return events[a].time > events[b].time; });
    const Offset begin = mask.is_selected.size();
    mask.is_selected.resize(begin + order.size());
    for (const Offset index : std::span(order).first(get_count(order.size())))
      mask.is_selected[begin + index] = true;
  }
  return mask;
}

CFCOMM_INLINE RowMask make_test_mask(const RatingMatrix& matrix, const HoldoutOptions& options) {
  check_test_share("holdout", options.test_share);
  std::vector<std::uint8_t> is_test(matrix.size());
  std::fill_n(is_test.begin(), get_test_count(options.test_share, matrix.size()), 1);
  Random(options.seed).shuffle(is_test);
  return {{is_test.begin(), is_test.end()}};
}

CFCOMM_INLINE RowMask make_test_mask(const RatingMatrix& matrix, const PerUserOptions& options) {
  check_test_share("per_user_holdout", options.test_share);
  if (options.latest) require_times("per_user_holdout", matrix);
  return select_per_user(matrix, options.seed, options.latest,
                         [&](Offset count) { return get_test_count(options.test_share, count); });
}

CFCOMM_INLINE RowMask make_test_mask(const RatingMatrix& matrix, const LeaveOneOutOptions& options) {
  if (options.latest) require_times("leave_one_out", matrix);
  return select_per_user(matrix, options.seed, options.latest,
                         [](Offset count) { return Offset{count > 1}; });
}

/// Ranks the users or items that have entries in a random order, and returns the rank of each entry's node.
inline std::vector<Index> rank_entry_nodes(const RatingMatrix& matrix, Side side, std::uint64_t seed,
                                           Index& node_count) {
  std::vector<Index> nodes;
  for (Index node = 0; node < matrix.count(side); ++node) {
    if (!matrix.seen(side)[node].empty()) nodes.push_back(node);
  }
  Random(seed).shuffle(nodes);
  node_count = static_cast<Index>(nodes.size());
  std::vector<Index> node_ranks(matrix.count(side));
  for (Index rank = 0; rank < node_count; ++rank) node_ranks[nodes[rank]] = rank;
  std::vector<Index> ranks;
  ranks.reserve(matrix.size());
  for (Index user = 0; user < matrix.users(); ++user) {
    for (const Index item : matrix.seen(Side::user)[user].indices)
      ranks.push_back(node_ranks[side == Side::user ? user : item]);
  }
  return ranks;
}

CFCOMM_INLINE RowMask make_test_mask(const RatingMatrix& matrix, Side side, const ColdStartOptions& options) {
  check_test_share(side == Side::user ? "new_user_split" : "new_item_split", options.test_share);
  Index node_count = 0;
  const std::vector<Index> ranks = rank_entry_nodes(matrix, side, options.seed, node_count);
  const Offset test_count = get_test_count(options.test_share, node_count);
  RowMask mask;
  for (const Index rank : ranks) mask.is_selected.push_back(rank < test_count);
  return mask;
}

/// Calls `visit(time)` for each event, in the order of a `RowMask`.
template <class Visit>
void for_each_event_time(const RatingMatrix& matrix, Visit visit) {
  for (Index user = 0; user < matrix.users(); ++user) {
    for_each_input_row(matrix.seen(Side::user), matrix.input_record(), user,
                       [&](Offset, Index, float, double time) { visit(time); });
  }
}

CFCOMM_INLINE std::vector<double> collect_event_times(const RatingMatrix& matrix) {
  std::vector<double> times;
  reserve_large(times, matrix.event_count());
  for_each_event_time(matrix, [&](double time) { times.push_back(time); });
  return times;
}

/// The earliest of `times` after which at most `share` of them lie. It reorders `times`, which is not empty.
inline double find_cutoff(std::vector<double>& times, double share) {
  const auto cutoff = times.end() - 1 - static_cast<std::ptrdiff_t>(get_test_count(share, times.size()));
  std::nth_element(times.begin(), cutoff, times.end());
  return *cutoff;
}

CFCOMM_INLINE RowMask make_interval_mask(const RatingMatrix& matrix, double after, double until) {
  RowMask mask{.is_selected = std::vector(matrix.event_count(), true), .is_per_event = true};
  auto is_selected = mask.is_selected.begin();
  for_each_event_time(matrix, [&](double time) {
    if (time <= after || time > until) *is_selected = false;
    ++is_selected;
  });
  return mask;
}

CFCOMM_INLINE RowMask make_test_mask(const RatingMatrix& matrix, const TimeSplitOptions& options) {
  check_test_share("time_split", options.test_share);
  require_times("time_split", matrix);
  std::vector<double> times = collect_event_times(matrix);
  if (times.empty()) return {.is_per_event = true};
  const auto [first, last] = std::minmax_element(times.begin(), times.end());
  const double latest = *last;
  if (!options.cutoff_time) return make_interval_mask(matrix, find_cutoff(times, options.test_share), latest);
  const double cutoff = options.cutoff_time->seconds;
  require(cutoff > *first && cutoff <= latest, {.option = "cutoff_time", .hint = "to a time between them"},
          "time_split: the cutoff {} leaves no {} events; the times are from {} to {}",
          format_timestamp(cutoff), cutoff > latest ? "test" : "training", format_timestamp(*first),
          format_timestamp(latest));
  return make_interval_mask(matrix, std::nextafter(cutoff, *first), latest);
}

CFCOMM_INLINE std::vector<double> find_window_bounds(const RatingMatrix& matrix,
                                                     const WindowOptions& options) {
  check_test_share("rolling_windows", options.test_share);
  require_times("rolling_windows", matrix);
  const double duration = options.window_duration.value_or(1);
  require_option(std::isfinite(duration) && duration > 0, "window_duration",
                 "rolling_windows: window_duration must be finite and above 0, got {}", duration);
  std::vector<double> times = collect_event_times(matrix);
  require_option(options.windows >= 1 && options.windows < times.size(), "windows",
                 "rolling_windows: windows must be at least 1 and below the number of events, {}, got {}",
                 times.size(), options.windows);
  std::sort(times.begin(), times.end());
  std::vector<double> bounds;
  for (Index window = 0; window <= options.windows; ++window) {
    const double remaining_count = options.windows - window;
    const Offset test_count =
        get_test_count(options.test_share * remaining_count / options.windows, times.size());
    bounds.push_back(options.window_duration ? times.back() - remaining_count * duration
                                             : times[times.size() - 1 - test_count]);
  }
  const ErrorFields fields{.option = "windows", .hint = "lower, or change the length of the windows"};
  require(bounds.front() >= times.front(), fields,
          "rolling_windows: the windows leave no training events; the times are from {} to {}",
          format_timestamp(times.front()), format_timestamp(times.back()));
  for (Index window = 0; window < options.windows; ++window) {
    const auto next = std::upper_bound(times.begin(), times.end(), bounds[window]);
    require(next != times.end() && *next <= bounds[window + 1], fields,
            "rolling_windows: window {} of {}, after {}, has no events", window + 1, options.windows,
            format_timestamp(bounds[window]));
  }
  return bounds;
}

CFCOMM_INLINE std::vector<Index> assign_folds(Offset entry_count, const FoldOptions& options) {
  require_option(options.folds >= 2 && options.folds <= entry_count, "folds",
                 "k_fold: folds must be from 2 to the number of entries, {}, got {}", entry_count,
                 options.folds);
  std::vector<Index> folds(entry_count);
  for (Offset i = 0; i < entry_count; ++i) folds[i] = static_cast<Index>(i % options.folds);
  Random(options.seed).shuffle(folds);
  return folds;
}

CFCOMM_INLINE std::vector<Index> assign_node_folds(const RatingMatrix& matrix, Side side,
                                                   const FoldOptions& options) {
  Index node_count = 0;
  std::vector<Index> folds = rank_entry_nodes(matrix, side, options.seed, node_count);
  require_option(options.folds >= 2 && options.folds <= node_count, "folds",
                 "new_{0}_folds: folds must be from 2 to the number of {0}s, {1}, got {2}", name_of(side),
                 node_count, options.folds);
  for (Index& fold : folds) fold %= options.folds;
  return folds;
}

CFCOMM_INLINE RowMask make_fold_mask(std::span<const Index> folds, Index fold, Index fold_count) {
  require_option(fold < fold_count, "fold", "k_fold: fold must be less than folds = {}, got {}", fold_count,
                 fold);
  RowMask mask;
  for (const Index entry_fold : folds) mask.is_selected.push_back(entry_fold == fold);
  return mask;
}

}  // namespace cfcomm::detail
