#pragma once

#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/index_set.hpp>
#include <cfcomm/data/attributes.hpp>
#include <cfcomm/data/detail/id_union.hpp>
#include <cfcomm/data/id_check.hpp>
#include <cfcomm/model/detail/id_lookup.hpp>
#include <cfcomm/model/engine.hpp>

namespace cfcomm::detail {

/// One side of `Changes`, in the merged index space of the model's ids and the added ones.
struct IndexChanges {
  Index merged_count = 0;
  std::vector<Index> old_to_merged;
  std::vector<Index> added_to_merged;
  std::vector<Index> removed;  ///< This side's half of each removed pair; `no_index` if it is unknown.
  std::vector<Index> erased;   ///< `no_index` for an unknown id.
  AttributeTable attributes;
  std::vector<Index> attributes_to_merged;
};

/// One side of `Changes`, by id.
template <class Id>
struct IdChanges {
  Side side;
  const IdMap<Id>& old;
  const IdMap<Id>& added;
  const Attributes<Id>& attributes;
  std::span<const Id> erased;
  std::vector<Id> removed{};

  /// A patch removes nothing, because the snapshot, and with it a saved file, would keep the entry.
  bool only_adds_entries() const { return removed.empty() && erased.empty() && attributes.ids().size() == 0; }

  /// Fills `changes` for a patch, and returns the model's ids followed by the new ones.
  IdMap<Id> resolve_appended(IndexChanges& changes) const {
    check_added(added);
    return resolve_indices(old.append(added.ids()), changes);
  }

  /// Fills `changes`, and returns the union of all ids in ascending order. That is `old` itself if it is such
  /// a union, so that an `IdSet` remains valid.
  IdMap<Id> resolve_united(IndexChanges& changes) const {
    UnionIndices indices;
    const IdMap<Id> incoming = unite_ids(added, attributes.ids(), indices);
    check_added(incoming);
    const IdMap<Id> merged = unite_ids(old, incoming, indices);
    changes.old_to_merged = std::move(indices.first);
    return resolve_indices(merged, changes);
  }

 private:
  void check_added(const IdMap<Id>& ids) const {
    check_id_spelling(old, ids.ids(), fmt::format("the added {}s", name_of(side)));
  }

  IdMap<Id> resolve_indices(IdMap<Id> merged, IndexChanges& changes) const {
    check_id_spelling(merged, removed, fmt::format("the {}s of the removed entries", name_of(side)));
    check_id_spelling(merged, erased, fmt::format("the erased {}s", name_of(side)));
    changes.merged_count = merged.size();
    changes.added_to_merged = lookup_indices(merged, added.ids());
    changes.removed = lookup_indices(merged, removed);
    changes.erased = lookup_indices(merged, erased);
    changes.attributes = attributes.table();
    changes.attributes_to_merged = lookup_indices(merged, attributes.ids().ids());
    return merged;
  }
};

struct UpdatedEngine {
  Engine engine;
  BySide<std::vector<Index>> merged_indices;  ///< The merged index of each of its users and items.
};

/// Implements `update` by a copy, which also compacts earlier patches. `added` must be in the engine's
/// `ValueDomain`.
UpdatedEngine update_engine(const Engine& engine, const RatingMatrix& added,
                            const BySide<IndexChanges>& changes, const Execution& execution);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/model/detail/engine_update-inl.hpp>
#endif
