#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <cfcomm/community/partition.hpp>
#include <cfcomm/link/path.hpp>

namespace cfcomm::detail {

/// Node statistics of a backbone, and adjacency bitsets of its dense communities. It references the backbone
/// and the partition, and is shared by all enumerators.
class BackboneIndex {
 public:
  const Graph& graph;
  const Partition& partition;
  std::vector<Node> nodes;

  BackboneIndex(const Graph& backbone, const Partition& communities, const Execution& execution);

  /// Whether each member's neighbours are also stored as a bitset over the members of `community`.
  bool has_bitsets(Index community) const { return !bitsets_[community].empty(); }
  /// The length of such a bitset.
  std::size_t get_word_count(Index community) const {
    return (partition.members(community).size() + 63) / 64;
  }

  void set_member_bit(std::uint64_t* bitset, Index member) const {
    bitset[local_indices_[member] / 64] |= std::uint64_t{1} << (local_indices_[member] % 64);
  }

  /// For each of `targets` that is not in `bitset`, sets `counts[target]` to its number of neighbours there.
  void count_common_neighbours(Index community, std::span<const std::uint64_t> bitset,
                               std::span<const Index> targets, Index* counts) const;

 private:
  std::vector<Index> local_indices_;                 // by node: its index among its community's members
  std::vector<std::vector<std::uint64_t>> bitsets_;  // by community
  std::size_t vector_bytes_;
};

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/link/detail/backbone_index-inl.hpp>
#endif
