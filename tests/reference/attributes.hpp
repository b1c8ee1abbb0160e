#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include <cfcomm/predict/attributes/options.hpp>
#include <cfcomm/predict/training.hpp>

namespace reference {

/// The dense TF-IDF cosines between all nodes of `table`, each of which must have an attribute.
inline std::vector<std::vector<double>> compute_attribute_cosines(const cfcomm::AttributeTable& table,
                                                                  const cfcomm::AttributeOptions& options) {
  std::vector vectors(table.node_count(), std::vector<double>(table.names().size()));
  for (cfcomm::Index attribute = 0; attribute < table.names().size(); ++attribute) {
    const cfcomm::Row nodes = table.by_attribute()[attribute];
    double weight = std::log((table.node_count() + 1.0) / nodes.size());
    for (const auto& [kind, factor] : options.kind_weights)
      weight *= table.names()[attribute].starts_with(kind + ":") ? factor : 1;
    for (const cfcomm::Index node : nodes.indices) vectors[node][attribute] = weight;
  }
  const auto compute_dot = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  std::vector<std::vector<double>> cosines;
  for (const std::vector<double>& a : vectors) {
    std::vector<double>& row = cosines.emplace_back();
    for (const std::vector<double>& b : vectors)
      row.push_back(compute_dot(a, b) / std::sqrt(compute_dot(a, a) * compute_dot(b, b)));
  }
  return cosines;
}

/// The dense edge weights from each node to all nodes with entries, as for an unlimited neighbour count.
inline std::vector<std::vector<double>> compute_attribute_edges(const cfcomm::Training& training,
                                                                const cfcomm::AttributeOptions& options) {
  std::vector<std::vector<double>> edges =
      compute_attribute_cosines(training.attributes(options.side), options);
  const auto summaries = training.profiles().summaries(options.side);
  for (cfcomm::Index node = 0; node < edges.size(); ++node) {
    double sum = 0;
    for (cfcomm::Index other = 0; other < edges.size(); ++other) {
      edges[node][other] = std::pow(edges[node][other], options.similarity_exponent);
      if (other == node || summaries[other].seen == 0) edges[node][other] = 0;
      sum += edges[node][other];
    }
    const double count = summaries[node].seen;
    const double half_life = options.ranking_half_life;
    const double fade = count == 0 ? 1 : count > 9 * half_life ? 0 : half_life / (half_life + count);
    for (double& weight : edges[node]) weight *= fade / std::sqrt(sum);
  }
  return edges;
}

}  // namespace reference
