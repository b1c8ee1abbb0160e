#pragma once

#include <cstdint>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/graph.hpp>

namespace test {

/// The parameters of a random undirected graph with a planted partition.
struct PlantedPartition {
  cfcomm::Index node_count = 0;
  cfcomm::Index edges_per_node = 0;  ///< Sampled with replacement, including self-loops.
  cfcomm::Index group_count = 1;     ///< Divides `node_count`. Node n is in group n % `group_count`.
  double mixing = 0;                 ///< The fraction of the edges whose target is sampled from all groups.
  std::uint64_t seed = 0;
};

/// Weights are multiples of 1/4 up to 1, so that sums are exact and ties are frequent.
inline cfcomm::Graph make_planted_graph(const PlantedPartition& shape) {
  cfcomm::detail::Random random(shape.seed);
  std::vector<cfcomm::Edge> edges;
  for (cfcomm::Index from = 0; from < shape.node_count; ++from) {
    for (cfcomm::Index i = 0; i < shape.edges_per_node; ++i) {
      cfcomm::Index to = random.draw_below(shape.node_count);
      if (random.draw_uniform() >= shape.mixing)
        to = to / shape.group_count * shape.group_count + from % shape.group_count;
      edges.push_back({from, to, static_cast<float>(1 + random.draw_below(4)) / 4});
    }
  }
  return cfcomm::Graph::from_edges(shape.node_count, edges);
}

/// Returns the planted group of each node.
inline std::vector<cfcomm::Index> make_planted_labels(const PlantedPartition& shape) {
  std::vector<cfcomm::Index> labels(shape.node_count);
  for (cfcomm::Index node = 0; node < shape.node_count; ++node) labels[node] = node % shape.group_count;
  return labels;
}

}  // namespace test
