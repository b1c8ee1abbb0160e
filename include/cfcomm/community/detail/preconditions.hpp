#pragma once

#include <cmath>
#include <string_view>

#include <cfcomm/community/partition.hpp>
#include <cfcomm/core/error.hpp>

namespace cfcomm::detail {

inline void require_resolution(double resolution, std::string_view context) {
  require_option(std::isfinite(resolution) && resolution > 0, "resolution",
                 "{}: resolution must be finite and above 0, got {}", context, resolution);
}

inline void require_same_nodes(const Graph& graph, const Partition& partition, std::string_view context) {
  require(graph.size() == partition.size(), "{}: the partition must have the graph's {} nodes, got {}",
          context, graph.size(), partition.size());
}

}  // namespace cfcomm::detail
