#pragma once

#include <vector>

#include <cfcomm/predict/interpolation/interpolation.hpp>
#include <cfcomm/predict/item_weights/item_weights.hpp>
#include <cfcomm/predict/sharpened/sharpened_similarity.hpp>
#include <cfcomm/presets/fit.hpp>

namespace cfcomm::presets {

/// Returns `standard_components` with more partitions, a second `link::LocalRidge`, `SharpenedSimilarity` and
/// `Interpolation` on each side, and `ItemWeights`.
/// @throws OptionError If `options` is invalid.
std::vector<Component> accurate_components(const RatingMatrix& ratings, const FitOptions& options = {});

/// Returns the default estimator with more and costlier terms. It is more accurate, and slower to fit and to
/// query. A term whose estimated blend weights are 0 is not fitted.
/// @throws OptionError If `options` is invalid.
EstimatedBlend accurate(const FitOptions& options = {});

}  // namespace cfcomm::presets

#ifndef CFCOMM_COMPILED
#include <cfcomm/presets/detail/accurate-inl.hpp>
#endif
