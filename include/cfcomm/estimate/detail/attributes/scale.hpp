#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include <cfcomm/estimate/detail/attributes/samples.hpp>
#include <cfcomm/predict/attributes/detail/attribute_graphs.hpp>

// The grid search for the scale of one addend of a score.
namespace cfcomm::detail {

/// The candidates of one validation user, whose scores are `base` + weight × count^exponent × fade ×
/// `addend`.
struct AttributeQuery {
  struct Candidate {
    float base = 0;
    float addend = 0;
    float log_count = 0;    ///< Of the entries on the side without the attributes.
    Index entry_count = 0;  ///< On the side with the attributes; determines the fade.
    float relevance = 0;
  };

  std::vector<Candidate> candidates{};
  std::size_t relevant_count = 0;
};

/// One point of the search.
struct AttributeScale {
  double weight = 0;
  double exponent = 0;
  double half_life = 0;
};

/// The nDCG@10 of each query.
inline std::vector<double> evaluate_scale(std::span<const AttributeQuery> queries,
                                          const AttributeScale& scale) {
  constexpr std::size_t cutoff = 10;
  std::vector<double> ndcgs;
  ndcgs.reserve(queries.size());
  TopK top_k;
  for (const auto& [candidates, relevant_count] : queries) {
    top_k.reset(cutoff, std::numeric_limits<float>::min());
    for (Index i = 0; i < candidates.size(); ++i) {
      const AttributeQuery::Candidate& candidate = candidates[i];
      float addend = candidate.addend * compute_fade(candidate.entry_count, scale.half_life);
      if (addend > 0)
        addend *= static_cast<float>(scale.weight) *
                  std::exp(static_cast<float>(scale.exponent) * candidate.log_count);
      top_k.push({i, candidate.base + addend});
    }
    double& ndcg = ndcgs.emplace_back();
    for (std::size_t rank = 0; const Entry entry : top_k.sorted())
      ndcg += candidates[entry.index].relevance * get_ndcg_share(rank++, std::min(relevant_count, cutoff));
  }
  return ndcgs;
}

/// The first of `grid` with the largest mean nDCG.
inline AttributeScale find_best_scale(std::span<const AttributeQuery> queries,
                                      std::span<const AttributeScale> grid, const Execution& execution) {
  std::vector<double> means(grid.size());
  parallel_for(execution, {"estimate", grid.size()}, [&](Chunk chunk) {
    means[chunk.begin] = compute_spread(evaluate_scale(queries, grid[chunk.begin])).mean;
  });
  return grid[static_cast<std::size_t>(std::ranges::max_element(means) - means.begin())];
}

}  // namespace cfcomm::detail
