#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <cfcomm/community/detail/multilevel.hpp>
#include <cfcomm/community/detail/preconditions.hpp>
#include <cfcomm/community/louvain.hpp>
#include <cfcomm/core/detail/graph_algorithms.hpp>

namespace cfcomm {
namespace detail {

inline Level make_finest_level(const Graph& graph, const LouvainOptions& options,
                               const Execution& execution) {
  options.check();  // deserialization assigns the fields through `Louvain::parameters`
  require_undirected(graph, "Louvain", execution);
  return {graph, execution};
}

/// In a small graph with weak community structure, the first communities to form absorb most nodes, and
/// modularity varies by a few percent between seeds. Such a graph gets a second attempt, whose first local
/// moving uses a higher resolution to delay that growth. Returns the attempt with the higher modularity.
inline MultilevelRun run_best_attempt(const Level& finest, const LouvainOptions& options,
                                      const Execution& execution) {
  constexpr Index max_nodes_for_two_attempts = 50'000;
  constexpr double second_attempt_resolution_factor = 1.25;
  constexpr Offset min_entries_for_threads = 1U << 12U;  // fewer take less time than starting a thread

  const unsigned attempt_count = finest.size() <= max_nodes_for_two_attempts ? 2 : 1;
  Execution outer = execution;
  const Execution inner = attempt_count > 1 ? divide_threads(execution, attempt_count) : execution;
  if (finest.edges().entries() < min_entries_for_threads) outer.threads = 1;
  std::array<std::unique_ptr<MultilevelRun>, 2> runs;
  std::array<double, 2> modularities{};
  parallel_for(outer, {.stage = "communities", .count = attempt_count}, [&](Chunk chunk) {
    const std::size_t attempt = chunk.begin;
    const MultilevelRun::Options run_options{
        .local_moving = {.resolution = options.resolution, .max_community_size = options.max_community_size},
        .initial_resolution = (attempt == 0 ? 1 : second_attempt_resolution_factor) * options.resolution,
        .refine = options.refine};
    runs[attempt] =
        std::make_unique<MultilevelRun>(finest, run_options, Random(options.seed, attempt), inner);
    if (attempt_count > 1) modularities[attempt] = runs[attempt]->compute_modularity(inner);
  });
  return std::move(*runs[modularities[1] > modularities[0] ? 1 : 0]);
}

}  // namespace detail

CFCOMM_INLINE void LouvainOptions::check() const {
  detail::require_resolution(resolution, "Louvain");
  detail::require_option(max_community_size >= 1, "max_community_size",
                         "Louvain: max_community_size must be at least 1, got {}", max_community_size);
}

CFCOMM_INLINE Louvain::Louvain(const LouvainOptions& options)
    : resolution_(options.resolution),
      seed_high_(static_cast<std::uint32_t>(options.seed >> 32U)),
      seed_low_(static_cast<std::uint32_t>(options.seed)),
      refine_(options.refine),
      max_community_size_(options.max_community_size) {
  options.check();
}

CFCOMM_INLINE Partition Louvain::detect(const Graph& graph, const Execution& execution) const {
  const detail::Level finest = detail::make_finest_level(graph, options(), execution);
  return detail::run_best_attempt(finest, options(), execution).build_partition(execution);
}

CFCOMM_INLINE std::vector<Partition> Louvain::hierarchy(const Graph& graph,
                                                        const Execution& execution) const {
  const detail::Level finest = detail::make_finest_level(graph, options(), execution);
  return detail::run_best_attempt(finest, options(), execution).build_hierarchy(execution);
}

}  // namespace cfcomm
