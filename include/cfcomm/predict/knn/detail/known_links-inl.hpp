#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/data/detail/input_rows.hpp>
#include <cfcomm/predict/detail/remap.hpp>
#include <cfcomm/predict/knn/known_links.hpp>

namespace cfcomm {
namespace detail {

inline bool is_valid_link_weight(float weight) {
  return (weight > 0) & (weight <= std::numeric_limits<float>::max());
}

}  // namespace detail

CFCOMM_INLINE KnownLinks::KnownLinks(Graph graph)
    : KnownLinks(std::make_shared<const Graph>(std::move(graph))) {}

CFCOMM_INLINE KnownLinks::KnownLinks(std::shared_ptr<const Graph> graph) : graph_(std::move(graph)) {
  detail::require(graph_ != nullptr, "KnownLinks: graph must not be null");
  const auto is_invalid = [](float weight) { return !detail::is_valid_link_weight(weight); };
  if (!detail::contains_value(graph_->values(), is_invalid)) return;  // vectorised, unlike the loop
  for (const float weight : graph_->values()) check_weight(weight);
}

CFCOMM_INLINE void KnownLinks::resolve_ids(const std::any& ids) {
  if (!find_new_indices_ || !ids.has_value()) return;
  std::vector<Index> new_index;
  const Index node_count = find_new_indices_(ids, new_index);
  // Appended ids change their order, so two transpositions sort the rows again.
  const Graph remapped = detail::remap_graph(*graph_, new_index, node_count, {.threads = 1});
  *this = KnownLinks(Graph(remapped.transposed().transposed()));
}

CFCOMM_INLINE Graph KnownLinks::build_graph(Index node_count, std::span<const Edge> edges) {
  std::vector<std::vector<Entry>> rows(node_count);
  for (const auto [from, to, weight] : edges) {
    if (from == no_index || to == no_index || from == to) continue;
    if (std::isnan(weight)) check_weight(weight);  // std::max could hide it; others are checked after merging
    rows[from].push_back({to, weight});
  }
  SparseRows matrix(node_count);
  std::vector<Entry> merged;
  for (std::vector<Entry>& row : rows) {
    detail::sort_by_index(row);
    merged.clear();
    for (const Entry entry : row) {
      if (merged.empty() || merged.back().index != entry.index) merged.push_back(entry);
      merged.back().value = std::max(merged.back().value, entry.value);
    }
    matrix.append(merged);
  }
  return Graph(std::move(matrix));
}

CFCOMM_INLINE void KnownLinks::check_weight(float weight) {
  detail::require(detail::is_valid_link_weight(weight),
                  "KnownLinks: a weight must be finite and positive, got {}", weight);
}

}  // namespace cfcomm
