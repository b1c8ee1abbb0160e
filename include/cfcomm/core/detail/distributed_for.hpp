#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/core/detail/archive.hpp>
#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/sparse_rows.hpp>

// Loops whose chunks are divided among the ranks of `Execution::communicator`, and then among each rank's
// threads. An all-gather gives every rank all results, so the code around a loop is that of one process.
// Without a communicator they are plain parallel loops.
//
// All ranks must reach the same loops in the same order, on the thread that made the call.

namespace cfcomm::detail {

/// Returns the relative cost of one iteration. It must be the same on all ranks.
using CostEstimator = FunctionRef<double(std::size_t iteration)>;

inline constexpr auto uniform_cost = [](std::size_t /*iteration*/) { return 1.0; };

/// Returns the number of processes that divide the work of `execution`.
unsigned count_ranks(const Execution& execution);

/// Returns the rank of each job. The costliest jobs are assigned first, each to the least loaded rank, which
/// keeps the largest load within 4/3 of the optimum (LPT scheduling; Graham, 1969).
std::vector<unsigned> assign_jobs_to_ranks(std::span<const double> costs, unsigned rank_count);

/// As `parallel_for`, but calls `body` only for the chunks of this rank.
/// @param transfer_results Passes everything that `body` computes for a chunk to `Archive::transfer`.
void distributed_for(const Execution& execution, const Loop& loop, FunctionRef<void(Chunk)> body,
                     FunctionRef<void(Chunk, Archive&)> transfer_results,
                     CostEstimator estimate_cost = uniform_cost);

/// Returns the `transfer_results` of a loop whose iteration i computes element i of each of `results`.
template <class... Results>
auto make_element_transfer(std::vector<Results>&... results) {
  return [&](Chunk chunk, Archive& archive) {
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) archive.transfer(results[i]...);
  };
}

/// As `build_rows`, for rows that cost more to compute than to send.
SparseRows build_distributed_rows(const Execution& execution, const Loop& loop, Index column_count,
                                  FunctionRef<void(unsigned worker, Index row, std::vector<Entry>&)> fill_row,
                                  CostEstimator estimate_cost = uniform_cost);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/core/detail/distributed_for-inl.hpp>
#endif
