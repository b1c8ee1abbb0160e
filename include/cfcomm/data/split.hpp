#pragma once

#include <cstddef>
#include <iterator>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include <cfcomm/data/detail/split_masks.hpp>
#include <cfcomm/data/split_options.hpp>
#include <cfcomm/data/subset.hpp>

// Random splits assign entries, so all events of a (user, item) pair fall into one part. Splits by time
// assign events, so a pair may occur in both parts. No split depends on the order of input rows.
namespace cfcomm {

/// A partition of the events of `Ratings` or a `RatingMatrix`. Both parts keep the `ValueDomain`. Parts of a
/// matrix keep its index space; a part of `Ratings` has only its own ids, so no test id leaks into training.
template <class Data>
struct Split {
  Data train;  ///< The training part.
  Data test;   ///< The test part.
};

namespace detail {

inline RatingMatrix get_matrix(const RatingMatrix& matrix) { return matrix; }

template <class User, class Item>
RatingMatrix get_matrix(const Ratings<User, Item>& ratings) {
  return ratings.matrix();
}

template <class Data>
Split<Data> split_by(const Data& data, RowMask test_mask) {
  test_mask.is_random_split = !test_mask.is_per_event;
  Data test = select_part(data, test_mask);
  test_mask.is_selected.flip();
  return {select_part(data, test_mask), std::move(test)};
}

}  // namespace detail

/// `Ratings` or a `RatingMatrix`.
template <class Data>
concept Splittable = requires(const Data& data) { detail::get_matrix(data); };

/// Tests a random share of all entries. O(events).
/// @throws OptionError If `options.test_share` is out of range.
template <Splittable Data>
Split<Data> holdout(const Data& data, const HoldoutOptions& options = {}) {
  return detail::split_by(data, detail::make_test_mask(detail::get_matrix(data), options));
}

/// The splits of k-fold cross-validation or of rolling windows, as a sized forward range. Each split is built
/// on access, in O(events). Copies share their memory, and iterators stay valid as long as any copy lives.
template <Splittable Data>
class Folds {
  struct State {
    Data data;
    Index fold_count;
    std::vector<Index> folds;  // of each entry; empty for windows
    std::vector<double> window_bounds{};

    Split<Data> make_split(Index fold) const {
      if (window_bounds.empty())
        return detail::split_by(data, detail::make_fold_mask(folds, fold, fold_count));
      detail::require_option(fold < fold_count, "fold",
                             "rolling_windows: the index must be less than windows = {}, got {}", fold_count,
                             fold);
      const auto select_interval = [&](double after, double until) {
        return detail::select_part(data, detail::make_interval_mask(detail::get_matrix(data), after, until));
      };
      return {select_interval(std::numeric_limits<double>::lowest(), window_bounds[fold]),
              select_interval(window_bounds[fold], window_bounds[fold + 1])};
    }
  };

 public:
  /// Assigns each entry of `data` to a fold.
  /// @throws OptionError If `options.folds` is out of range.
  explicit Folds(const Data& data, const FoldOptions& options = {})
      : state_(
            std::make_shared<const State>(data, options.folds, detail::assign_folds(data.size(), options))) {}

  /// Assigns each user or item of `data` to a fold; see `new_item_folds`.
  static Folds make_cold_start(const Data& data, Side side, const FoldOptions& options) {
    return Folds(std::make_shared<const State>(
        data, options.folds, detail::assign_node_folds(detail::get_matrix(data), side, options)));
  }

  /// Finds the bounds of the windows; see `rolling_windows`.
  static Folds make_windows(const Data& data, const WindowOptions& options) {
    return Folds(
        std::make_shared<const State>(data, options.windows, std::vector<Index>(),
                                      detail::find_window_bounds(detail::get_matrix(data), options)));
  }

  /// The data that is split.
  const Data& data() const { return state_->data; }

  /// The number of folds.
  Index size() const { return state_->fold_count; }

  /// The split that tests on `fold` and trains on the other folds, or for windows on all earlier events.
  /// @throws OptionError Unless `fold < size()`.
  Split<Data> operator[](Index fold) const { return state_->make_split(fold); }

