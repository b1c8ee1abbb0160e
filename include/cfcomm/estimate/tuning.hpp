#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/estimate/search_space.hpp>

namespace cfcomm {

/// The metric that `tune` optimises.
enum class Objective : std::uint8_t {
  rmse,  ///< Root mean squared error of predicted ratings; minimised.
  ndcg,  ///< nDCG of recommended lists; maximised.
};

/// Returns "rmse" or "ndcg".
constexpr std::string_view name_of(Objective objective) {
  return objective == Objective::rmse ? "rmse" : "ndcg";
}

/// The search space, objective and budget of `tune`. The search ends when either budget is exhausted.
struct TuneOptions {
  std::optional<Objective> objective{};  ///< Default: RMSE for ratings, nDCG for implicit feedback.
  Index trials = 60;                     ///< The maximum trial count: at least 1, or `unlimited`.
  std::optional<double> seconds{};       ///< At least 0. After this timeout only a first trial can start.
  double validation_share = 0.2;         ///< The fraction of entries held out: above 0 and below 1.
  std::uint64_t seed = 0;                ///< Selects the held-out entries and the order of the trials.
  Index k = 10;                          ///< The `EvaluationOptions::k` of nDCG.
  std::optional<double> liked{};         ///< The `EvaluationOptions::liked` of nDCG.
  SearchSpace space{};                   ///< `default_space(objective)` if empty.
  std::optional<Pipeline> start{};       ///< The pipeline that the choices modify. Default: plain user kNN.
  /// At least 1, or `unlimited`. If more entries are held out, the objective covers a sample of the users
  /// with about this many.
  Index validation_limit = 100'000;

  /// @throws OptionError If a field is out of range, or a dimension or choice is empty.
  void check() const;

  /// Returns `objective`, or its default for `feedback`.
  /// @throws OptionError If the objective is RMSE and the feedback is implicit.
  Objective resolve_objective(Feedback feedback) const;
};

/// One evaluated point of the search space.
struct TuningTrial {
  std::vector<std::string> choices{};  ///< One label per dimension.
  double score = 0;                    ///< The objective on the validation set.
  double seconds = 0;                  ///< The time to fit and evaluate the pipeline.
};

/// The result of `tune`.
struct Tuning {
  Pipeline best;                          ///< The pipeline of the best trial; not fitted.
  Objective objective = Objective::rmse;  ///< The metric in `TuningTrial::score`.
  std::vector<std::string> dimensions{};  ///< The name of each dimension.
  std::vector<TuningTrial> trials{};      ///< In the order in which they ran.
  std::size_t best_trial = 0;             ///< The index of the first trial with the best score.
};

/// Runs coordinate search with random restarts over `space`. `tune` calls it with `options.space` or the
/// default space.
///
/// @param ratings The ratings to split into a training and a validation set.
/// @param ids The ids of `ratings`, against which `KnownLinks` are resolved; may be empty.
/// @param space The hyperparameters to search; `options.space` is ignored.
/// @param options The objective, the budget and the start pipeline.
/// @param execution Threads and cancellation. Progress is reported per trial.
/// @return The best pipeline and all trials.
/// @throws OptionError If `options` or a combination of choices is invalid.
/// @throws Error If the objective is undefined on the validation set.
Tuning search_pipelines(const RatingMatrix& ratings, const AnyIds& ids, const SearchSpace& space,
                        const TuneOptions& options, const Execution& execution = {});

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/estimate/detail/tuning-inl.hpp>
#endif
