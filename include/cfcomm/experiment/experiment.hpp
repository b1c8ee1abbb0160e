#pragma once

// The experiment of Bessa, Laender, Veloso and Ziviani: user kNN with and without predicted links.
//
// Fitting one pipeline per row would repeat most of the work, so all rows share it:
// 1. The Pearson graph and its partition are computed once (detail/experiment_run.hpp).
// 2. The candidates are enumerated once and stored with every score and weight (detail/candidate_table.hpp).
//    Each score and percentage then only needs a cutoff per community.
// 3. One pass over the users evaluates all rows (detail/user_evaluator.hpp). The links of a percentage
//    include those of the lower ones, so its sums extend theirs.

#include <utility>
#include <vector>

#include <cfcomm/data/convert.hpp>
#include <cfcomm/data/ratings.hpp>
#include <cfcomm/data/split.hpp>
#include <cfcomm/data/subset.hpp>
#include <cfcomm/experiment/detail/entry_points.hpp>
#include <cfcomm/experiment/options.hpp>
#include <cfcomm/experiment/results.hpp>

namespace cfcomm {

/// Runs the paper's experiment on one split. The rows are, in order:
///
/// - "user-knn" (no links), "two-hop" (all links, no communities) and "all-links" (all links in communities);
/// - each percentage of the paper's four scores, and of "random", a control that samples the same candidates;
/// - "damped-knn" and "damped-all-links", which predict damped residuals over the biases;
/// - each percentage of `more_scores`; then, for each of `more_weights`, the rows with links, named
///   "method/weight".
///
/// Time is O(Σ degree²) of the Pearson graph, and memory O(edges + candidates inside communities).
/// @param train The training ratings.
/// @param test The test ratings, whose values are interpreted in the `ValueDomain` of `train`. Those with a
/// user or an item that `train` lacks count in |T|.
/// @param options The partition, percentages and additional policies.
/// @param execution Threads, memory limit, cancellation and progress.
/// @return The metrics of each row.
/// @throws OptionError if a field of `options` is out of range, or its partition has the wrong size.
/// @throws Error with `ErrorCode::id_mismatch` if `test` has entries but no known user or no known item, or
/// if an unknown id is another spelling of a known one.
/// @throws Error if `train` has no rating, the values of `test` do not fit its domain, or the candidates
/// exceed `Execution::memory_limit`.
template <class User, class Item>
Experiment run_experiment(const Ratings<User, Item>& train, const Ratings<User, Item>& test,
                          const ExperimentOptions& options = {}, const Execution& execution = {}) {
  detail::validate_experiment(options, train.matrix());
  check_id_spelling(train.users(), test.users().ids(), "the test users");
  check_id_spelling(train.items(), test.items().ids(), "the test items");
  BySide<Index> counts{train.users().size(), train.items().size()};
  return detail::run_indexed_experiment(train.matrix(), convert_values(test, train.matrix()).matrix(),
                                        {detail::map_indices(train.users(), test.users(), counts.user),
                                         detail::map_indices(train.items(), test.items(), counts.item)},
                                        options, execution);
}

/// Runs the experiment on several holdout splits; `spread_of` summarises the results.
/// @param ratings The ratings to split.
/// @param repeats The number of splits; at least 1.
/// @param split The options of the first split; each further split increments the seed.
/// @param options As for `run_experiment`, except that a partition covers all users of `ratings`.
/// @param execution Threads, memory limit, cancellation and progress.
/// @return One result per split.
/// @throws OptionError if `repeats` is 0, and whatever `run_experiment` throws.
template <class User, class Item>
std::vector<Experiment> repeat_experiment(const Ratings<User, Item>& ratings, unsigned repeats,
                                          const HoldoutOptions& split = {},
                                          const ExperimentOptions& options = {},
                                          const Execution& execution = {}) {
  detail::require_option(repeats >= 1, "repeats", "experiment: repeats must be at least 1, got {}", repeats);
  detail::validate_experiment(options, ratings.matrix());
  std::vector<Experiment> runs;
  ExperimentOptions run_options = options;
  HoldoutOptions run_split = split;
  for (unsigned repeat = 0; repeat < repeats; ++repeat, ++run_split.seed) {
    const auto [train, test] = holdout(ratings, run_split);
    if (options.partition) {
      std::vector<Index> labels(train.users().size());
      for (Index user = 0; user < labels.size(); ++user)
        labels[user] = (*options.partition)[ratings.users().find(train.users()[user])];
      run_options.partition = Partition(std::move(labels));
    }
    runs.push_back(run_experiment(train, test, run_options, execution));
  }
  return runs;
}

}  // namespace cfcomm
