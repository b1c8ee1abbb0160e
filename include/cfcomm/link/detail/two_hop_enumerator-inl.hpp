#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/error.hpp>
#include <cfcomm/link/detail/backbone_edges.hpp>
#include <cfcomm/link/detail/two_hop_enumerator.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE void TwoHopEnumerator::start_at_node(const BackboneIndex& index, Index node, Index min_target) {
  load_first_hops(index, node, min_target);
  find_candidates(index.partition[node], index.graph[node]);
}

CFCOMM_INLINE void TwoHopEnumerator::start_at_row(const BackboneIndex& index, Index node, Row neighbours,
                                                  Index community) {
  reset(index, {.index = node}, 0);
  for (const Entry edge : neighbours) {
    if (!is_backbone_edge(node, community, edge, index.partition)) continue;
    Node via = index.nodes[edge.index];
    if (!index.graph[edge.index].find(node)) via = {via.index, via.degree + 1, via.strength + edge.value};
    first_hops_.push_back({edge.value, 0, via});
    source_ = {node, source_.degree + 1, source_.strength + edge.value};
  }
  find_candidates(community, neighbours);
}

CFCOMM_INLINE void TwoHopEnumerator::start_at_pair(const BackboneIndex& index, Index node, Index target) {
  load_first_hops(index, node, 0);
  Index path_count = 0;
  for_each_path_to(target, [&](const Path&) { ++path_count; });
  *ensure_size(candidates_, 1) = {target, path_count};
  candidate_count_ = path_count > 0 ? 1 : 0;
  forward_cost_ = std::numeric_limits<Offset>::max();  // `targets_` is not set, so enumerate backwards
}

CFCOMM_INLINE void TwoHopEnumerator::exclude_candidates(std::span<const Index> nodes) {
  if (nodes.empty() || candidate_count_ == 0) return;
  set_path_counts(nodes, 1);
  filter_candidates([&](const Link& link) { return path_counts_[link.to] == 0; });
  set_path_counts(nodes, 0);
}

CFCOMM_INLINE void TwoHopEnumerator::sort_candidates() {
  const std::span<Link> links = candidates();
  const auto by_target = [](const Link& a, const Link& b) { return a.to < b.to; };
  if (!std::is_sorted(links.begin(), links.end(), by_target))
    std::sort(links.begin(), links.end(), by_target);
}

CFCOMM_INLINE void TwoHopEnumerator::reset(const BackboneIndex& index, const Node& source, Index min_target) {
  if (std::exchange(has_hop_numbers_, false)) {
    for (const Path& hop : first_hops_) hop_numbers_[hop.via.index] = 0;
  }
  index_ = &index;
  source_ = source;
  min_target_ = min_target;
  first_hops_.clear();
  candidate_count_ = 0;
  ensure_size(hop_numbers_, index.graph.size());
  ensure_size(path_counts_, index.graph.size());
}

CFCOMM_INLINE void TwoHopEnumerator::load_first_hops(const BackboneIndex& index, Index node,
                                                     Index min_target) {
  reset(index, index.nodes[node], min_target);
  for (const auto [via, weight] : index.graph[node]) first_hops_.push_back({weight, 0, index.nodes[via]});
}

CFCOMM_INLINE void TwoHopEnumerator::number_first_hops() {
  ensure_size(common_neighbours_, first_hops_.size() + 1);
  for (Index hop = 0; hop < first_hops_.size(); ++hop) hop_numbers_[first_hops_[hop].via.index] = hop + 1;
  has_hop_numbers_ = true;
}

CFCOMM_INLINE void TwoHopEnumerator::find_candidates(Index community, Row neighbours) {
  if (first_hops_.empty()) return;
  count_paths(community);
  set_path_counts(neighbours.indices, 0);
  set_path_counts({&source_.index, 1}, 0);
  Link* next = candidates_.data();
  Index* const path_counts = path_counts_.data();
  for (const Index target : targets_) {
    const Index path_count = std::exchange(path_counts[target], 0);
    *next = {target, path_count};
    next += static_cast<std::size_t>(path_count != 0);
  }
  candidate_count_ = static_cast<std::size_t>(next - candidates_.data());
}

// Fills `path_counts_` and `targets_` by the cheapest of three methods: a sparse accumulator, bitset
// intersection, or a dense accumulator over the community.
CFCOMM_INLINE void TwoHopEnumerator::count_paths(Index community) {
  constexpr Offset min_members_per_path_for_sparse = 4;
  const std::span<const Index> members = index_->partition.members(community);
  const std::span<const Index> eligible(std::lower_bound(members.begin(), members.end(), min_target_),
                                        members.end());
  Offset total_paths = 0;
  for (const Path& hop : first_hops_) total_paths += hop.via.degree;
  forward_cost_ = static_cast<Offset>(static_cast<double>(total_paths) / static_cast<double>(members.size()) *
                                      static_cast<double>(eligible.size()));
  Index* const path_counts = path_counts_.data();

  if (min_members_per_path_for_sparse * total_paths < members.size()) {
    ensure_size(candidates_, total_paths);
    Index* next = ensure_size(touched_, total_paths);
    for_each_path([&](Index target, const Path&) {
      *next = target;
      next += static_cast<std::size_t>(path_counts[target]++ == 0);
    });
    targets_ = {touched_.data(), next};
    return;
  }
  ensure_size(candidates_, eligible.size());
  targets_ = eligible;
  const std::size_t word_count = index_->get_word_count(community);
  if (index_->has_bitsets(community) && total_paths > (members.size() - first_hops_.size()) * word_count) {
    neighbour_bits_.assign(word_count, 0);
    for (const Path& hop : first_hops_) index_->set_member_bit(neighbour_bits_.data(), hop.via.index);
    index_->count_common_neighbours(community, neighbour_bits_, eligible, path_counts);
  } else {
    for_each_path([&](Index target, const Path&) { ++path_counts[target]; });
  }
}

CFCOMM_INLINE void TwoHopEnumerator::set_path_counts(std::span<const Index> nodes, Index value) {
  const Index node_count = index_->graph.size();
  for (const Index node : nodes) {
    if (node < node_count) path_counts_[node] = value;
  }
}

CFCOMM_INLINE bool TwoHopEnumerator::should_enumerate_backwards() {
  constexpr Offset row_overhead = 8;  // in entries: a cache miss and a mispredicted loop exit
  Offset backward_cost = 0;
  for (const Link& link : candidates()) {
    backward_cost += index_->nodes[link.to].degree + row_overhead;
    if (backward_cost > forward_cost_) return false;
  }
  return true;
}

CFCOMM_INLINE void TwoHopEnumerator::throw_not_finite(float Link::* field, Index target, double value) const {
  fail("links: the {} of the link {}-{} must be a finite float, got {}",
       field == &Link::score ? "score" : "weight", source_.index, target, value);
}

}  // namespace cfcomm::detail
