#pragma once

#include <string>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// The metrics of one method. O is the set of training ratings, T the set of test ratings, and P the set of
/// user-item pairs without a training entry whose item a neighbour of the user has rated. A metric over zero
/// pairs is NaN.
struct ExperimentRow {
  std::string method{};  ///< Such as "user-knn", "jaccard" or "jaccard/random-walk".
  unsigned percent = 0;  ///< The percentage of the candidates that became links.
  Offset links = 0;  ///< The number of predicted links; undirected, except those of a `CommunityLinkScore`.
  Offset predictions = 0;          ///< |P|.
  double rmse = 0;                 ///< The RMSE over T ∩ P, a set that differs between rows.
  double coverage = 0;             ///< The fraction of the training items that occur in P.
  double sparsity_decay = 0;       ///< |O| / (|O| + |P|); lower is better.
  double recall = 0;               ///< |T ∩ P| / |T|; not the top-N metric of that name.
  double precision = 0;            ///< |T ∩ P| / |P|; not the top-N metric of that name.
  Offset test_pairs = 0;           ///< |T ∩ P|, the sample size of `rmse`.
  double baseline_pairs_rmse = 0;  ///< The RMSE over the T ∩ P of "user-knn", the same set in every row.
  double all_pairs_rmse = 0;       ///< The RMSE over T, with the rule's fallback outside P.
};

/// The result of the paper's experiment on one split.
struct Experiment {
  std::vector<ExperimentRow> rows{};  ///< One per method and percentage.
  double modularity = 0;              ///< The modularity of the partition.
  Index communities = 0;              ///< The number of communities.
  Index communities_of_several = 0;   ///< The number of communities with at least two users.
};

/// Statistics of each metric over several splits. Counts are rounded to the nearest integer.
struct ExperimentSpread {
  Experiment mean{};       ///< The arithmetic means.
  Experiment deviation{};  ///< The sample standard deviations; 0 for a single split.
};

/// Computes the mean and the sample standard deviation of each metric.
/// @param runs The results of at least one split, with the same methods and percentages in the same order.
/// @return Both statistics, each in the form of an `Experiment`.
/// @throws Error if `runs` is empty or their rows differ.
ExperimentSpread spread_of(const std::vector<Experiment>& runs);

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/experiment/detail/results-inl.hpp>
#endif
