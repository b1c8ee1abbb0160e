#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include <cfcomm/community/detail/local_moving.hpp>
#include <cfcomm/core/detail/random.hpp>

namespace cfcomm::detail {

/// Returns a random permutation of the nodes. A large graph is shuffled in blocks of consecutive nodes, whose
/// rows are adjacent in memory.
inline std::vector<Index> make_visiting_order(Index node_count, Random& random) {
  constexpr Index min_block_count = 16384;
  constexpr Index max_block_size = 64;
  const Offset block_size = std::clamp<Index>(node_count / min_block_count, 1, max_block_size);
  std::vector<Index> order;
  order.reserve(node_count);
  for (const Index block :
       random.draw_permutation(static_cast<Index>((node_count + block_size - 1) / block_size))) {
    const Offset end = std::min<Offset>((block + 1) * block_size, node_count);
    for (Offset node = block * block_size; node < end; ++node) order.push_back(static_cast<Index>(node));
  }
  return order;
}

/// Returns the resources for each of `run_count` concurrent runs. A host's executor is not used recursively.
inline Execution divide_threads(const Execution& execution, std::size_t run_count) {
  Execution inner = execution.nested();
  if (!execution.executor)
    inner.threads = static_cast<unsigned>(std::max<std::size_t>(execution.workers() / run_count, 1));
  return inner;
}

/// One run of the Louvain method: coarsening, then prolongation with local moving on each level.
class MultilevelRun {
 public:
  struct Options {
    LocalMovingOptions local_moving;
    double initial_resolution;  ///< Of the first local moving; at least `local_moving.resolution`.
    bool refine;
  };

  MultilevelRun(const Level& finest, const Options& options, Random random, const Execution& execution)
      : finest_(finest), options_(options) {
    partition_ = coarsen(random, execution);
    for (std::size_t depth = groups_.size(); depth-- > 0;) {
      coarse_levels_.pop_back();
      const Level& level = get_coarsest_level();
      partition_ =
          LocalMoving(level, prolong_labels(groups_[depth], partition_), options.local_moving, execution)
              .run(make_visiting_order(level.size(), random));
    }
  }

  Partition build_partition(const Execution& execution) const {
    return split_into_components(finest_.edges(), partition_, execution);
  }

  /// Returns the modularity before the split into components, a lower bound on that of `build_partition`.
  double compute_modularity(const Execution& execution) const {
    const Level merged(finest_, partition_, unlimited, execution);
    double loss = std::accumulate(merged.edges().values().begin(), merged.edges().values().end(), 0.0);
    for (Index node = 0; node < merged.size(); ++node)
      loss += options_.local_moving.resolution * merged.strength(node) * merged.strength(node);
    return 1 - loss;
  }

  /// Returns the groups of each level, finest first. Prolongation may have separated the nodes of a group, so
  /// each level is intersected with the next.
  std::vector<Partition> build_hierarchy(const Execution& execution) const {
    std::vector<Partition> levels;
    for (std::size_t depth = 0; depth + 1 < groups_.size(); ++depth) {
      levels.push_back(depth == 0 ? groups_[0] : Partition(prolong_labels(levels.back(), groups_[depth])));
    }
    levels.push_back(build_partition(execution));
    std::vector<std::pair<Index, Index>> label_pairs(finest_.size());
    for (std::size_t depth = levels.size() - 1; depth-- > 0;) {
      for (Index node = 0; node < finest_.size(); ++node)
        label_pairs[node] = {levels[depth][node], levels[depth + 1][node]};
      levels[depth] = split_into_components(finest_.edges(), Partition(label_pairs), execution);
    }
    levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
    return levels;
  }

 private:
  const Level& get_coarsest_level() const { return coarse_levels_.empty() ? finest_ : coarse_levels_.back(); }

  /// Adds levels until no nodes merge, and returns the partition of the coarsest.
  Partition coarsen(Random& random, const Execution& execution) {
    const double final_resolution = options_.local_moving.resolution;
    LocalMovingOptions options = options_.local_moving;
    std::vector<Index> labels = make_singleton_labels(finest_.size());
    for (options.resolution = options_.initial_resolution;; options.resolution = final_resolution) {
      const Level& level = get_coarsest_level();
      const Index node_count = level.size();
      const std::vector<Index> order = make_visiting_order(node_count, random);
      Partition partition = LocalMoving(level, std::move(labels), options, execution).run(order);
      Partition groups = options_.refine
                             ? LocalMoving(level, make_singleton_labels(node_count), options, execution)
                                   .refine(partition, order)
                             : partition;
      if (groups.communities() == node_count && options.resolution == final_resolution) return partition;
      labels.assign(groups.communities(), 0);
      for (Index node = 0; node < node_count; ++node) labels[groups[node]] = partition[node];
      if (groups.communities() == node_count) continue;
      Level coarser(level, groups, options.max_community_size, execution);
      coarse_levels_.push_back(std::move(coarser));
      groups_.push_back(std::move(groups));
    }
  }

  const Level& finest_;
  Options options_;
  std::vector<Level> coarse_levels_;
  std::vector<Partition> groups_;  // by level: the nodes that form each node of the next level
  Partition partition_;            // its communities may be disconnected
};

}  // namespace cfcomm::detail
