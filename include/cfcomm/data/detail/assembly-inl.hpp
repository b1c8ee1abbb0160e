#pragma once

#include <string>
#include <utility>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/data/detail/assembly.hpp>
#include <cfcomm/data/detail/duplicate_merger.hpp>
#include <cfcomm/data/detail/row_sort.hpp>
#include <cfcomm/data/detail/value_inference.hpp>

namespace cfcomm::detail {

/// A return may lack its purchase, which can precede the export; but not in more than this share of entries.
inline constexpr double max_negative_sum_share = 0.1;

/// Moves the times of the merged `rows` to `input`, and returns their entries.
inline SparseRows release_entries(CsrWithDuplicates rows, Index item_count, InputRecord& input) {
  input.times = std::move(rows.times);
  input.retained_rows.triplets.shrink_to_fit();
  input.retained_rows.times.shrink_to_fit();
  return {item_count, std::move(rows.offsets), std::move(rows.indices), std::move(rows.values)};
}

CFCOMM_INLINE AssembledMatrix assemble_matrix(std::vector<Batch> batches, BySide<Index> counts,
                                              const RatingsOptions& options, const ValueHints& hints,
                                              PairFormatter format_pair, const Execution& execution) {
  CsrWithDuplicates rows = sort_into_rows(std::move(batches), counts, execution);
  auto [domain, input] = infer_value_domain(rows.values, options, hints);
  const MergeCounts merged = DuplicateMerger(rows, domain.feedback, input, format_pair).merge();
  if (!options.allow_dislikes && options.event_weights.empty() &&
      static_cast<double>(merged.negative_sum_count) >
          max_negative_sum_share * static_cast<double>(rows.values.size()))
    domain.ambiguity = Ambiguity::negative_counts;
  if (hints.ignores_ambiguity) domain.ambiguity = Ambiguity::none;
  SparseRows entries = release_entries(std::move(rows), counts.item, input);
  return {RatingMatrix(std::move(entries), domain, execution, std::move(input)).with_inferred_scale(),
          merged.duplicate_count};
}

CFCOMM_INLINE SparseRows merge_rows(CsrWithDuplicates rows, Index item_count, Feedback feedback,
                                    InputRecord& input) {
  DuplicateMerger(rows, feedback, input, format_index_pair).merge();
  return release_entries(std::move(rows), item_count, input);
}

CFCOMM_INLINE RatingMatrix build_matrix(Batch rows, BySide<Index> counts, const ValueDomain& domain,
                                        InputRecord input, const Execution& execution) {
  return build_matrix(sort_into_rows(std::move(rows), counts, execution), counts.item, domain,
                      std::move(input), execution);
}

CFCOMM_INLINE RatingMatrix build_matrix(CsrWithDuplicates rows, Index item_count, const ValueDomain& domain,
                                        InputRecord input, const Execution& execution) {
  SparseRows entries = merge_rows(std::move(rows), item_count, domain.feedback, input);
  return {std::move(entries), domain, execution, std::move(input)};
}

}  // namespace cfcomm::detail
