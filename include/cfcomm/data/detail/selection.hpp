#pragma once

#include <vector>

#include <cfcomm/data/rating_matrix.hpp>

// Subsets of a matrix. Each is rebuilt from the selected input rows, and keeps the `ValueDomain`.
namespace cfcomm::detail {

/// Selects entries, or events of a matrix with times. Both are ordered by user and item, events then by time.
struct RowMask {
  std::vector<bool> is_selected{};
  bool is_per_event = false;
  bool is_random_split = false;
};

/// The selected part, in the same index space.
RatingMatrix select_part(const RatingMatrix& matrix, const RowMask& mask,
                         const Execution& execution = {.threads = 1});

struct CompactPart {
  RatingMatrix matrix;
  BySide<std::vector<Index>> source_indices;  ///< The index in the source of each user and item.
};

/// The selected part, without empty rows and columns other than those in `retained`.
CompactPart select_compact_part(const RatingMatrix& matrix, const RowMask& mask,
                                const BySide<std::vector<Index>>& retained = {});

RatingMatrix remove_times(const RatingMatrix& matrix);

/// `matrix` with its indices mapped injectively into `counts` users and items.
RatingMatrix renumber_matrix(const RatingMatrix& matrix, const BySide<std::vector<Index>>& index_maps,
                             BySide<Index> counts);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/selection-inl.hpp>
#endif
