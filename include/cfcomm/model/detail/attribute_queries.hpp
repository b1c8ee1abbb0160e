#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include <cfcomm/community/partition.hpp>
#include <cfcomm/model/engine.hpp>
#include <cfcomm/predict/attributes/detail/attribute_term.hpp>

// What the queries take from a model's attributes, besides scores.
namespace cfcomm::detail {

/// Null if the model has no term for the attributes of `side`.
inline const AttributeTerm* find_attribute_term(const Engine& engine, Side side) {
  if (engine.attributes(side).node_count() == 0) return nullptr;
  for (const WeightedTerm& weighted : engine.terms()) {
    const auto* const term = dynamic_cast<const AttributeTerm*>(weighted.term.get());
    if (term != nullptr && term->side() == side) return term;
  }
  return nullptr;
}

/// The community that most of the attribute neighbours of `node` are in, or `no_index`.
inline Index find_attribute_community(const AttributeTerm& term, const Profile& node,
                                      const Partition& partition, Workspace& workspace) {
  OwnedRow neighbours;
  neighbours.assign(term.find_neighbours(node, workspace));
  return assign_community(neighbours.view(), partition, workspace.scratch<CommunityWorkspace>());
}

/// Adds to `sums` the mean attribute cosine between each candidate and `queries`.
inline void add_attribute_similarities(const AttributeTerm& term, const AttributeTable& table,
                                       std::span<const Index> queries, Workspace& workspace,
                                       SparseAccumulator<float>& sums) {
  std::vector<Entry> row;
  for (const Index query : queries) {
    term.index().find_similar(table.get_attributes(query), workspace, row);
    for (const auto [candidate, similarity] : row)
      sums.get_or_insert(candidate) += similarity / static_cast<float>(queries.size());
  }
}

/// The attributes that `node` shares with `neighbours`, each with the sum of its shares of their weights,
/// by descending magnitude.
inline std::vector<Entry> sum_shared_attributes(const AttributeTerm& term, const Profile& node,
                                                std::span<const Entry> neighbours) {
  const std::span<const Index> attributes = term.get_attributes(node);
  std::vector<Entry> sums;
  for (const Index attribute : attributes) sums.push_back({attribute, 0});
  for (const auto [neighbour, weight] : neighbours) {
    for (const auto [attribute, share] : term.index().find_shared(attributes, neighbour)) {
      std::ranges::lower_bound(sums, attribute, {}, &Entry::index)->value += share * weight;
    }
  }
  std::erase_if(sums, [](Entry sum) { return sum.value == 0; });
  std::ranges::stable_sort(sums, std::greater(), [](Entry sum) { return std::abs(sum.value); });
  return sums;
}

}  // namespace cfcomm::detail
