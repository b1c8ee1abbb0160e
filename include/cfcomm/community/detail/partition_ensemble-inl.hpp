#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <cfcomm/community/detail/multilevel.hpp>
#include <cfcomm/community/detail/preconditions.hpp>
#include <cfcomm/community/partition_ensemble.hpp>
#include <cfcomm/core/detail/distributed_for.hpp>
#include <cfcomm/core/detail/graph_algorithms.hpp>
#include <cfcomm/core/detail/resources.hpp>

namespace cfcomm {
namespace detail {

/// One partition of an ensemble: local moving and coarsening in turn, from singletons, without prolongation.
inline Partition detect_limited_partition(const Level& finest, const EnsembleOptions& options,
                                          Index size_limit, Random random, const Execution& execution) {
  // Stopping at smaller communities costs about 1% of the nDCG of the links; further levels do not raise it.
  constexpr double min_fill_ratio = 0.6;  // of the mean community size to the limit

  std::optional<Level> coarse_level;
  Partition partition;
  while (true) {
    const Level& level = coarse_level ? *coarse_level : finest;
    const Partition moved =
        LocalMoving(level, make_singleton_labels(level.size()),
                    {options.resolution, size_limit, static_cast<int>(options.sweep_count)}, execution)
            .run(make_visiting_order(level.size(), random));
    const Partition groups = split_into_components(level.edges(), moved, execution);
    partition = coarse_level ? Partition(prolong_labels(partition, groups)) : groups;
    if (groups.communities() == groups.size() ||
        finest.size() >= min_fill_ratio * size_limit * groups.communities()) {
      return partition;
    }
    coarse_level = Level(level, groups, size_limit, execution);
  }
}

}  // namespace detail

CFCOMM_INLINE void EnsembleOptions::check() const {
  detail::require_option(!max_community_sizes.empty(), "max_community_sizes",
                         "ensemble: max_community_sizes must not be empty");
  Index previous_size = 0;
  for (const Index size : max_community_sizes) {
    detail::require_option(
        size > previous_size, "max_community_sizes",
        "ensemble: max_community_sizes must be positive and strictly ascending; expected a "
        "size above {}, got {}",
        previous_size, size);
    previous_size = size;
  }
  detail::require_option(seed_count >= 1, "seed_count", "ensemble: seed_count must be at least 1, got {}",
                         seed_count);
  detail::require_option(sweep_count >= 1 && sweep_count <= 100, "sweep_count",
                         "ensemble: sweep_count must be from 1 to 100, got {}", sweep_count);
  detail::require_resolution(resolution, "ensemble");
}

CFCOMM_INLINE std::vector<Partition> detect_ensemble(const Graph& graph, const EnsembleOptions& options,
                                                     const Execution& execution) {
  options.check();
  detail::require_undirected(graph, "ensemble", execution);
  const detail::Level finest(graph, execution);
  const std::vector<Index>& size_limits = options.max_community_sizes;
  const std::size_t partition_count = options.seed_count * size_limits.size();
  constexpr double max_bytes_per_node = 3 * sizeof(Index);  // a label, a member and at most one offset
  detail::require_memory(execution, static_cast<double>(partition_count) * graph.size() * max_bytes_per_node,
                         "the partition ensemble", "use a lower seed_count or fewer max_community_sizes");
  std::vector<Partition> partitions(partition_count);
  const Execution inner =
      detail::divide_threads(execution, (partition_count - 1) / detail::count_ranks(execution) + 1);
  const auto get_size_limit = [&](std::size_t i) { return size_limits[i % size_limits.size()]; };
  const auto detect_partition = [&](detail::Chunk chunk) {
    partitions[chunk.begin] = detail::detect_limited_partition(
        finest, options, get_size_limit(chunk.begin), detail::Random(options.seed, chunk.begin), inner);
  };
  const auto transfer_partition = [&](detail::Chunk chunk, detail::Archive& archive) {
    Partition& partition = partitions[chunk.begin];
    std::vector<Index> labels(partition.labels().begin(), partition.labels().end());
    archive.transfer(labels);
    if (archive.is_reading()) partition = Partition(std::move(labels));
  };
  // The number of levels grows with the logarithm of the size limit.
  const auto estimate_cost = [&](std::size_t i) {
    return static_cast<double>(std::bit_width(get_size_limit(i)));
  };
  detail::distributed_for(execution, {.stage = "communities", .count = partition_count}, detect_partition,
                          transfer_partition, estimate_cost);
  return partitions;
}

}  // namespace cfcomm
