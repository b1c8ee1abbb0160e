#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include <cfcomm/data/subset.hpp>
#include <cfcomm/similarity/measures.hpp>
#include <cfcomm/similarity/similarity_index.hpp>

#include "text_types.hpp"

// Samples of the users for the paper's experiment, whose cost grows faster than quadratically with their
// number.
namespace cfcomm::cli {

/// Limits on the work of the experiment in the Pearson graph.
struct ExperimentBudget {
  double path_count;                                            ///< Two-hop paths.
  double pair_count = std::numeric_limits<double>::infinity();  ///< Ordered pairs of users that they join.
};

/// Returns the degree in the Pearson graph of evenly spaced users.
inline std::vector<double> sample_degrees(const RatingMatrix& ratings, const Execution& execution) {
  constexpr Index max_sample_count = 1000;
  const Profiles profiles(ratings, {}, execution);
  const SimilarityIndex index(profiles, Side::user, similarity::Pearson{}, {.neighbours = unlimited},
                              execution);
  std::vector<double> degrees(std::min(ratings.users(), max_sample_count));
  SimilarityWorkspace workspace;
  std::vector<Entry> row;
  for (Offset i = 0; i < degrees.size(); ++i) {
    index.row(profiles.get_profile(Side::user, static_cast<Index>(i * ratings.users() / degrees.size())),
              workspace, row);
    degrees[i] = static_cast<double>(std::ranges::count_if(row, [](Entry entry) { return entry.value > 0; }));
  }
  return degrees;
}

/// Estimates the largest number of users for which the experiment stays within `budget`.
inline Index estimate_max_user_count(const RatingMatrix& ratings, const ExperimentBudget& budget,
                                     const Execution& execution) {
  const std::vector<double> degrees = sample_degrees(ratings, execution);
  double degree_sum = 0;
  double squared_degree_sum = 0;
  for (const double degree : degrees) {
    degree_sum += degree;
    squared_degree_sum += degree * degree;
  }
  if (degree_sum == 0) return ratings.users();
  const auto is_within_budget = [&](double user_count) {
    const double share = user_count / ratings.users();  // scales every degree
    const double neighbour_degree = share * squared_degree_sum / degree_sum;
    const double users_per_sample = user_count / static_cast<double>(degrees.size());
    double path_count = 0;
    double pair_count = 0;
    for (const double degree : degrees) {
      path_count += users_per_sample * share * degree * neighbour_degree;
      pair_count += users_per_sample * std::min(share * degree * neighbour_degree, user_count);
    }
    return path_count <= budget.path_count && pair_count <= budget.pair_count;
  };
  Index user_count = ratings.users();
  while (!is_within_budget(user_count)) user_count -= 1 + user_count / 100;
  return user_count;
}

/// Returns the entries of `sample_size` of `users`, which are sampled at regular intervals of their ids.
/// Other users of `ratings` stay only if the sample is complete.
inline TextRatings select_user_sample(const TextRatings& ratings, const TextIds& users, Index sample_size) {
  if (sample_size >= users.size()) return ratings;
  return filter(ratings, [&](const std::string& id, const std::string&, float) {
    const Index user = users.find(id);
    return user != no_index && Offset{user} * sample_size % users.size() < sample_size;
  });
}

}  // namespace cfcomm::cli
