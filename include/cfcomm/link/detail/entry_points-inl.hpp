#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/resources.hpp>
#include <cfcomm/link/detail/candidate_stream.hpp>
#include <cfcomm/link/detail/entry_points.hpp>
#include <cfcomm/link/detail/link_search.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE Links predict_links(const Graph& graph, const Partition& partition, const AnyLinkScore& score,
                                  const AnyLinkWeight& weight, const LinkOptions& options,
                                  const ExclusionCallback& exclude, std::span<const Index> degrees,
                                  const Execution& execution) {
  CandidateStream stream(graph, partition, {options.keep.is_fraction(), exclude, options.only_below, degrees},
                         execution);
  return LinkSearch(stream, {score, weight, options}, execution).run();
}

CFCOMM_INLINE Graph score_all_candidates(const Graph& graph, const Partition& partition,
                                         const AnyLinkScore& score, const Execution& execution) {
  constexpr double capacity_factor =
      2;  // the estimate is from a sample, and unused capacity is never touched
  CandidateStream stream(graph, partition, {}, execution);
  const double capacity = capacity_factor * stream.estimate_candidate_count();
  require_memory(execution, capacity * sizeof(Entry), "the scores of all candidates",
                 "use predict, which keeps only the best");
  const auto fill_row = [&](unsigned worker, Index node, std::vector<Entry>& row) {
    TwoHopEnumerator& enumerator = stream.find_candidates(worker, node);
    enumerator.sort_candidates();
    score(enumerator);
    const std::span<const Link> links = enumerator.candidates();
    row.resize(links.size());
    std::transform(links.begin(), links.end(), row.begin(),
                   [](const Link& link) { return Entry{link.to, link.score}; });
  };
  return Graph(build_reserved_rows(execution, stream.make_loop("links"), stream.size(),
                                   static_cast<Offset>(capacity), fill_row));
}

CFCOMM_INLINE std::vector<float> compute_pair_weights(const Graph& graph, const Partition& partition,
                                                      const AnyLinkWeight& weight,
                                                      std::span<const std::pair<Index, Index>> pairs,
                                                      const Execution& execution) {
  for (const auto& [from, to] : pairs) {
    require(from != to && from < graph.size() && to < graph.size(),
            "links: a pair must consist of two distinct nodes below {}, got {}-{}", graph.size(), from, to);
  }
  CandidateStream stream(graph, partition, {}, execution);
  std::vector<float> weights(pairs.size());
  parallel_for(execution, {.count = pairs.size(), .grain = compute_rows_per_chunk(graph)}, [&](Chunk chunk) {
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
      TwoHopEnumerator& enumerator = stream.find_pair(chunk.worker, pairs[i].first, pairs[i].second);
      if (enumerator.candidates().empty()) continue;
      weight(enumerator);
      weights[i] = enumerator.candidates()[0].weight;
    }
  });
  return weights;
}

}  // namespace cfcomm::detail
