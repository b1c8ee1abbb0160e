#pragma once

#include <vector>

#include <cfcomm/data/detail/triplets.hpp>
#include <cfcomm/data/rating_matrix.hpp>

namespace cfcomm::detail {

struct CsrWithDuplicates;

struct AssembledMatrix {
  RatingMatrix matrix;
  Offset duplicate_count;  ///< Rows that were merged into the entry of another row.
};

/// Infers the domain of input rows and builds their matrix, in O(rows + users + items).
/// @param batches Rows whose values passed the `RatingValidator` of `options`; all or none have times.
/// @param counts The numbers of users and items.
AssembledMatrix assemble_matrix(std::vector<Batch> batches, BySide<Index> counts,
                                const RatingsOptions& options, const ValueHints& hints,
                                PairFormatter format_pair, const Execution& execution);

/// The entries of the sorted `rows`, merged by the rules of `input`, which receives their times and rows.
SparseRows merge_rows(CsrWithDuplicates rows, Index item_count, Feedback feedback, InputRecord& input);

/// Builds the matrix of rows whose domain is known.
/// @param input The rules that convert rows to entries; its times and rows must be empty.
RatingMatrix build_matrix(Batch rows, BySide<Index> counts, const ValueDomain& domain, InputRecord input,
                          const Execution& execution = {.threads = 1});

/// The same for rows that are sorted by user and item.
RatingMatrix build_matrix(CsrWithDuplicates rows, Index item_count, const ValueDomain& domain,
                          InputRecord input, const Execution& execution);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/assembly-inl.hpp>
#endif
