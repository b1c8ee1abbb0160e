#pragma once

#include <optional>
#include <span>

#include <cfcomm/data/detail/triplets.hpp>
#include <cfcomm/data/rating_matrix.hpp>

namespace cfcomm::detail {

/// Implements `convert_values`.
RatingMatrix convert_matrix(const RatingMatrix& matrix, const RatingMatrix& training,
                            PairFormatter format_pair);

/// A matrix, and the index of each of its users and items in a common index space.
struct MappedMatrix {
  const RatingMatrix& matrix;
  std::span<const Index> user_map;
  std::span<const Index> item_map;
};

/// The rows of `added`, a result of `convert_values`, as an update appends them to a matrix.
/// @param default_time The time of rows that have none; empty if the matrix is to have no times.
Batch collect_added_rows(const MappedMatrix& added, std::optional<double> default_time);

/// Builds the matrix that the rows of `training`, followed by those of `added`, would give as one input with
/// the feedback, marker and declared scale of `training`. It has times only if both have. O(rows).
/// @param added The result of `convert_values` with `training`.
/// @param counts The numbers of users and items in the common index space.
/// @param default_time If set, the time of the rows of an `added` that has none.
RatingMatrix merge_matrices(const MappedMatrix& training, const MappedMatrix& added, BySide<Index> counts,
                            const Execution& execution, std::optional<double> default_time = {});

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/conversion-inl.hpp>
#endif
