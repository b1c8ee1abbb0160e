#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <cfcomm/estimate/estimated_blend.hpp>
#include <cfcomm/presets/fit_options.hpp>
#include <cfcomm/similarity/default_measures.hpp>

namespace cfcomm {

namespace presets {

/// Returns the candidate terms of the default model. For implicit feedback, none is used for rating.
/// @throws OptionError If `options` is invalid.
std::vector<Component> standard_components(const RatingMatrix& ratings, const FitOptions& options = {});

/// Returns the estimator behind `cfcomm::fit`, for cross-validation or to read its `settings`.
/// @throws OptionError If `options` is invalid.
EstimatedBlend standard(const FitOptions& options = {});

}  // namespace presets

/// Fits the default model, and estimates its hyperparameters from the ratings.
///
/// @param ratings A `Ratings`, or any container that has an adaptor.
/// @param options The options of the model.
/// @param execution Threads, memory limit, cancellation and progress.
/// @return A `Model` with the id types of `ratings`.
/// @throws OptionError If `options` is invalid.
/// @throws Error If `ratings` is empty or invalid.
template <class Source>
auto fit(Source&& ratings, const FitOptions& options = {}, const Execution& execution = {})
    -> decltype(presets::standard().fit(std::forward<Source>(ratings))) {
  return presets::standard(options).fit(std::forward<Source>(ratings), execution);
}

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/presets/detail/fit-inl.hpp>
#endif
