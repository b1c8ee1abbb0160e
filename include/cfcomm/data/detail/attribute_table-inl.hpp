#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>

#include <cfcomm/core/config.hpp>
#include <cfcomm/data/attribute_table.hpp>

namespace cfcomm {

CFCOMM_INLINE AttributeTable::AttributeTable() : data_(std::make_shared<const Data>()) {}

CFCOMM_INLINE AttributeTable::AttributeTable(Index node_count, std::vector<std::string> names,
                                             std::span<const Assignment> assignments) {
  std::vector<Index> used_index(names.size(), no_index);
  std::vector<std::string> used_names;
  std::vector<Offset> ends(std::size_t{node_count} + 1);
  for (const auto [node, attribute] : assignments) {
    detail::require(node < node_count && attribute < names.size(),
                    "AttributeTable: the assignment ({}, {}) is outside {} nodes and {} names", node,
                    attribute, node_count, names.size());
    ++ends[std::size_t{node} + 1];
    if (used_index[attribute] != no_index) continue;
    used_index[attribute] = static_cast<Index>(used_names.size());
    used_names.push_back(std::move(names[attribute]));
  }
  std::vector<Index> sorted_index;
  const IdMap<std::string> sorted_names = detail::build_sorted_id_map(std::move(used_names), sorted_index);

  std::partial_sum(ends.begin(), ends.end(), ends.begin());  // the starts, until the rows are filled
  std::vector<Index> attributes(assignments.size());
  for (const auto [node, attribute] : assignments)
    attributes[ends[node]++] = sorted_index[used_index[attribute]];

  std::vector<Offset> offsets{0};
  Index* const first = attributes.data();
  Index* output = first;
  for (Index node = 0; node < node_count; ++node) {
    Index* const begin = first + (node > 0 ? ends[node - 1] : 0);
    std::sort(begin, first + ends[node]);
    for (const Index attribute : std::span(begin, std::unique(begin, first + ends[node])))
      *output++ = attribute;
    offsets.push_back(static_cast<Offset>(output - first));
  }
  attributes.resize(offsets.back());
  std::vector<float> ones(attributes.size(), 1);
  SparseRows by_node(sorted_names.size(), std::move(offsets), std::move(attributes), std::move(ones));
  SparseRows by_attribute = by_node.transposed();
  data_ = std::make_shared<const Data>(sorted_names, std::move(by_node), std::move(by_attribute));
}

CFCOMM_INLINE AttributeTable AttributeTable::renumber(std::span<const Index> new_index,
                                                      Index new_node_count) const {
  std::vector<Assignment> assignments;
  assignments.reserve(entry_count());
  for (Index node = 0; node < node_count(); ++node) {
    if (new_index[node] == no_index) continue;
    for (const Index attribute : get_attributes(node)) assignments.push_back({new_index[node], attribute});
  }
  return {new_node_count, {names().ids().begin(), names().ids().end()}, assignments};
}

CFCOMM_INLINE AttributeTable AttributeTable::extend(Index new_node_count) const {
  AttributeTable result = *this;
  if (node_count() == 0 || node_count() == new_node_count) return result;
  result.data_ = std::make_shared<const Data>(
      names(), SparseRows::patch({data_, &by_node()}, new_node_count, names().size()),
      SparseRows::patch({data_, &by_attribute()}, names().size(), new_node_count));
  return result;
}

}  // namespace cfcomm
