#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/core/serialization.hpp>
#include <cfcomm/data/attribute_table.hpp>

namespace cfcomm::detail {

inline void write_attributes(Writer& writer, const AttributeTable& table) {
  writer.write_numbers(table.node_count() > 0);
  if (table.node_count() == 0) return;
  writer.write_numbers(std::uint64_t{table.names().size()});
  for (const std::string& name : table.names().ids()) writer.write_text(name);
  writer.write_rows(table.by_node());
}

inline AttributeTable read_attribute_table(Reader& reader, Index node_count) {
  if (reader.format_version() < 2 || !reader.read_number<bool>()) return {};
  std::vector<std::string> names(reader.read_count(sizeof(std::uint64_t)));
  for (std::string& name : names) name = reader.read_text();
  const SparseRows rows = reader.read_rows(node_count, static_cast<Index>(names.size()));
  std::vector<AttributeTable::Assignment> assignments;
  assignments.reserve(rows.entries());
  for (Index node = 0; node < node_count; ++node) {
    for (const Index attribute : rows[node].indices) assignments.push_back({node, attribute});
  }
  return {node_count, std::move(names), assignments};
}

}  // namespace cfcomm::detail
