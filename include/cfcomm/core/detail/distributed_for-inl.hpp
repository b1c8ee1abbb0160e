#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/communicator.hpp>
#include <cfcomm/core/detail/distributed_for.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE unsigned count_ranks(const Execution& execution) {
  return execution.communicator != nullptr ? execution.communicator->get_rank_count() : 1;
}

CFCOMM_INLINE std::vector<unsigned> assign_jobs_to_ranks(std::span<const double> costs, unsigned rank_count) {
  std::vector<std::size_t> order(costs.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return std::pair(-costs[a], a) < std::pair(-costs[b], b); });

  // A max-heap of (-load, rank). Ties go to the highest rank, because rank 0 also writes the output.
  std::vector<std::pair<double, unsigned>> heap;
  heap.reserve(rank_count);
  for (unsigned rank = rank_count; rank-- > 0;) heap.emplace_back(0, rank);
  std::vector<unsigned> ranks(costs.size());
  for (const std::size_t job : order) {
    std::pop_heap(heap.begin(), heap.end());
    heap.back().first -= costs[job];
    ranks[job] = heap.back().second;
    std::push_heap(heap.begin(), heap.end());
  }
  return ranks;
}

/// Returns the chunks of `loop` that each rank computes, in ascending order.
inline std::vector<std::vector<Chunk>> assign_chunks_to_ranks(const Loop& loop, CostEstimator estimate_cost,
                                                              unsigned rank_count) {
  std::vector<double> costs((loop.count + loop.grain - 1) / loop.grain);
  for (std::size_t i = 0; i < loop.count; ++i) costs[i / loop.grain] += estimate_cost(i);
  std::vector<std::vector<Chunk>> chunks(rank_count);
  std::size_t begin = 0;
  for (const unsigned rank : assign_jobs_to_ranks(costs, rank_count)) {
    chunks[rank].push_back({begin, std::min(begin + loop.grain, loop.count), 0});
    begin += loop.grain;
  }
  return chunks;
}

/// Transfers the shape of `loop`, and throws if the one that was read differs.
inline void transfer_loop_shape(const Loop& loop, unsigned source_rank, Archive& archive) {
  Loop source = loop;
  archive.transfer(source.count, source.grain);
  require(source.count == loop.count && source.grain == loop.grain,
          "the ranks are not running the same call: rank {} is in a loop of {} iterations in chunks of {}, "
          "expected {} in chunks of {}",
          source_rank, source.count, source.grain, loop.count, loop.grain);
}

CFCOMM_INLINE void distributed_for(const Execution& execution, const Loop& loop,
                                   FunctionRef<void(Chunk)> body,
                                   FunctionRef<void(Chunk, Archive&)> transfer_results,
                                   CostEstimator estimate_cost) {
  const unsigned rank_count = count_ranks(execution);
  if (rank_count == 1) return parallel_for(execution, loop, body);

  const std::vector<std::vector<Chunk>> chunks = assign_chunks_to_ranks(loop, estimate_cost, rank_count);
  const unsigned own_rank = execution.communicator->get_rank();
  parallel_for(execution, {loop.stage, chunks[own_rank].size()}, [&](Chunk position) {
    const Chunk chunk = chunks[own_rank][position.begin];
    body({chunk.begin, chunk.end, position.worker});
  });

  const auto transfer_chunks = [&](unsigned rank, Archive& archive) {
    transfer_loop_shape(loop, rank, archive);
    for (const Chunk chunk : chunks[rank]) transfer_results(chunk, archive);
  };
  Archive output;
  transfer_chunks(own_rank, output);
  execution.communicator->all_gather(output.get_message(),
                                     [&](unsigned rank, std::span<const std::byte> message) {
                                       Archive input(message);
                                       transfer_chunks(rank, input);
                                     });
}

CFCOMM_INLINE SparseRows build_distributed_rows(
    const Execution& execution, const Loop& loop, Index column_count,
    FunctionRef<void(unsigned, Index, std::vector<Entry>&)> fill_row, CostEstimator estimate_cost) {
  std::vector<SparseRows> parts((loop.count + loop.grain - 1) / loop.grain);
  const auto build_part = [&](Chunk chunk) {
    parts[chunk.begin / loop.grain] =
        build_rows({.threads = 1}, {.count = chunk.end - chunk.begin, .grain = loop.grain}, column_count,
                   [&](unsigned, Index i, std::vector<Entry>& row) {
                     fill_row(chunk.worker, static_cast<Index>(chunk.begin + i), row);
                   });
  };
  distributed_for(
      execution, loop, build_part,
      [&](Chunk chunk, Archive& archive) { archive.transfer(parts[chunk.begin / loop.grain]); },
      estimate_cost);
  return SparseRows::join(std::move(parts), column_count, execution);
}

}  // namespace cfcomm::detail
