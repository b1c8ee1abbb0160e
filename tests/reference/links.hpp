#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <cfcomm/community/partition.hpp>
#include <cfcomm/link/links.hpp>

namespace reference {

using LinkRows = std::vector<std::vector<cfcomm::Link>>;
using PairPredicate = std::function<bool(cfcomm::Index, cfcomm::Index)>;

/// Computes every node's candidates from the definitions, on a dense matrix.
inline LinkRows find_link_candidates(const cfcomm::Graph& graph, const cfcomm::Partition& partition,
                                     const std::string& score, const std::string& weight,
                                     const PairPredicate& is_excluded = {}) {
  using cfcomm::Index;
  const Index size = graph.size();
  std::vector similarity(size, std::vector<double>(size));
  std::vector<double> degree(size);
  std::vector<double> strength(size);
  for (Index u = 0; u < size; ++u) {
    for (const auto [v, value] : graph[u]) {
      if (value <= 0 || u == v || partition[u] != partition[v]) continue;
      similarity[u][v] = value;
      degree[u] += 1;
      strength[u] += value;
    }
  }
  LinkRows rows(size);
  for (Index u = 0; u < size; ++u) {
    for (Index v = 0; v < size; ++v) {
      if (u == v || graph[u].find(v) || (is_excluded && is_excluded(u, v))) continue;
      double common = 0, adamic_adar = 0, resource_allocation = 0, first = 0, second = 0, random_walk = 0;
      for (const Index y : graph[u].indices) {
        if (similarity[u][y] == 0 || similarity[y][v] == 0) continue;
        common += 1;
        adamic_adar += 1 / std::log(degree[y]);
        resource_allocation += 1 / degree[y];
        first += similarity[u][y];
        second += similarity[y][v];
        random_walk += similarity[u][y] * similarity[y][v] / strength[y];
      }
      if (common == 0) continue;
      const std::map<std::string, double> value{{"common-neighbours", common},
                                                {"jaccard", common / (degree[u] + degree[v] - common)},
                                                {"adamic-adar", adamic_adar},
                                                {"preferential-attachment", degree[u] * degree[v]},
                                                {"resource-allocation", resource_allocation},
                                                {"product-of-means", (first / common) * (second / common)},
                                                {"random-walk", random_walk}};
      rows[u].push_back({v, static_cast<Index>(common), static_cast<float>(value.at(score)),
                         static_cast<float>(value.at(weight))});
    }
  }
  return rows;
}

/// Selects the links by sorting all candidates of each community or node.
inline LinkRows select_links(const LinkRows& candidates, const cfcomm::Partition& partition,
                             const cfcomm::LinkOptions& options, const std::vector<cfcomm::Index>& degrees) {
  using cfcomm::Index;
  const auto receives_links = [&](Index node) { return degrees[node] < options.only_below; };
  const auto make_key = [&](Index u, const cfcomm::Link& link) {
    const bool by_score = options.order == cfcomm::LinkOrder::score;
    return std::tuple(by_score ? -link.score : -link.weight, by_score ? -link.weight : -link.score,
                      std::min(u, link.to), std::max(u, link.to));
  };
  const bool is_undirected = options.keep.is_fraction();
  std::vector<std::vector<std::tuple<float, float, Index, Index>>> keys_by_group(partition.size());
  for (Index u = 0; u < partition.size(); ++u) {
    for (const cfcomm::Link& link : candidates[u]) {
      if (!is_undirected) keys_by_group[u].push_back(make_key(u, link));
      if (is_undirected && u < link.to && (receives_links(u) || receives_links(link.to)))
        keys_by_group[partition[u]].push_back(make_key(u, link));
    }
  }
  for (auto& keys : keys_by_group) {
    std::sort(keys.begin(), keys.end());
    keys.resize(is_undirected ? options.keep.fraction().of(keys.size())
                              : std::min<std::size_t>(keys.size(), options.keep.count()));
  }
  LinkRows rows(partition.size());
  for (Index u = 0; u < partition.size(); ++u) {
    const auto& kept = keys_by_group[is_undirected ? partition[u] : u];
    for (const cfcomm::Link& link : candidates[u]) {
      if (receives_links(u) && make_key(u, link) <= kept.back()) rows[u].push_back(link);
    }
  }
  return rows;
}

/// Converts `rows` to `Links` without cutoffs.
inline cfcomm::Links make_links(const LinkRows& rows) {
  cfcomm::Links links;
  cfcomm::SparseRows weights(static_cast<cfcomm::Index>(rows.size()));
  for (const auto& row : rows) {
    std::vector<cfcomm::Entry> entries;
    for (const cfcomm::Link& link : row) {
      entries.push_back({link.to, link.weight});
      links.scores.push_back(link.score);
    }
    weights.append(entries);
  }
  links.graph = cfcomm::Graph(weights);
  return links;
}

}  // namespace reference
