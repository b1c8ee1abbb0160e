#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <tuple>
#include <vector>

#include <cfcomm/predict/detail/ranker.hpp>

namespace reference {

/// The weighted mean of the top-k `neighbours` that are among `raters`.
inline std::optional<double> compute_knn_mean(const std::vector<cfcomm::Entry>& neighbours,
                                              cfcomm::Row raters, std::size_t k, std::size_t min_k) {
  std::vector<std::tuple<float, cfcomm::Index, float>> contributions;
  for (const auto [index, weight] : neighbours) {
    if (const auto rating = raters.find(index)) contributions.emplace_back(-weight, index, *rating);
  }
  if (contributions.size() < min_k) return std::nullopt;
  std::sort(contributions.begin(), contributions.end());
  contributions.resize(std::min(contributions.size(), k));
  double sum = 0;
  double weight_sum = 0;
  for (const auto& [weight, index, rating] : contributions) {
    sum += double{weight} * rating;
    weight_sum += weight;
  }
  return sum / weight_sum;
}

/// Scores every candidate, filters, sorts and truncates.
inline std::vector<cfcomm::Entry> rank_candidates(const cfcomm::detail::RankingRequest& request,
                                                  const cfcomm::CandidateFilter& filter) {
  const auto contains = [](auto list, cfcomm::Index index) {
    return std::count(list.begin(), list.end(), index) > 0;
  };
  std::vector<cfcomm::Entry> ranking;
  for (cfcomm::Index index = 0; index < request.candidates.size(); ++index) {
    float score = 0;
    for (const cfcomm::WeightedRow& weighted : request.rows)
      score += weighted.weight * weighted.row.find(index).value_or(0);
    if (!request.multipliers.empty()) score *= request.multipliers[index];
    if (request.prior != nullptr) score += request.prior->values[index];
    score *= static_cast<float>(std::pow(request.candidates[index].seen, -filter.popularity_penalty));
    if (score <= 0 || contains(request.excluded, index) || contains(filter.deny, index)) continue;
    if ((filter.allow && !contains(*filter.allow, index)) || (filter.accept && !filter.accept(index)))
      continue;
    ranking.push_back({index, score});
  }
  std::sort(ranking.begin(), ranking.end(),
            [](auto a, auto b) { return std::pair(b.value, a.index) < std::pair(a.value, b.index); });
  ranking.resize(std::min<std::size_t>(ranking.size(), filter.count));
  return ranking;
}

}  // namespace reference
