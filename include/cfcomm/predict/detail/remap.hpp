#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <cfcomm/core/graph.hpp>

namespace cfcomm::detail {

/// The old index of each of `new_count` new indices, or `no_index`.
inline std::vector<Index> invert_remapping(std::span<const Index> new_index, Index new_count) {
  std::vector<Index> old_index(new_count, no_index);
  for (Index old = 0; old < new_index.size(); ++old) {
    if (new_index[old] != no_index) old_index[new_index[old]] = old;
  }
  return old_index;
}

/// `row` with its indices mapped, and without those that map to `no_index`, as calls of `emit(entry)`.
template <class Emit>
void emit_remapped(Row row, std::span<const Index> new_index, Emit&& emit) {
  for (const auto [index, value] : row) {
    if (new_index[index] != no_index) emit(Entry{new_index[index], value});
  }
}

/// `old` with its nodes renumbered and without those that map to `no_index`, and with `rows[i]` as the row of
/// the new index `replaced[i]`. It writes each entry once.
inline Graph remap_graph(const Graph& old, std::span<const Index> new_index, Index node_count,
                         const Execution& execution, std::span<const Index> replaced = {},
                         const SparseRows& rows = SparseRows()) {
  std::vector<Index> old_index = invert_remapping(new_index, node_count);
  std::vector<Index> positions(node_count, no_index);  // in `replaced`
  for (Index i = 0; i < replaced.size(); ++i) positions[replaced[i]] = i;
  const bool has_removals = std::ranges::contains(new_index, no_index);
  const auto count_entries = [&](Index node) {
    if (positions[node] != no_index) return rows[positions[node]].size();
    const Row row = old_index[node] != no_index ? old[old_index[node]] : Row{};
    if (!has_removals) return row.size();
    Index size = 0;
    emit_remapped(row, new_index, [&](Entry) { ++size; });
    return size;
  };
  const auto write_row = [&](unsigned, Index node, RowWriter write) {
    if (positions[node] != no_index) {
      for (const Entry entry : rows[positions[node]]) write(entry);
    } else if (old_index[node] != no_index) {
      emit_remapped(old[old_index[node]], new_index, write);
    }
  };
  return Graph(build_sized_rows(execution, {.count = node_count, .grain = compute_rows_per_chunk(old)},
                                node_count, count_entries, write_row));
}

}  // namespace cfcomm::detail
