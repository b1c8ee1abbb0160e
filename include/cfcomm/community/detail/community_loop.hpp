#pragma once

#include <cstddef>

#include <cfcomm/community/partition.hpp>
#include <cfcomm/core/detail/parallel.hpp>

namespace cfcomm::detail {

/// Returns a parallel loop over the communities whose chunks hold `nodes_per_chunk` nodes on average.
inline Loop make_community_loop(const Partition& partition, std::size_t nodes_per_chunk = 1024) {
  return {.count = partition.communities(),
          .grain = 1 + nodes_per_chunk * partition.communities() / (std::size_t{partition.size()} + 1)};
}

}  // namespace cfcomm::detail
