#pragma once

#include <optional>

#include <cfcomm/model/detail/engine_update.hpp>

namespace cfcomm::detail {

/// When an update is a patch. Tests lower the limits.
struct PatchLimits {
  Offset min_entry_count = Offset{1} << 18U;  ///< A smaller model is copied in about 0.1 s.
  /// The entries of the snapshot per event that may be pending. It bounds how far the snapshot lags,
  /// and makes the amortised cost of compaction per event independent of the model's size.
  Offset entries_per_pending_event = 256;
};

/// Whether the terms, the times and the size of `engine` allow a patch that adds `added`, which is in the
/// engine's `ValueDomain`.
bool can_patch(const Engine& engine, const RatingMatrix& added, PatchLimits limits);

/// Implements `update` if `can_patch` holds. Empty if the resulting entries need a compaction.
/// @param changes In the engine's index space, extended by the new nodes. It only adds entries.
std::optional<Engine> patch_engine(const Engine& engine, const RatingMatrix& added,
                                   const BySide<IndexChanges>& changes, const Execution& execution);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/model/detail/engine_patch-inl.hpp>
#endif
