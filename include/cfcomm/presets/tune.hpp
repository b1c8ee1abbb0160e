#pragma once

#include <cfcomm/data/split.hpp>
#include <cfcomm/estimate/tuning.hpp>
#include <cfcomm/evaluate/evaluate.hpp>
#include <cfcomm/similarity/default_measures.hpp>

namespace cfcomm {

/// Returns the search space that `tune` uses unless `TuneOptions::space` is set.
///
/// @tparam Measure Leave at its default. As a template, the function costs a header-only build nothing
/// unless it is called.
/// @param objective Hyperparameters that do not affect this metric are omitted.
/// @param vary_graph Whether to include the side and the similarity stage. False for `KnownLinks`.
template <class Measure = AnyMeasure>
SearchSpace default_space(Objective objective, bool vary_graph = true);

/// Searches for the pipeline with the best objective on entries held out of `ratings`.
///
/// Each trial costs at most one fit and one evaluation, and no point is evaluated twice. Unless
/// `options.seconds` is set, the seed determines the result.
///
/// @param ratings A `Ratings` or a `RatingMatrix`.
/// @param options The search space, the objective and the budget.
/// @param execution Threads and cancellation. Progress is reported per trial.
/// @return The best pipeline, not fitted, and all trials.
/// @throws OptionError If `options` or a combination of choices is invalid.
/// @throws Error If the objective is undefined on the validation set.
template <Splittable Data>
Tuning tune(const Data& ratings, const TuneOptions& options = {}, const Execution& execution = {}) {
  const RatingMatrix& matrix = detail::get_matrix(ratings);
  const bool vary_graph = !options.start || options.start->similarity() != nullptr;
  const SearchSpace space = options.space.empty()
                                ? default_space(options.resolve_objective(matrix.feedback()), vary_graph)
                                : options.space;
  return search_pipelines(matrix, make_any_ids(ratings), space, options, execution);
}

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/presets/detail/tune-inl.hpp>
#endif
