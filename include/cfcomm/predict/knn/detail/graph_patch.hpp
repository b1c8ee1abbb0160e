#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/index_set.hpp>
#include <cfcomm/core/detail/row_truncator.hpp>
#include <cfcomm/predict/detail/patchable_term.hpp>
#include <cfcomm/predict/knn/detail/fitted_stages.hpp>

// The stages' part in a patch. A changed node is searched in the snapshot's index, as a visitor is. It gets
// the resulting row, and is inserted into the rows of the nodes that are most similar to it, as in an
// insertion into an HNSW graph. That bounds the rows to copy by the neighbour count.
namespace cfcomm::detail {

/// Whether the edges of a node are recomputed when its entry count changes from `old_count` to `count`:
/// always below 256 entries, and otherwise at 8 steps per doubling. A long profile costs the most, and one
/// more entry changes it the least, so this makes the amortised cost per entry constant.
inline bool needs_recomputation(Index old_count, Index count) {
  constexpr Index min_deferred_count = 256;
  constexpr int significant_bit_count = 4;
  const Index min_count = std::min(old_count, count);
  const int shift = std::bit_width(min_count) - significant_bit_count;
  return min_count < min_deferred_count || old_count >> shift != count >> shift;
}

/// Sets the weight of the edge to `edge.index` in the sorted `row`.
inline void insert_or_assign(std::vector<Entry>& row, Entry edge) {
  const auto position = std::ranges::lower_bound(row, edge.index, {}, &Entry::index);
  if (position != row.end() && position->index == edge.index) {
    *position = edge;
  } else {
    row.insert(position, edge);
  }
}

/// `old` with the rows of the ascending `nodes` recomputed from `profiles`, and their edges in other rows.
inline Graph patch_graph(const std::shared_ptr<const Graph>& old, const SimilarityIndex& index,
                         const Profiles& profiles, std::span<const Index> nodes, const Execution& execution) {
  const Side side = index.side();
  std::vector<std::vector<Entry>> outgoing(nodes.size());
  std::vector<std::vector<Entry>> incoming(nodes.size());
  if (!nodes.empty()) index.prepare(execution);
  PerWorker<SimilarityWorkspace> workspaces(execution);
  parallel_for(execution, {.count = nodes.size()}, [&](Chunk chunk) {
    const Profile profile = clip_profile(profiles.get_profile(side, nodes[chunk.begin]),
                                         index.profiles().ratings().count(other(side)));
    index.best(profile, workspaces.get(chunk.worker), outgoing[chunk.begin]);
    index.best_incoming(profile, workspaces.get(chunk.worker), incoming[chunk.begin]);
  });

  std::vector<Edge> reverse_edges;
  std::vector<Index> rows(nodes.begin(), nodes.end());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const auto [source, weight] : incoming[i]) {
      reverse_edges.push_back({source, nodes[i], weight});
      rows.push_back(source);
    }
  }
  std::ranges::stable_sort(reverse_edges, {}, &Edge::from);
  rows = make_index_set(std::move(rows));

  std::vector<std::optional<OwnedRow>> results(rows.size());  // empty if the row is unchanged
  parallel_for(execution, {.count = rows.size(), .grain = 256}, [&](Chunk chunk) {
    RowTruncator truncator;
    std::vector<Entry> row;
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
      const Row old_row = get_row_or_empty(*old, rows[i]);
      const auto position = std::ranges::lower_bound(nodes, rows[i]);
      const bool is_recomputed = position != nodes.end() && *position == rows[i];
      // A recomputed row has every edge except those to the nodes that the index lacks.
      const Index first_kept = is_recomputed ? index.size() : 0;
      row.clear();
      if (is_recomputed) row = outgoing[static_cast<std::size_t>(position - nodes.begin())];
      for (const Entry edge : old_row) {
        if (edge.index >= first_kept) row.push_back(edge);
      }
      for (const Edge& edge : std::ranges::equal_range(reverse_edges, rows[i], {}, &Edge::from)) {
        if (edge.to >= first_kept) insert_or_assign(row, {edge.to, edge.weight});
      }
      truncator.truncate(row, index.options().neighbours);
      if (!std::ranges::equal(row, old_row)) results[i].emplace().assign(row);
    }
  });

  std::vector<Index> replaced;
  std::vector<OwnedRow> replacements;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (std::optional<OwnedRow>& result = results[i]) {
      replaced.push_back(rows[i]);
      replacements.push_back(std::move(*result));
    }
  }
  const Index node_count = profiles.ratings().count(side);
  return Graph(SparseRows::patch(old, node_count, node_count, replaced, std::move(replacements)));
}

/// `old` with the new nodes of `graph`, each in the community of its neighbours or else in a singleton.
inline Partition extend_partition(const Partition& old, const Graph& graph) {
  std::vector<Index> labels;
  CommunityWorkspace workspace;
  for (Index node = old.size(); node < graph.size(); ++node)
    labels.push_back(assign_community(graph[node], old, workspace));
  return old.append(labels);
}

/// The incremental alternative to all stages. New nodes have no links, and the links' own graph is only
/// extended, until the next compaction.
/// @param old_ratings The ratings of `old`.
inline FittedStages patch_stages(const Stages& stages, const FittedStages& old,
                                 const RatingMatrix& old_ratings, const Profiles& profiles,
                                 std::vector<Index> changed, const Execution& execution) {
  const Side side = stages.predictor.side;
  const SparseRows& entries = profiles.ratings().seen(side);
  const Index node_count = entries.rows();
  const Index new_count = node_count - old.graph->size();
  FittedStages result = old;
  if (old.index && !stages.predictor.options.links_only) {
    std::erase_if(changed, [&](Index node) {
      return node < old.graph->size() &&
             !needs_recomputation(old_ratings.seen(side)[node].size(), entries[node].size());
    });
    result.graph = to_shared(patch_graph(old.graph, *old.index, profiles, changed, execution));
  } else if (new_count > 0) {
    result.graph = to_shared(Graph(SparseRows::patch(old.graph, node_count, node_count)));
  }
  if (new_count == 0) return result;

  result.partition =
      to_shared(stages.communities.is_enabled() ? extend_partition(*old.partition, *result.graph)
                                                : old.partition->append(std::vector<Index>(new_count)));
  Links links{.graph = Graph(SparseRows::patch({old.links, &old.links->graph}, node_count, node_count)),
              .partitions = std::vector<Partition>(old.links->partitions.size()),
              .weight_scale = old.links->weight_scale};
  parallel_for(execution, {.count = links.partitions.size()}, [&](Chunk chunk) {
    links.partitions[chunk.begin] = extend_partition(old.links->partitions[chunk.begin], *result.graph);
  });
  result.links = to_shared(std::move(links));
  return result;
}

}  // namespace cfcomm::detail
