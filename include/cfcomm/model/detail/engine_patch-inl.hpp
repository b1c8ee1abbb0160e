#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include <cfcomm/data/detail/conversion.hpp>
#include <cfcomm/data/detail/matrix_patch.hpp>
#include <cfcomm/model/detail/engine_patch.hpp>
#include <cfcomm/predict/detail/patchable_term.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE bool can_patch(const Engine& engine, const RatingMatrix& added, PatchLimits limits) {
  const RatingMatrix& snapshot = engine.training().snapshot().ratings();
  const Offset pending_count = engine.training().pending_event_count() + added.event_count();
  if (snapshot.size() < limits.min_entry_count ||
      pending_count > snapshot.size() / limits.entries_per_pending_event)
    return false;
  // Otherwise an update changes the events of all users: it drops their times, or their rule for repeats.
  const bool keeps_times =
      !snapshot.has_times() || added.has_times() || added.size() == 0 || engine.reference_time();
  return keeps_times && snapshot.input_record().repeats == Repeats::automatic &&
         std::ranges::all_of(engine.terms(), [](const WeightedTerm& weighted) {
           const auto* const term = dynamic_cast<const PatchableTerm*>(weighted.term.get());
           return term != nullptr && term->is_patchable();
         });
}

/// The complete input of the users of `added`, including their rows in it.
inline UserRows collect_changed_rows(const RatingMatrix& ratings, const RatingMatrix& added,
                                     const BySide<IndexChanges>& changes) {
  UserRows result = collect_user_rows(ratings, make_index_set(changes.user.added_to_merged),
                                      {changes.user.merged_count, changes.item.merged_count});
  std::vector<Index> positions = changes.user.added_to_merged;
  for (Index& user : positions)
    user = static_cast<Index>(std::ranges::lower_bound(result.users, user) - result.users.begin());
  const Batch rows =
      collect_added_rows({added, positions, changes.item.added_to_merged}, ratings.latest_time());
  result.rows.triplets.append_range(rows.triplets);
  result.rows.times.append_range(rows.times);
  return result;
}

CFCOMM_INLINE std::optional<Engine> patch_engine(const Engine& engine, const RatingMatrix& added,
                                                 const BySide<IndexChanges>& changes,
                                                 const Execution& execution) {
  const std::optional<PatchedTraining> patched = engine.training().patch(
      collect_changed_rows(engine.ratings(), added, changes), added.event_count(), execution);
  if (!patched) return std::nullopt;
  std::vector<WeightedTerm> terms = engine.terms();
  for (WeightedTerm& weighted : terms) {
    std::shared_ptr<const Term> term = dynamic_cast<const PatchableTerm&>(*weighted.term)
                                           .patch(patched->training, patched->changed, execution);
    if (term != nullptr) weighted.term = std::move(term);
  }
  Engine result = engine.patch(patched->training, std::move(terms), patched->changed.user);
  return result.has_outdated_trends() ? std::nullopt : std::optional(std::move(result));
}

}  // namespace cfcomm::detail
