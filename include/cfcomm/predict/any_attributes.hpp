#pragma once

#include <any>
#include <functional>

#include <cfcomm/data/attributes.hpp>
#include <cfcomm/data/detail/id_union.hpp>
#include <cfcomm/data/id_check.hpp>

namespace cfcomm {

/// `Attributes` of any id type, as options hold them. A fit matches their ids to those of the ratings.
class AnyAttributes {
 public:
  /// No attributes.
  AnyAttributes() = default;

  /// Shares the memory of `attributes`.
  template <class Id>
  AnyAttributes(const Attributes<Id>& attributes)
      : table_(attributes.table()),
        unite_ids_(
            [ids = attributes.ids()](Side side, const std::any& any_ids, detail::UnionIndices& indices) {
              const auto* const rated_ids = std::any_cast<IdMap<Id>>(&any_ids);
              detail::require(rated_ids != nullptr, {.code = ErrorCode::id_mismatch},
                              "the {} attributes have ids of type {}, so the ratings need ids of that type",
                              name_of(side), IdTraits<Id>::name());
              check_id_spelling(*rated_ids, ids.ids(), fmt::format("the {}s with attributes", name_of(side)));
              return std::any(detail::unite_ids(*rated_ids, ids, indices));
            }) {}

  /// The attributes, by the indices of their own ids.
  const AttributeTable& table() const { return table_; }

  /// Returns the union of `rated_ids`, which holds an `IdMap`, and these ids. `table()` must have a node.
  /// @throws Error With `ErrorCode::id_mismatch` if the id types or the spellings differ, or no id is in
  /// both.
  std::any unite_ids(Side side, const std::any& rated_ids, detail::UnionIndices& indices) const {
    std::any ids = unite_ids_(side, rated_ids, indices);
    detail::require(indices.size < indices.first.size() + indices.second.size(),
                    {.code = ErrorCode::id_mismatch}, "none of the {} {}s with attributes is in the ratings",
                    indices.second.size(), name_of(side));
    return ids;
  }

 private:
  AttributeTable table_;
  std::function<std::any(Side, const std::any&, detail::UnionIndices&)> unite_ids_;
};

}  // namespace cfcomm
