#pragma once

#include <vector>

#include <cfcomm/core/sparse_rows.hpp>

namespace cfcomm {

/// A weighted edge.
struct Edge {
  Index from = 0;    ///< The first endpoint.
  Index to = 0;      ///< The second endpoint.
  float weight = 1;  ///< Must be finite.

  /// Compares all fields.
  friend bool operator==(const Edge&, const Edge&) = default;
};

/// A weighted graph, stored as a CSR adjacency matrix: row `u` lists the neighbours of `u`. An undirected
/// graph stores each edge in both rows, and a self-loop once.
class Graph : public SparseRows {
 public:
  /// Constructs a graph with no nodes.
  Graph() = default;

  /// Takes ownership of an adjacency matrix.
  /// @throws Error if `matrix` is not square.
  explicit Graph(SparseRows matrix);

  /// Builds an undirected graph, in O(nodes + edges × log degree).
  /// @param node_count The number of nodes.
  /// @param edges The edges. Duplicates, in either direction, are merged to their maximum weight.
  /// @throws Error if an endpoint is not below `node_count`, or a weight is not finite.
  static Graph from_edges(Index node_count, const std::vector<Edge>& edges);

  /// Returns the number of nodes.
  Index size() const { return rows(); }

  /// Returns one edge per adjacent pair: from its lower endpoint, unless only the higher one stores it.
  std::vector<Edge> edges() const;

  /// Returns whether the adjacency matrix is symmetric. It compares 64-bit hashes of the two triangles, in
  /// O(entries) time and O(1) memory.
  bool is_undirected(const Execution& execution = {}) const;

  /// Returns the symmetrised graph, in O(entries): two nodes are adjacent if either row stores the edge, with
  /// the larger of the two weights.
  Graph undirected(const Execution& execution = {}) const;

  /// Returns the directed graph of the `count` largest weights in each row. Ties go to the lower index.
  Graph strongest(Index count, const Execution& execution = {}) const;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/core/detail/graph-inl.hpp>
#endif
