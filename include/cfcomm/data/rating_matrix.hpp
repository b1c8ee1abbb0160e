#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <cfcomm/core/execution.hpp>
#include <cfcomm/core/sparse_rows.hpp>
#include <cfcomm/data/detail/triplets.hpp>
#include <cfcomm/data/value_domain.hpp>

namespace cfcomm {
namespace detail {
struct InputPatch;
struct MatrixPatcher;
struct UserInput;
}  // namespace detail

/// One input row of a user, before repeated pairs are merged.
struct Event {
  Index item = 0;   ///< The index of the item.
  float value = 0;  ///< The rating, which may be `unrated`, or the count, which is negative for a return.
  double time = 0;  ///< Seconds since 1970; 0 if the matrix has no times.
};

/// Ratings by index, in CSR form by user and by item, with one entry per (user, item) pair. With times, it
/// also keeps the events that were merged into each entry. Immutable, so copies share their memory.
///
/// The matrix of a model that `update` has patched shares most rows with its older versions. It concatenates
/// them, in O(events), in the first call of `times()`, `event_count()` or an accessor of the CSR arrays.
class RatingMatrix {
 public:
  /// A matrix without users and items.
  RatingMatrix();

  /// Adopts rows whose domain is partly known. O(entries).
  /// @param by_user A row per user; values are finite or `unrated`.
  /// @param feedback The kind of feedback.
  /// @param scale The rating scale. If absent it is inferred, and outliers become `unrated`.
  explicit RatingMatrix(SparseRows by_user, Feedback feedback = Feedback::ratings,
                        std::optional<Scale> scale = std::nullopt);

  /// Adopts rows whose values are already in `domain`, such as a subset of another matrix. O(entries).
  /// @param by_user A row per user; values are finite or `unrated`.
  /// @param domain Kept as it is, except that the scale of clicks is always the range of the counts.
  /// @param execution Threads for the transposition.
  RatingMatrix(SparseRows by_user, const ValueDomain& domain, const Execution& execution = {.threads = 1});

  /// For internal use: also adopts the record of how the entries derive from input rows.
  RatingMatrix(SparseRows by_user, const ValueDomain& domain, const Execution& execution,
               detail::InputRecord input);

  /// The number of users or items.
  Index count(Side side) const { return seen(side).rows(); }
  /// The number of users.
  Index users() const { return count(Side::user); }
  /// The number of items.
  Index items() const { return count(Side::item); }
  /// The number of entries, rated or not.
  Offset size() const { return data_->seen.user.entries(); }

  /// All entries, as a row per member of `side`. Values may be `unrated`.
  const SparseRows& seen(Side side) const { return data_->seen[side]; }
  /// The entries that are not `unrated`, as a row per member of `side`.
  const SparseRows& rated(Side side) const {
    const auto& rated = data_->rated;
    return rated ? (*rated)[side] : seen(side);
  }

  /// What the values mean.
  const ValueDomain& domain() const { return domain_; }
  /// The feedback of `domain()`.
  Feedback feedback() const { return domain_.feedback; }
  /// The scale of `domain()`.
  const Scale& scale() const { return domain_.scale; }
  /// The narrowest scale that contains the values of this matrix. A subset keeps `scale()`, but not this.
  const Scale& range() const { return data_->range; }
  /// The same entries with `range()` as their scale, unless the scale was declared. O(1).
  RatingMatrix with_inferred_scale() const;
  /// This matrix if it is not patched, and otherwise a copy with arrays of its own, in O(events).
  RatingMatrix flatten(const Execution& execution = {}) const;
  /// The number of input rows that became `unrated` because they were outliers.
  Offset outlier_count() const { return data_->input.outlier_count; }

  /// Whether the input had times.
  bool has_times() const { return latest_time().has_value(); }
  /// The latest time of an entry, in seconds since 1970; empty without times.
  std::optional<double> latest_time() const { return data_->latest_time; }
  /// Whether this is, or derives from, a part of a random split. The parts then overlap in time, so the
  /// default model ignores the times.
  bool is_random_part() const { return data_->input.is_random_part; }
  /// Seconds since 1970 for each entry of `seen(Side::user)`, or empty. An entry has the time of the event
  /// that determined its value, or of its latest event if values were summed or averaged.
  std::span<const double> times() const { return input_record().times; }
  /// The part of `times()` that belongs to `user`, in O(1).
  std::span<const double> get_times(Index user) const;
  /// The number of events: of input rows if there are times, and otherwise of entries.
  Offset event_count() const;
  /// Replaces the contents of `events` with those of `user`, ordered by item and then by time. Without times,
  /// there is one event per entry. O(events of `user`), after a binary search.
  void get_events(Index user, std::vector<Event>& events) const;
  /// As `get_events`, but ordered by time and then by item. O(n log n) for the n events of `user`.
  void get_events_by_time(Index user, std::vector<Event>& events) const;

  /// For internal use: how the entries derive from input rows.
  const detail::InputRecord& input_record() const;

 private:
  friend struct detail::MatrixPatcher;

  struct Data {
    BySide<SparseRows> seen{};
    std::optional<BySide<SparseRows>> rated{};  // only if it differs from `seen`
    Scale range{};
    detail::InputRecord input{};  // without times and rows if there is an `input_patch`
    std::optional<double> latest_time{};
    std::shared_ptr<const detail::InputPatch> input_patch{};
  };

  detail::UserInput locate_input(Index user) const;

  std::shared_ptr<const Data> data_;
  ValueDomain domain_;
};

namespace detail {

/// The position of each user's first event among all events, followed by their number. O(users + repeats).
std::vector<Offset> compute_event_offsets(const RatingMatrix& ratings);

}  // namespace detail
}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/rating_matrix-inl.hpp>
#endif
