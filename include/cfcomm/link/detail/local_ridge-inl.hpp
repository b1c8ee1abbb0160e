#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/core/detail/distributed_for.hpp>
#include <cfcomm/link/detail/ridge_block.hpp>
#include <cfcomm/link/local_ridge.hpp>

namespace cfcomm {
namespace detail {

/// The links of `nodes` under one partition.
inline SparseRows solve_ridge_blocks(const RidgeProblem& problem, const Partition& partition,
                                     Index max_community_size, std::span<const Index> nodes, Keep keep,
                                     const Execution& execution) {
  std::vector<bool> is_requested(partition.size());
  for (const Index node : nodes) is_requested[node] = !problem.input.backbone[node].empty();

  // Updates can grow a community past its limit; it is then solved in several blocks.
  std::vector<std::span<const Index>> blocks;
  for (Index community = 0; community < partition.communities(); ++community) {
    for (std::span<const Index> rest = partition.members(community); !rest.empty();) {
      const std::span<const Index> members =
          rest.first(std::min<std::size_t>(rest.size(), max_community_size));
      rest = rest.subspan(members.size());
      if (std::any_of(members.begin(), members.end(), [&](Index node) { return is_requested[node]; })) {
        blocks.push_back(members);
      }
    }
  }

  std::vector<SparseRows> rows_by_block(blocks.size());
  PerWorker<RidgeBlock> solvers(execution);
  const auto solve_block = [&](Chunk chunk) {
    const std::span<const Index> members = blocks[chunk.begin];
    RidgeBlock& block = solvers.get(chunk.worker, problem, execution);
    block.factorise(members);
    SparseRows& rows = rows_by_block[chunk.begin];
    rows.reserve(members.size() *
                 Offset{keep.is_fraction() ? 0 : std::min(keep.count(), problem.block_size)});
    std::vector<Entry> row;
    for (std::size_t i = 0; i < members.size(); ++i) {
      row.clear();
      if (is_requested[members[i]]) block.compute_links(i, keep, row);
      rows.append(row);
    }
  };
  // The factorisation of a block costs about as much as solving for all of its nodes would.
  const auto estimate_cost = [&](std::size_t block) {
    return static_cast<double>(problem.block_size + blocks[block].size());
  };
  distributed_for(execution, {"links", blocks.size()}, solve_block, make_element_transfer(rows_by_block),
                  estimate_cost);

  std::vector<Row> links(partition.size());
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    for (Index i = 0; i < blocks[block].size(); ++i) links[blocks[block][i]] = rows_by_block[block][i];
  }
  SparseRows result(partition.size());
  Offset entry_count = 0;
  for (const SparseRows& rows : rows_by_block) entry_count += rows.entries();
  result.reserve(entry_count);
  std::vector<Entry> row;
  for (const Index node : nodes) {
    row.assign(links[node].begin(), links[node].end());
    result.append(row);
  }
  return result;
}

/// The mean of `parts`, with each row truncated to the longest of its inputs.
inline SparseRows average_link_rows(std::span<const SparseRows> parts, const Execution& execution) {
  const Index node_count = parts[0].columns();
  PerWorker<SparseAccumulator<float>> accumulators(execution);
  PerWorker<LinkRowSelector> selectors(execution);
  const auto fill_row = [&](unsigned worker, Index position, std::vector<Entry>& row) {
    SparseAccumulator<float>& sums = accumulators.get(worker);
    sums.reset(node_count);
    Index count = 0;
    for (const SparseRows& part : parts) {
      count = std::max(count, part[position].size());
      for (const auto [node, weight] : part[position]) sums.get_or_insert(node) += weight;
    }
    const std::span<const Index> candidates = sums.get_indices();
    const auto get_weight = [&](std::size_t i) {
      return sums[candidates[i]] / static_cast<float>(parts.size());
    };
    selectors.get(worker, execution).select(candidates, get_weight, count, node_count, row);
  };
  return build_rows(execution, make_row_loop(parts[0]), node_count, fill_row);
}

}  // namespace detail

namespace link {

CFCOMM_INLINE EnsembleOptions LocalRidge::get_ensemble_options() const {
  detail::require_option(ridge >= 0.01 && ridge <= 1e6, "ridge",
                         "local ridge: ridge must be from 0.01 to 1e6, got {}", ridge);
  detail::require_option(block_size >= 2 && block_size <= max_block_size, "block_size",
                         "local ridge: block_size must be from 2 to {}, got {}", max_block_size, block_size);
  detail::require_option(max_community_size >= 1 && max_community_size <= block_size, "max_community_size",
                         "local ridge: max_community_size must be from 1 to block_size = {}, got {}",
                         block_size, max_community_size);
  detail::require_option(seed_count >= 1 && seed_count <= 256, "seed_count",
                         "local ridge: seed_count must be from 1 to 256, got {}", seed_count);
  return {.max_community_sizes = {max_community_size}, .seed_count = seed_count, .seed = seed};
}

CFCOMM_INLINE SparseRows LocalRidge::predict(const CommunityLinkInput& input, std::span<const Index> nodes,
                                             Keep keep, const Execution& execution) const {
  constexpr std::size_t min_node_count_for_hubs = 64;  // fewer blocks do not repay the hubs' products
  detail::RidgeProblem problem(input, ridge, block_size);
  if (nodes.size() >= min_node_count_for_hubs) problem.hubs = {input.gains, problem.normalisers, execution};
  std::vector<SparseRows> parts;
  parts.reserve(input.partitions.size());
  for (const Partition& partition : input.partitions) {
    parts.push_back(
        detail::solve_ridge_blocks(problem, partition, max_community_size, nodes, keep, execution));
  }
  return parts.size() == 1 ? std::move(parts[0]) : detail::average_link_rows(parts, execution);
}

}  // namespace link
}  // namespace cfcomm
