#pragma once

#include <string>
#include <utility>
#include <vector>

#include <cfcomm/core/statistics.hpp>
#include <cfcomm/data/split.hpp>
#include <cfcomm/evaluate/detail/fold_fitting.hpp>
#include <cfcomm/evaluate/evaluate.hpp>

namespace cfcomm {

/// The mean and the standard deviation of each metric, over the splits that define it.
/// fmt formats it with `format_table`.
struct CrossValidation : Breakdown<Spread> {
  std::vector<Metrics> folds{};  ///< The metrics of each split.
};

/// Summarises the metrics of several splits.
/// @throws Error If `folds` is empty, or its elements differ in `k` or `history_limits`.
CrossValidation average(std::vector<Metrics> folds);

/// Runs one fit and one evaluation per split. The default model ignores the times of random folds, whose
/// training parts contain events later than those of their test parts.
///
/// @param fit An `Estimator`, such as a pipeline or a preset; or a function of the training part, and
/// optionally the `Execution`, that returns a `Model` (an `Engine` if the data is a `RatingMatrix`).
/// @param splits The result of `k_fold` or `rolling_windows`.
/// @param options The metrics to compute.
/// @param execution Threads, cancellation and progress.
/// @return The summary and the metrics of each split.
/// @throws OptionError If `options` is invalid.
/// @throws Error With `ErrorCode::id_mismatch` if no split tests a known user, or none a known item.
template <class Fit, Splittable Data>
CrossValidation cross_validate(const Fit& fit, const Folds<Data>& splits, EvaluationOptions options = {},
                               const Execution& execution = {}) {
  options.check();
  // `fit` may infer a narrower scale from a training part, but all folds must use the same threshold.
  if (!options.liked) options.liked = default_liked(detail::get_matrix(splits.data()));
  std::vector<Metrics> results;
  detail::KnownIdCheck id_check;  // over all folds: a small fold can consist of unknown users by chance
  for (const auto& [train, test] : splits) {
    const auto model = detail::fit_fold(fit, train, execution);
    const detail::TestSet test_set = detail::convert_test_set(model, test);
    id_check.add(detail::get_engine(model), test_set);
    results.push_back(detail::compute_metrics(detail::get_engine(model), test_set, options, execution));
  }
  if (!options.cold_start) id_check.require_known_ids();
  return average(std::move(results));
}

/// Runs k-fold cross-validation: as above, for `k_fold(data, folds)`.
template <class Fit, Splittable Data>
CrossValidation cross_validate(const Fit& fit, const Data& data, const FoldOptions& folds = {},
                               const EvaluationOptions& options = {}, const Execution& execution = {}) {
  return cross_validate(fit, k_fold(data, folds), options, execution);
}

/// Formats one row per metric over all users. There is no trailing newline.
std::string format_table(const CrossValidation& validation);

}  // namespace cfcomm

/// Formats `cfcomm::CrossValidation` as a table.
template <>
struct fmt::formatter<cfcomm::CrossValidation> : cfcomm::detail::TableFormatter<cfcomm::CrossValidation> {};

#ifndef CFCOMM_COMPILED
#include <cfcomm/evaluate/detail/cross_validation-inl.hpp>
#endif
