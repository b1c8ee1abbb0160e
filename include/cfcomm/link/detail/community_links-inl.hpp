#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/community/detail/preconditions.hpp>
#include <cfcomm/core/detail/resources.hpp>
#include <cfcomm/core/detail/row_truncator.hpp>
#include <cfcomm/link/detail/backbone_edges.hpp>
#include <cfcomm/link/detail/community_links.hpp>

namespace cfcomm::detail {

/// The union of each node's top `backbone` positive similarities, each divided by their sum. The division
/// gives an unpopular node as much influence on the communities as a popular one.
inline Graph build_normalised_backbone(const CommunityLinkProblem& problem, const Execution& execution) {
  const Graph& similarities = problem.similarities;
  const Index count = std::min(problem.method.backbone, problem.max_backbone);
  PerWorker<RowTruncator> truncators(execution);
  const auto fill_row = [&](unsigned worker, Index node, std::vector<Entry>& row) {
    for (const Entry edge : similarities[node]) {
      if (edge.value > 0 && edge.index != node) row.push_back(edge);
    }
    truncators.get(worker).truncate(row, count);
    double sum = 0;
    for (const Entry edge : row) sum += edge.value;
    for (Entry& edge : row) edge.value = static_cast<float>(edge.value / sum);
  };
  return Graph(build_rows(execution, make_row_loop(similarities), similarities.size(), fill_row))
      .undirected(execution);
}

inline SparseRows collect_positive_gains(const RatingMatrix& ratings, Side side, const Execution& execution) {
  const SparseRows& rows = ratings.seen(side);
  const Gain compute_gain = ratings.domain().get_gain();
  const auto is_positive = [&](float value) { return compute_gain.is_positive(value); };
  return build_sized_rows(
      execution, make_row_loop(rows), rows.columns(),
      [&](Index node) { return static_cast<Offset>(std::ranges::count_if(rows[node].values, is_positive)); },
      [&](unsigned, Index node, RowWriter write) {
        for (const auto [column, value] : rows[node]) {
          if (is_positive(value)) write({column, compute_gain(value)});
        }
      });
}

inline double sum_magnitudes(std::span<const float> values) {
  double sum = 0;
  for (const float value : values) sum += std::abs(value);
  return sum;
}

/// Rounds a finite `value` to `bit_count` significant bits, with ties away from 0.
inline float round_significand(float value, unsigned bit_count) {
  const std::uint32_t unit = 1U << (std::numeric_limits<float>::digits - bit_count);
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + unit / 2) & ~(unit - 1));
}

/// The unscaled links of those of `all_nodes` that receive links.
inline SparseRows predict_link_rows(const CommunityLinkProblem& problem, const Graph& backbone,
                                    std::span<const Partition> partitions, std::span<const Index> all_nodes,
                                    const Execution& execution) {
  std::vector<Index> nodes(all_nodes.begin(), all_nodes.end());
  std::erase_if(nodes, [&](Index node) { return !problem.receives_links(node); });
  const SparseRows gains = collect_positive_gains(problem.ratings, problem.side, execution);
  SparseRows rows = problem.method.predict({backbone, partitions, gains, problem.side}, nodes,
                                           problem.options.keep, execution);
  require(rows.rows() == nodes.size() && rows.columns() == backbone.size(),
          "links: a policy must return {} rows of {} columns, got {} rows of {}", nodes.size(),
          backbone.size(), rows.rows(), rows.columns());
  rows.check();
  require(std::isfinite(sum_magnitudes(rows.values())),
          "links: a policy returned a weight that is not finite");
  return rows;
}

/// The result of `predict_link_rows` times `scale`, with a row for each of `nodes`.
inline SparseRows scale_link_rows(const CommunityLinkProblem& problem, std::span<const Index> nodes,
                                  const SparseRows& rows, float scale, const Execution& execution) {
  std::vector<Row> sources(nodes.size());
  for (Index i = 0, position = 0; i < nodes.size(); ++i) {
    if (problem.receives_links(nodes[i])) sources[i] = rows[position++];
  }
  return build_sized_rows(
      execution, {.count = nodes.size(), .grain = compute_rows_per_chunk(rows)}, rows.columns(),
      [&](Index i) { return sources[i].size(); },
      [&](unsigned, Index i, RowWriter write) {
        for (const auto [target, weight] : sources[i])
          write({target, round_significand(weight * scale, problem.options.weight_bits)});
      });
}

inline void require_link_memory(const CommunityLinkProblem& problem, const Execution& execution) {
  const EnsembleOptions& ensemble = problem.method.ensemble;
  const double node_count = problem.similarities.size();
  const double links_per_node = problem.method.estimate_links_per_node(problem.options.keep, node_count);
  const auto partition_count = static_cast<double>(ensemble.seed_count * ensemble.max_community_sizes.size());
  require_memory(execution,
                 2 * node_count * (links_per_node * sizeof(Entry) + partition_count * sizeof(Index)),
                 "the predicted links", "keep fewer links, or use fewer partitions");
}

CFCOMM_INLINE Links predict_community_links(const CommunityLinkProblem& problem, const Partition& bounds,
                                            const Execution& execution) {
  const Graph& similarities = problem.similarities;
  require_same_nodes(similarities, bounds, "links");
  require(similarities.size() == problem.ratings.count(problem.side), {.code = ErrorCode::id_mismatch},
          "links: the graph has {} nodes, expected {}_count = {}", similarities.size(), name_of(problem.side),
          problem.ratings.count(problem.side));
  require_link_memory(problem, execution);

  const Graph backbone = build_normalised_backbone(problem, execution);
  Links links;
  links.partitions = bounds.communities() > 1
                         ? detect_ensemble(filter_backbone_edges(backbone, bounds, execution),
                                           problem.method.ensemble, execution)
                         : detect_ensemble(backbone, problem.method.ensemble, execution);
  std::vector<Index> nodes(similarities.size());
  std::iota(nodes.begin(), nodes.end(), Index{0});
  const SparseRows rows = predict_link_rows(problem, backbone, links.partitions, nodes, execution);

  double measured_sum = 0;
  for (const Index node : nodes) {
    if (problem.receives_links(node)) measured_sum += sum_magnitudes(similarities[node].values);
  }
  if (const double sum = sum_magnitudes(rows.values()); sum > 0 && measured_sum > 0) {
    links.weight_scale = static_cast<float>(measured_sum / sum);
  }
  links.graph = Graph(scale_link_rows(problem, nodes, rows, links.weight_scale, execution));
  return links;
}

CFCOMM_INLINE SparseRows repredict_community_links(const CommunityLinkProblem& problem, const Links& links,
                                                   std::span<const Index> nodes, const Execution& execution) {
  if (nodes.empty()) return SparseRows(problem.similarities.size());
  const Graph backbone = build_normalised_backbone(problem, execution);
  const SparseRows rows = predict_link_rows(problem, backbone, links.partitions, nodes, execution);
  return scale_link_rows(problem, nodes, rows, links.weight_scale, execution);
}

}  // namespace cfcomm::detail
