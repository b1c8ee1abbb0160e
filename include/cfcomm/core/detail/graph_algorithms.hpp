#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <cfcomm/core/graph.hpp>

namespace cfcomm::detail {

/// Returns the subgraph of the edges for which `keep(from, entry)` is true.
template <class Predicate>
Graph filter_edges(const Graph& graph, const Execution& execution, Predicate keep) {
  return Graph(build_rows(execution, make_row_loop(graph), graph.size(),
                          [&](unsigned, Index from, std::vector<Entry>& row) {
                            row.resize(graph[from].size());
                            std::size_t size = 0;
                            for (const Entry edge : graph[from]) {
                              row[size] = edge;
                              size += static_cast<std::size_t>(keep(from, edge));
                            }
                            row.resize(size);
                          }));
}

/// Throws `Error`, with `caller` in the message, unless `graph` is undirected.
inline void require_undirected(const Graph& graph, std::string_view caller, const Execution& execution) {
  require(graph.is_undirected(execution),
          "{}: the graph's adjacency matrix must be symmetric; call undirected() first", caller);
}

}  // namespace cfcomm::detail
