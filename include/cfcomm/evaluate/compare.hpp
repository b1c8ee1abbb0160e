#pragma once

#include <string>

#include <cfcomm/evaluate/detail/fold_fitting.hpp>
#include <cfcomm/evaluate/difference.hpp>
#include <cfcomm/evaluate/evaluate.hpp>
#include <cfcomm/evaluate/lists.hpp>
#include <cfcomm/model/blend.hpp>

namespace cfcomm {

/// The result of `compare`. fmt formats it with `format_table`.
struct Comparison : Breakdown<Difference> {};

/// Computes the change in every metric between two models, with paired percentile bootstrap intervals. Whole
/// users are resampled, because one user's errors are correlated. Takes O(resamples × users) time.
///
/// @param before The metrics of the first model.
/// @param after The metrics of the second model, from the same split.
/// @param options The resample count, the confidence level and the seed.
/// @param execution Threads, cancellation and progress.
/// @return A `Difference` for each metric that both models have; `intra_list_diversity` only if their item
/// attributes are the same.
/// @throws OptionError If `options` is invalid.
/// @throws Error If the metrics do not come from `evaluate`, or differ in the split, `k`, `liked`,
/// `history_limits` or the relevant items.
Comparison compare(const Metrics& before, const Metrics& after, const BootstrapOptions& options = {},
                   const Execution& execution = {});

/// Evaluates two models that were fitted on the same ratings, and compares the results.
/// @throws Error As `evaluate` and the overload for `Metrics` do.
template <class User, class Item>
Comparison compare(const Model<User, Item>& before, const Model<User, Item>& after,
                   const Ratings<User, Item>& test, const EvaluationOptions& options = {},
                   const BootstrapOptions& bootstrap = {}, const Execution& execution = {}) {
  bootstrap.check();
  const Metrics second = evaluate(after, test, options, execution);
  EvaluationOptions unchecked = options;
  unchecked.cold_start = true;  // `before` may lack the attributes from which `after` knows the test ids
  return compare(evaluate(before, test, unchecked, execution), second, bootstrap, execution);
}

/// As above, for any container that has an adaptor. The container is read once.
template <class User, class Item, RatingsSource Container>
Comparison compare(const Model<User, Item>& before, const Model<User, Item>& after, Container&& test,
                   const EvaluationOptions& options = {}, const BootstrapOptions& bootstrap = {},
                   const Execution& execution = {}) {
  return compare(before, after, detail::read_test_set(before, test), options, bootstrap, execution);
}

/// Fits `baseline`, such as `baselines::trending()`, to the training ratings of `model`, and compares the
/// two. `test` is a `Ratings` or a container.
template <Estimator Baseline, class User, class Item, class Test>
Comparison compare(const Baseline& baseline, const Model<User, Item>& model, Test&& test,
                   const EvaluationOptions& options = {}, const BootstrapOptions& bootstrap = {},
                   const Execution& execution = {}) {
  const Ratings<User, Item> training(model.users(), model.items(), model.engine().ratings());
  return compare(detail::fit_fold(baseline, training, execution), model, test, options, bootstrap, execution);
}

/// Compares the lists of any recommender, which are `before`, with those of `model`.
/// @throws Error As both forms of `evaluate` do.
template <class User, class Item, ListSource<User> Lists>
Comparison compare(Lists&& lists, const Model<User, Item>& model, const Ratings<User, Item>& test,
                   EvaluationOptions options = {}, const BootstrapOptions& bootstrap = {},
                   const Execution& execution = {}) {
  bootstrap.check();
  options.rating = options.reach = false;
  const Metrics before = evaluate(lists, model, test, options, execution);
  return compare(before, evaluate(model, test, options, execution), bootstrap, execution);
}

/// Formats one row per metric over all users; `*` marks an interval that excludes 0.
/// There is no trailing newline.
std::string format_table(const Comparison& comparison);

}  // namespace cfcomm

/// Formats `cfcomm::Comparison` as a table.
template <>
struct fmt::formatter<cfcomm::Comparison> : cfcomm::detail::TableFormatter<cfcomm::Comparison> {};

#ifndef CFCOMM_COMPILED
#include <cfcomm/evaluate/detail/compare-inl.hpp>
#endif
