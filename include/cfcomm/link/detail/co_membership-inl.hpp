#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/distributed_for.hpp>
#include <cfcomm/core/detail/top_k_accumulator.hpp>
#include <cfcomm/link/co_membership.hpp>
#include <cfcomm/link/detail/link_row_selector.hpp>

namespace cfcomm::link {

CFCOMM_INLINE EnsembleOptions CoMembership::get_ensemble_options() const {
  detail::require_option(min_community_size >= 2, "min_community_size",
                         "co-membership: min_community_size must be at least 2, got {}", min_community_size);
  detail::require_option(max_community_size >= min_community_size && max_community_size <= 4096,
                         "max_community_size",
                         "co-membership: max_community_size must be from {} to 4096, got {}",
                         min_community_size, max_community_size);
  detail::require_option(seed_count >= 1 && seed_count <= 256, "seed_count",
                         "co-membership: seed_count must be from 1 to 256, got {}", seed_count);
  detail::require_option(popularity_exponent >= 0 && popularity_exponent <= 1, "popularity_exponent",
                         "co-membership: popularity_exponent must be from 0 to 1, got {}",
                         popularity_exponent);
  EnsembleOptions options{.max_community_sizes = {}, .seed_count = seed_count, .seed = seed};
  for (Index size = min_community_size; size <= max_community_size; size *= 4) {
    options.max_community_sizes.push_back(size);
  }
  return options;
}

CFCOMM_INLINE SparseRows CoMembership::predict(const CommunityLinkInput& input, std::span<const Index> nodes,
                                               Keep keep, const Execution& execution) const {
  const Index node_count = input.gains.rows();
  const std::vector<float> degrees = detail::compute_degree_powers(input.gains, 1);
  const std::vector<float> target_factors = detail::compute_degree_powers(
      input.gains, input.side == Side::item ? popularity_exponent : -popularity_exponent);
  std::vector<std::vector<float>> volumes;
  for (const Partition& partition : input.partitions) {
    volumes.emplace_back(partition.communities());
    for (Index node = 0; node < node_count; ++node) volumes.back()[partition[node]] += degrees[node];
  }

  using Community = std::pair<std::span<const Index>, float>;  // its members and their addend
  detail::PerWorker<detail::TopKAccumulator> accumulators(execution);
  detail::PerWorker<std::vector<Community>> communities_by_worker(execution);
  const auto fill_row = [&](unsigned worker, Index position, std::vector<Entry>& row) {
    const Index node = nodes[position];
    if (degrees[node] == 0) return;
    // A separate loop finds the communities, so that their cache misses overlap.
    std::vector<Community>& communities = communities_by_worker.get(worker);
    communities.clear();
    for (std::size_t i = 0; i < input.partitions.size(); ++i) {
      const Index community = input.partitions[i][node];
      communities.emplace_back(input.partitions[i].members(community), 1 / volumes[i][community]);
      __builtin_prefetch(communities.back().first.data());
    }
    detail::TopKAccumulator& sums = accumulators.get(worker, target_factors, execution);
    for (const auto& [members, addend] : communities) {
      sums.add_addends(members.size(), [&](auto add) {
        for (const Index member : members) add(member, addend);
      });
    }
    sums.write_top_k(detail::count_kept_links(keep, sums.compute_weights(node, 1)), row);
  };
  return detail::build_distributed_rows(execution, {"links", nodes.size(), 256}, node_count, fill_row);
}

}  // namespace cfcomm::link
