#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/attribute_table.hpp>

namespace cfcomm {

/// An `AttributeTable` with the ids of its users or items. Immutable, so copies share their memory.
template <class Id>
class Attributes {
 public:
  /// No ids.
  Attributes() = default;

  /// Assigns ids to the nodes of `table`.
  /// @throws Error With `ErrorCode::id_mismatch` unless there is one id per node.
  Attributes(IdMap<Id> ids, AttributeTable table) : ids_(std::move(ids)), table_(std::move(table)) {
    detail::require(ids_.size() == table_.node_count(), {ErrorCode::id_mismatch},
                    "an attribute table of {} nodes needs as many ids, got {}", table_.node_count(),
                    ids_.size());
  }

  /// The ids, including those without an attribute.
  const IdMap<Id>& ids() const { return ids_; }
  /// The attributes by index.
  const AttributeTable& table() const { return table_; }

  /// The names of the attributes of `id`, which are valid as long as the table; empty for an unknown id.
  std::vector<std::string_view> find(IdView<Id> id) const {
    std::vector<std::string_view> names;
    for (const Index attribute : table_.get_attributes(ids_.find(id)))
      names.push_back(table_.names()[attribute]);
    return names;
  }

 private:
  IdMap<Id> ids_;
  AttributeTable table_;
};

/// Collects attributes one at a time, such as from a database cursor. `add` takes amortised O(1).
template <Identifier Id>
class AttributesBuilder {
 public:
  /// Adds an id, which needs no attribute.
  void add(IdView<Id> id) { ids_.add(id); }

  /// Adds an id and one of its attributes, such as "genre:Comedy". An empty `name` adds only the id.
  void add(IdView<Id> id, std::string_view name) {
    const Index node = ids_.add(id);
    if (!name.empty()) assignments_.push_back({node, names_.add(name)});
  }

  /// Sorts the ids and the names, merges repeats and leaves the builder empty.
  Attributes<Id> build() {
    AttributesBuilder input = std::exchange(*this, {});
    std::vector<Index> sorted_index;
    const IdMap<Id> ids = detail::build_sorted_id_map(std::move(input.ids_).release(), sorted_index);
    for (AttributeTable::Assignment& assignment : input.assignments_)
      assignment.node = sorted_index[assignment.node];
    return {ids, {ids.size(), std::move(input.names_).release(), input.assignments_}};
  }

 private:
  detail::IdTable<Id> ids_;
  detail::IdTable<std::string> names_;
  std::vector<AttributeTable::Assignment> assignments_;
};

}  // namespace cfcomm
