#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <cfcomm/core/detail/simd.hpp>
#include <cfcomm/link/detail/backbone_index.hpp>

namespace cfcomm::detail {

/// Dispatched at run time for the popcount instruction.
struct CommonNeighbourKernel {
  template <std::size_t Bytes>
  [[gnu::always_inline]] static void run(const std::uint64_t* bitsets, const Index* local_indices,
                                         std::span<const std::uint64_t> source_bits,
                                         std::span<const Index> targets, Index* counts) {
    for (const Index target : targets) {
      const Index local_index = local_indices[target];
      if ((source_bits[local_index / 64] >> (local_index % 64) & 1U) != 0) continue;
      const std::uint64_t* const target_bits = bitsets + local_index * source_bits.size();
      int count = 0;
      for (std::size_t word = 0; word < source_bits.size(); ++word)
        count += std::popcount(source_bits[word] & target_bits[word]);
      counts[target] = static_cast<Index>(count);
    }
  }
};

CFCOMM_INLINE BackboneIndex::BackboneIndex(const Graph& backbone, const Partition& communities,
                                           const Execution& execution)
    : graph(backbone),
      partition(communities),
      nodes(backbone.size()),
      local_indices_(backbone.size()),
      bitsets_(communities.communities()),
      vector_bytes_(get_vector_bytes(execution)) {
  constexpr Index min_size_for_bitsets = 64;
  // Below a density of 1/8, two nodes have fewer paths between them than a bitset has words.
  constexpr Offset max_pairs_per_entry_for_bitsets = 8;
  for (Index community = 0; community < partition.communities(); ++community) {
    Index size = 0;
    Offset entry_count = 0;
    for (const Index node : partition.members(community)) {
      local_indices_[node] = size++;
      entry_count += graph[node].size();
    }
    if (size >= min_size_for_bitsets && entry_count >= Offset{size} * size / max_pairs_per_entry_for_bitsets)
      bitsets_[community].resize(size * get_word_count(community));
  }
  for_each_row(graph, execution, [&](Index node) {
    double strength = 0;
    for (const float weight : graph[node].values) strength += weight;
    nodes[node] = {node, graph[node].size(), strength};
    const Index community = partition[node];
    if (!has_bitsets(community)) return;
    std::uint64_t* const bitset = &bitsets_[community][local_indices_[node] * get_word_count(community)];
    for (const Index neighbour : graph[node].indices) set_member_bit(bitset, neighbour);
  });
}

CFCOMM_INLINE void BackboneIndex::count_common_neighbours(Index community,
                                                          std::span<const std::uint64_t> bitset,
                                                          std::span<const Index> targets,
                                                          Index* counts) const {
  dispatch_vectorized<CommonNeighbourKernel>(vector_bytes_, bitsets_[community].data(), local_indices_.data(),
                                             bitset, targets, counts);
}

}  // namespace cfcomm::detail
