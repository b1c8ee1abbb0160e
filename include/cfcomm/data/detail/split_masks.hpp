#pragma once

#include <span>
#include <vector>

#include <cfcomm/data/detail/selection.hpp>
#include <cfcomm/data/split_options.hpp>

// The test part of each kind of split, as a mask.
namespace cfcomm::detail {

RowMask make_test_mask(const RatingMatrix& matrix, const HoldoutOptions& options);
RowMask make_test_mask(const RatingMatrix& matrix, const PerUserOptions& options);
RowMask make_test_mask(const RatingMatrix& matrix, const LeaveOneOutOptions& options);
RowMask make_test_mask(const RatingMatrix& matrix, const TimeSplitOptions& options);
/// Selects all entries of random users or items.
RowMask make_test_mask(const RatingMatrix& matrix, Side side, const ColdStartOptions& options);

/// A random fold for each entry. The sizes of the folds differ by at most 1.
std::vector<Index> assign_folds(Offset entry_count, const FoldOptions& options);
/// Gives each entry the random fold of its user or item. Their numbers per fold differ by at most 1.
std::vector<Index> assign_node_folds(const RatingMatrix& matrix, Side side, const FoldOptions& options);
RowMask make_fold_mask(std::span<const Index> folds, Index fold, Index fold_count);

/// The time of each event, in the order of a `RowMask`.
std::vector<double> collect_event_times(const RatingMatrix& matrix);
/// The `options.windows + 1` ascending times between which the windows lie. Window i is (i, i + 1].
std::vector<double> find_window_bounds(const RatingMatrix& matrix, const WindowOptions& options);
/// Selects the events with a time in (`after`, `until`].
RowMask make_interval_mask(const RatingMatrix& matrix, double after, double until);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/split_masks-inl.hpp>
#endif
