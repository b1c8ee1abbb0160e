#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/community/partition.hpp>
#include <cfcomm/core/detail/row_truncator.hpp>
#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/predict/detail/remap.hpp>
#include <cfcomm/similarity/similarity_index.hpp>

namespace cfcomm::detail {

/// For each `changed` node, the similarities to it that belong in other nodes' rows: those that reach that
/// row's threshold, and those from its `reverse_neighbours`, the nodes whose old rows listed it. The rows are
/// unsorted, and only fit to be transposed.
inline SparseRows compute_incoming_edges(const SimilarityIndex& index, std::span<const Index> changed,
                                         const SparseRows& reverse_neighbours,
                                         std::span<const float> thresholds, const Execution& execution) {
  struct Scratch {
    SparseAccumulator<char> is_pending;
    SimilarityWorkspace workspace;
  };
  PerWorker<Scratch> scratch(execution);
  std::vector<SparseRows> incoming(changed.size(), SparseRows(index.size()));
  index.for_each_incoming(
      changed, execution, [&](unsigned worker, std::size_t i, std::span<const Entry> row) {
        auto& [is_pending, workspace] = scratch.get(worker);
        is_pending.reset(index.size());
        const std::span<const Index> sources = reverse_neighbours[static_cast<Index>(i)].indices;
        for (const Index source : sources) is_pending.get_or_insert(source) = 1;
        std::vector<Entry> edges;
        for (const Entry edge : row) {
          const bool was_listed = is_pending.contains(edge.index);
          if (was_listed) is_pending.get_or_insert(edge.index) = 0;
          if (edge.value > 0 && (was_listed || edge.value >= thresholds[edge.index])) edges.push_back(edge);
        }
        // Under a column limit, the search from a node can miss nodes whose own search finds it.
        std::vector<Index> missed(sources.begin(), sources.end());
        std::erase_if(missed, [&](Index source) { return is_pending[source] == 0; });
        const std::span<const float> values =
            index.incoming_from(missed, index.profiles().get_profile(index.side(), changed[i]), workspace);
        for (std::size_t j = 0; j < missed.size(); ++j) {
          if (values[j] > 0) edges.push_back({missed[j], values[j]});
        }
        incoming[i].append(edges);
      });
  return SparseRows::join(std::move(incoming), index.size());
}

/// What an update needs to know about the old rows of the unchanged nodes, by new index.
struct OldRowSummary {
  std::vector<float> thresholds;        ///< The smallest similarity of a full row; otherwise 0.
  std::vector<Index> unchanged_counts;  ///< The number of neighbours that are neither changed nor removed.
  /// For each changed node, in ascending order, the nodes that list it.
  SparseRows reverse_neighbours;
};

/// @param unchanged_index The new index of each old node, or `no_index` if it was changed or removed.
/// @param changed_position The position of each new index among the `changed_count` changed nodes.
inline OldRowSummary summarise_old_rows(const Graph& old, Index neighbours, std::span<const Index> new_index,
                                        std::span<const Index> unchanged_index,
                                        std::span<const Index> changed_position, Index changed_count,
                                        const Execution& execution) {
  const auto node_count = static_cast<Index>(changed_position.size());
  const std::vector<Index> old_index = invert_remapping(unchanged_index, node_count);
  OldRowSummary summary{std::vector<float>(node_count), std::vector<Index>(node_count), SparseRows()};
  const auto list_changed_neighbours = [&](unsigned, Index node, std::vector<Entry>& changed_neighbours) {
    if (old_index[node] == no_index) return;
    const Row row = old[old_index[node]];
    Index unchanged_count = row.size();
    float min_weight = std::numeric_limits<float>::max();
    for (const auto [neighbour, weight] : row) {
      min_weight = std::min(min_weight, weight);
      if (unchanged_index[neighbour] != no_index) continue;
      --unchanged_count;
      if (new_index[neighbour] != no_index) {
        changed_neighbours.push_back({changed_position[new_index[neighbour]]});
      } else {
        min_weight = 0;  // the row loses this entry, so it is no longer full
      }
    }
    summary.unchanged_counts[node] = unchanged_count;
    if (row.size() >= neighbours) summary.thresholds[node] = min_weight;
  };
  summary.reverse_neighbours =
      build_rows(execution, {.count = node_count, .grain = compute_rows_per_chunk(old)}, changed_count,
                 list_changed_neighbours)
          .transposed(execution);
  return summary;
}

/// `old` renumbered, with every similarity to or from a `changed` node recomputed.
inline Graph update_graph(const Graph& old, const SimilarityIndex& index, std::span<const Index> new_index,
                          std::span<const Index> changed, const Execution& execution) {
  constexpr Index incremental_cost_factor = 4;  // of one changed node, relative to one row of a full build
  const Index node_count = index.size();
  if (changed.size() > node_count / incremental_cost_factor) return index.build(execution);

  std::vector<Index> changed_position(node_count, no_index);
  for (Index i = 0; i < changed.size(); ++i) changed_position[changed[i]] = i;
  std::vector<Index> unchanged_index(new_index.begin(), new_index.end());
  for (Index& node : unchanged_index) {
    if (node != no_index && changed_position[node] != no_index) node = no_index;
  }
  const Index max_size = index.options().neighbours;
  const auto [thresholds, unchanged_counts, reverse_neighbours] =
      summarise_old_rows(old, max_size, new_index, unchanged_index, changed_position,
                         static_cast<Index>(changed.size()), execution);
  const SparseRows edges_to_changed =
      compute_incoming_edges(index, changed, reverse_neighbours, thresholds, execution).transposed(execution);
  const SparseRows changed_rows = index.build_rows(changed, execution);

  const auto count_entries = [&](Index node) {
    return changed_position[node] != no_index
               ? changed_rows[changed_position[node]].size()
               : std::min(unchanged_counts[node] + edges_to_changed[node].size(), max_size);
  };
  const std::vector<Index> old_index = invert_remapping(new_index, node_count);
  const auto emit_merged_row = [&](Index node, auto emit) {
    const Row edges = edges_to_changed[node];
    Index next = 0;
    const auto emit_edges_below = [&](Index limit) {
      for (; next < edges.size() && changed[edges.indices[next]] < limit; ++next)
        emit(Entry{changed[edges.indices[next]], edges.values[next]});
    };
    emit_remapped(old[old_index[node]], unchanged_index, [&](Entry entry) {
      emit_edges_below(entry.index);
      emit(entry);
    });
    emit_edges_below(no_index);
  };
  PerWorker<std::pair<RowTruncator, std::vector<Entry>>> scratch(execution);
  const auto write_row = [&](unsigned worker, Index node, RowWriter write) {
    if (changed_position[node] != no_index) {
      std::ranges::for_each(changed_rows[changed_position[node]], write);
    } else if (unchanged_counts[node] + edges_to_changed[node].size() <= max_size) {
      emit_merged_row(node, write);
    } else {
      auto& [truncator, row] = scratch.get(worker);
      row.clear();
      emit_merged_row(node, [&](Entry entry) { row.push_back(entry); });
      truncator.truncate(row, max_size);
      std::ranges::for_each(row, write);
    }
  };
  return Graph(build_sized_rows(execution, {.count = node_count, .grain = compute_rows_per_chunk(old)},
                                node_count, count_entries, write_row));
}

/// Existing nodes keep their community. A new node joins that of its neighbours, or forms a singleton.
inline Partition update_partition(const Partition& old, const Graph& graph,
                                  std::span<const Index> old_index) {
  std::vector<Index> labels(graph.size());
  Index next_label = old.communities();
  CommunityWorkspace workspace;
  OwnedRow existing_neighbours;
  for (Index node = 0; node < graph.size(); ++node) {
    if (old_index[node] != no_index) {
      labels[node] = old[old_index[node]];
      continue;
    }
    existing_neighbours.assign({});
    emit_remapped(graph[node], old_index, [&](Entry edge) { existing_neighbours.push_back(edge); });
    const Index community = assign_community(existing_neighbours.view(), old, workspace);
    labels[node] = community != no_index ? community : next_label++;
  }
  return Partition(std::move(labels));
}

}  // namespace cfcomm::detail
