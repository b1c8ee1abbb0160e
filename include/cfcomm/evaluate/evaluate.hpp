#pragma once

// Offline evaluation. The test set is mapped to the model's indices and value domain (detail/test_set.hpp).
// Three independent passes then fill a table of counters per user: rating errors, top-N lists and reach
// (detail/*_metrics.hpp). The metrics are ratios of sums of those counters (detail/metric_definitions.hpp).

#include <cfcomm/evaluate/detail/evaluator.hpp>
#include <cfcomm/evaluate/detail/test_set.hpp>
#include <cfcomm/evaluate/metrics.hpp>
#include <cfcomm/evaluate/options.hpp>
#include <cfcomm/model/model.hpp>

namespace cfcomm {

/// Evaluates a model by index.
///
/// Costs one prediction per test rating, one recommendation per test user and, with `options.reach`, one pass
/// over the ratings of every user's neighbours. The result does not depend on the thread count.
///
/// @param engine The fitted model.
/// @param test Test entries in the index space of `engine`, such as a part of a split matrix or the result of
/// `align`. An index without a training entry or an attribute is an unknown user or item. The values are
/// interpreted in the `ValueDomain` of `engine`.
/// @param options The metrics to compute.
/// @param execution Threads, cancellation and progress.
/// @return The metrics over all users and per history group.
/// @throws OptionError If `options` is invalid.
/// @throws Error With `ErrorCode::id_mismatch` if `test` has entries, but no known user or no known item.
/// @throws Error If the test values are incompatible with the domain; see `convert_values`.
inline Metrics evaluate(const Engine& engine, const RatingMatrix& test, const EvaluationOptions& options = {},
                        const Execution& execution = {}) {
  return detail::check_and_compute_metrics(engine, detail::convert_test_set(engine, test), options,
                                           execution);
}

/// Evaluates a model on a test set. Test pairs with an unknown user or item count too.
///
/// @param model The fitted model.
/// @param test The test entries. Their values are interpreted in the `ValueDomain` of the model.
/// @param options The metrics to compute.
/// @param execution Threads, cancellation and progress.
/// @return The metrics over all users and per history group.
/// @throws OptionError If `options` is invalid.
/// @throws Error With `ErrorCode::id_mismatch` if `test` has entries, but no known user or no known item, or
/// if an unknown id is another spelling of a known one.
/// @throws Error If the test values are incompatible with the domain; see `convert_values`.
template <class User, class Item>
Metrics evaluate(const Model<User, Item>& model, const Ratings<User, Item>& test,
                 const EvaluationOptions& options = {}, const Execution& execution = {}) {
  detail::check_test_spelling(model, test);
  return detail::check_and_compute_metrics(model.engine(), detail::convert_test_set(model, test), options,
                                           execution);
}

/// As above, for any container that has an adaptor. The container is read once.
/// @throws Error With `ErrorCode::id_mismatch` also if an id does not fit the id type of `model`.
template <class User, class Item, RatingsSource Container>
Metrics evaluate(const Model<User, Item>& model, Container&& test, const EvaluationOptions& options = {},
                 const Execution& execution = {}) {
  return evaluate(model, detail::read_test_set(model, test), options, execution);
}

}  // namespace cfcomm