  /// A forward iterator that returns each `Split` by value.
  class Iterator {
   public:
    using value_type = Split<Data>;                      ///< The result of `operator*`.
    using difference_type = std::ptrdiff_t;              ///< The distance between folds.
    using iterator_concept = std::forward_iterator_tag;  ///< The range can be traversed repeatedly.

    /// A singular iterator.
    Iterator() = default;
    /// Builds the current split.
    Split<Data> operator*() const { return state_->make_split(fold_); }
    /// Advances to the next fold.
    Iterator& operator++() {
      ++fold_;
      return *this;
    }
    /// Advances to the next fold, and returns the previous position.
    Iterator operator++(int) { return {state_, fold_++}; }
    /// Whether both refer to the same fold.
    bool operator==(const Iterator&) const = default;

   private:
    friend Folds;
    Iterator(const State* state, Index fold) : state_(state), fold_(fold) {}

    const State* state_ = nullptr;
    Index fold_ = 0;
  };

  /// The first fold.
  Iterator begin() const { return {state_.get(), 0}; }
  /// One past the last fold.
  Iterator end() const { return {state_.get(), size()}; }

 private:
  explicit Folds(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// Splits that test every entry exactly once: `for (auto [train, test] : k_fold(ratings))`.
/// @throws OptionError If `options.folds` is out of range.
template <Splittable Data>
Folds<Data> k_fold(const Data& data, const FoldOptions& options = {}) {
  return Folds<Data>(data, options);
}

/// Tests a share of each user's entries or latest events, so that every test user occurs in training.
/// O(events), times the logarithm of a user's event count with `options.latest`.
/// @throws Error If `options.test_share` is out of range, or `options.latest` is set and there are no times.
template <Splittable Data>
Split<Data> per_user_holdout(const Data& data, const PerUserOptions& options = {}) {
  return detail::split_by(data, detail::make_test_mask(detail::get_matrix(data), options));
}

/// Tests one random entry, or the latest event, of each user who has at least two.
/// @throws Error If `options.latest` is set and there are no times.
template <Splittable Data>
Split<Data> leave_one_out(const Data& data, const LeaveOneOutOptions& options = {}) {
  return detail::split_by(data, detail::make_test_mask(detail::get_matrix(data), options));
}

/// Tests all entries of a random share of the items, so that training knows these items only by their
/// attributes. `test.items()` lists them. O(events).
/// @throws OptionError If `options.test_share` is out of range.
template <Splittable Data>
Split<Data> new_item_split(const Data& data, const ColdStartOptions& options = {}) {
  return detail::split_by(data, detail::make_test_mask(detail::get_matrix(data), Side::item, options));
}

/// As `new_item_split`, for users.
template <Splittable Data>
Split<Data> new_user_split(const Data& data, const ColdStartOptions& options = {}) {
  return detail::split_by(data, detail::make_test_mask(detail::get_matrix(data), Side::user, options));
}

/// Splits for `cross_validate` in which every item is new exactly once.
/// @throws OptionError Unless `options.folds` is from 2 to the number of items.
template <Splittable Data>
Folds<Data> new_item_folds(const Data& data, const FoldOptions& options = {}) {
  return Folds<Data>::make_cold_start(data, Side::item, options);
}

/// As `new_item_folds`, for users.
template <Splittable Data>
Folds<Data> new_user_folds(const Data& data, const FoldOptions& options = {}) {
  return Folds<Data>::make_cold_start(data, Side::user, options);
}

/// Tests on the latest events, and trains on the earlier ones. O(events).
/// @throws Error If `options.test_share` is out of range, `options.cutoff_time` leaves a part empty, or there
/// are no times.
template <Splittable Data>
Split<Data> time_split(const Data& data, const TimeSplitOptions& options = {}) {
  return detail::split_by(data, detail::make_test_mask(detail::get_matrix(data), options));
}

/// Splits that test consecutive windows at the end of the data, from the earliest to the latest. Each trains
/// on all events before its window. O(events log events).
/// @throws Error If an option is out of range, a window or its training part is empty, or there are no times.
template <Splittable Data>
Folds<Data> rolling_windows(const Data& data, const WindowOptions& options = {}) {
  return Folds<Data>::make_windows(data, options);
}

}  // namespace cfcomm
