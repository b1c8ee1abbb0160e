#pragma once

#include <cstddef>
#include <vector>

#include <cfcomm/core/detail/index_set.hpp>
#include <cfcomm/data/attributes.hpp>
#include <cfcomm/data/id_check.hpp>
#include <cfcomm/model/detail/id_lookup.hpp>

namespace cfcomm::detail {

/// The latest tables of `ListOptions::groups` in a model's index space, so that only the first query with a
/// table pays for matching its ids. An entry shares the memory of its key, whose address is therefore unique.
template <class Id>
class GroupCache {
 public:
  /// @throws Error With `ErrorCode::id_mismatch` if `groups` has ids, but none is in `ids` or they are spelt
  /// differently.
  AttributeTable align(const Attributes<Id>& groups, const IdMap<Id>& ids) {
    if (groups.ids().shares_memory_with(ids)) return groups.table();
    for (const Slot& slot : slots_) {
      if (slot.ids.shares_memory_with(ids) && slot.groups.ids().shares_memory_with(groups.ids()) &&
          &slot.groups.table().by_node() == &groups.table().by_node())
        return slot.aligned;
    }
    check_id_spelling(ids, groups.ids().ids(), "the ids of the groups");
    AttributeTable aligned = groups.table().renumber(lookup_indices(ids, groups.ids().ids()), ids.size());
    require(groups.table().empty() || !aligned.empty(), {ErrorCode::id_mismatch, "groups"},
            "none of the {} ids of the groups is in the model", groups.ids().size());
    if (slots_.size() == max_slot_count) slots_.erase(slots_.begin());
    slots_.push_back({groups, ids, aligned});
    return aligned;
  }

 private:
  static constexpr std::size_t max_slot_count = 4;

  struct Slot {
    Attributes<Id> groups;
    IdMap<Id> ids;
    AttributeTable aligned;
  };

  std::vector<Slot> slots_;
};

}  // namespace cfcomm::detail
