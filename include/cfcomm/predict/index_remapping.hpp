#pragma once

#include <vector>

#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// How an update renumbers the users and items of a model.
struct IndexRemapping {
  /// The new index of each old index, or `no_index` if it was removed. The mapping preserves order, so a node
  /// that a patch appended also maps to `no_index`, and counts as new.
  BySide<std::vector<Index>> new_index{};
  /// The new indices of the profiles whose entries changed, in ascending order.
  BySide<std::vector<Index>> changed{};
};

}  // namespace cfcomm
