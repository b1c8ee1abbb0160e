#pragma once

#include <cstdint>
#include <optional>

#include <cfcomm/core/index.hpp>
#include <cfcomm/data/timestamp.hpp>

namespace cfcomm {

/// Options of `holdout`.
struct HoldoutOptions {
  double test_share = 0.2;  ///< The share of entries to test; above 0 and below 1.
  std::uint64_t seed = 0;   ///< Determines the test entries.
};

/// Options of `k_fold`.
struct FoldOptions {
  Index folds = 5;         ///< The number of folds; from 2 to the number of entries.
  std::uint64_t seed = 0;  ///< Determines the fold of each entry.
};

/// Options of `per_user_holdout`.
struct PerUserOptions {
  double test_share = 0.2;  ///< Above 0 and below 1; rounded per user, who keeps at least one entry or event.
  std::uint64_t seed = 0;   ///< Determines the test entries, or with `latest` breaks ties in time.
  bool latest = false;      ///< Whether to test the latest events rather than random entries; needs times.
};

/// Options of `leave_one_out`.
struct LeaveOneOutOptions {
  std::uint64_t seed = 0;  ///< Determines the test entry, or with `latest` breaks ties in time.
  bool latest = false;     ///< Whether to test the latest event rather than a random entry; needs times.
};

/// Options of `new_item_split` and `new_user_split`.
struct ColdStartOptions {
  double test_share = 0.2;  ///< The share of the items or users to test; above 0 and below 1.
  std::uint64_t seed = 0;   ///< Determines the test items or users.
};

/// Options of `time_split`.
struct TimeSplitOptions {
  double test_share = 0.2;  ///< Above 0 and below 1; an upper bound, since simultaneous events stay together.
  /// If set, it replaces `test_share`: the events at or after this time are tested.
  std::optional<Timestamp> cutoff_time{};
};

/// Options of `rolling_windows`.
struct WindowOptions {
  Index windows = 4;  ///< The number of consecutive test windows; at least 1.
  /// The share of the events in all windows together, which they divide equally; above 0 and below 1.
  double test_share = 0.2;
  /// If set, it replaces `test_share`: the length of each window, above 0, in the unit of the times.
  std::optional<double> window_duration{};
};

}  // namespace cfcomm
