#include <limits>
#include <vector>

#include <cfcomm/core/graph.hpp>

#include "support/graphs.hpp"
#include "support/test.hpp"

namespace core_graph_test {

using cfcomm::Edge;
using cfcomm::Entry;
using cfcomm::Graph;
using Edges = std::vector<Edge>;

Graph make_directed(const std::vector<std::vector<Entry>>& rows) {
  cfcomm::SparseRows matrix(static_cast<cfcomm::Index>(rows.size()));
  for (const auto& row : rows) matrix.append(row);
  return Graph(matrix);
}

TEST_CASE("edges returns every adjacent pair of a directed graph once") {
  CHECK(make_directed({{{1, 2}}, {{0, 2}}, {{0, 3}}}).edges() == Edges{{0, 1, 2}, {2, 0, 3}});
}

TEST_CASE("from_edges stores an edge in both rows, a self-loop once, and the maximum of duplicates") {
  const Graph graph = Graph::from_edges(4, {{2, 0, 1}, {1, 1, 3}, {0, 2, 5}, {0, 2, 2}, {1, 0, -1}});
  CHECK(graph == make_directed({{{1, -1}, {2, 5}}, {{0, -1}, {1, 3}}, {{0, 5}}, {}}));
  CHECK(graph.edges() == Edges{{0, 1, -1}, {0, 2, 5}, {1, 1, 3}});
  CHECK(Graph::from_edges(0, {}) == Graph());
}

TEST_CASE("from_edges rejects an out-of-range endpoint and a non-finite weight") {
  const auto edge = GENERATE(Edge{0, 2}, Edge{2, 0}, Edge{0, 1, std::numeric_limits<float>::infinity()});
  CHECK(test::capture_error([&] { return Graph::from_edges(2, {edge}); }).code() ==
        cfcomm::ErrorCode::invalid_input);
}

TEST_CASE("is_undirected detects a directed edge, a directed cycle and unequal weights") {
  CHECK(!make_directed({{{1, 0}}, {}}).is_undirected());
  CHECK(!make_directed({{{1, 1}}, {{2, 1}}, {{0, 1}}}).is_undirected());
  CHECK(!make_directed({{{1, 1}}, {{0, 2}}}).is_undirected());
  CHECK(make_directed({{{0, 7}, {1, 0.0F}}, {{0, -0.0F}}}).is_undirected());
}

TEST_CASE("strongest breaks ties by the lower index") {
  const Graph star = Graph::from_edges(4, {{0, 1, 1}, {0, 2, 1}, {0, 3, 2}});
  CHECK(star.strongest(2) == make_directed({{{1, 1}, {3, 2}}, {{0, 1}}, {{0, 1}}, {{0, 2}}}));
  CHECK(star.strongest(0).entries() == 0);
  CHECK(star.strongest(cfcomm::unlimited) == star);
}

TEST_CASE("undirected contains every edge that either endpoint stores", "[threads]") {
  const Graph directed = test::make_planted_graph({.node_count = 3000, .edges_per_node = 40}).strongest(30);
  Edges edges;
  for (cfcomm::Index node = 0; node < directed.size(); ++node) {
    for (const auto [other, weight] : directed[node]) edges.push_back({other, node, weight});
  }
  const Graph symmetric = directed.undirected({.threads = 3});
  CHECK(symmetric == Graph::from_edges(directed.size(), edges));
  CHECK(symmetric.entries() > directed.entries());
  CHECK(symmetric.transposed() == symmetric);
}

}  // namespace core_graph_test
