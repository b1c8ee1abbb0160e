#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/sparse_rows.hpp>
#include <cfcomm/data/ids.hpp>

namespace cfcomm {

/// The attributes of users or items by index: a set of names, such as "genre:Comedy", for each node. Names
/// that no node has are not stored. Immutable, so copies share their memory, which is O(nodes + entries).
class AttributeTable {
 public:
  /// One entry: a node has an attribute.
  struct Assignment {
    Index node = 0;       ///< The index of a user or item.
    Index attribute = 0;  ///< The index of a name.
  };

  /// A table without nodes.
  AttributeTable();

  /// O(nodes + entries log entries per node + names log names).
  /// @param node_count The number of users or items.
  /// @param names In any order; they may repeat.
  /// @param assignments Indices below `node_count` and `names.size()`, in any order; they may repeat.
  AttributeTable(Index node_count, std::vector<std::string> names, std::span<const Assignment> assignments);

  /// The number of users or items; 0 for a model's side without attributes.
  Index node_count() const { return data_->by_node.rows(); }
  /// The number of (node, attribute) pairs.
  Offset entry_count() const { return data_->by_node.entries(); }
  /// Whether no node has an attribute.
  bool empty() const { return entry_count() == 0; }

  /// The name of each attribute.
  const IdMap<std::string>& names() const { return data_->names; }
  /// A row of attributes per node. Every value is 1.
  const SparseRows& by_node() const { return data_->by_node; }
  /// A row of nodes per attribute. Every value is 1.
  const SparseRows& by_attribute() const { return data_->by_attribute; }

  /// The ascending attributes of `node`; empty if it is not below `node_count()`, as `no_index` is not.
  std::span<const Index> get_attributes(Index node) const {
    return node < node_count() ? by_node()[node].indices : std::span<const Index>();
  }

  /// The table of `new_node_count` nodes in which `new_index[n]` has the attributes of n. A node that maps to
  /// `no_index` is dropped.
  AttributeTable renumber(std::span<const Index> new_index, Index new_node_count) const;

  /// The table with nodes without attributes appended, up to `new_node_count`. It shares this one's memory.
  /// A table without nodes stays so.
  AttributeTable extend(Index new_node_count) const;

  /// Compares the names and the entries.
  friend bool operator==(const AttributeTable& a, const AttributeTable& b) {
    return a.names() == b.names() && a.by_node() == b.by_node();
  }

 private:
  struct Data {
    IdMap<std::string> names;
    SparseRows by_node;
    SparseRows by_attribute;
  };

  std::shared_ptr<const Data> data_;
};

/// The part of an attribute's name before its first colon, such as "genre"; empty if there is no colon. The
/// model estimates one weight per kind.
constexpr std::string_view get_attribute_kind(std::string_view name) {
  const std::size_t colon = name.find(':');
  return name.substr(0, colon != std::string_view::npos ? colon : 0);
}

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/attribute_table-inl.hpp>
#endif
