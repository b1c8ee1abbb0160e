#pragma once

#include <memory>
#include <string_view>

#include <cfcomm/predict/interpolation/options.hpp>
#include <cfcomm/predict/term_maker.hpp>

// Kernel ridge regression of the bias model's residuals, solved independently for each target.
//
// Nodes are the users or items on the term's side, and targets those on the other. For a target with
// residuals e on the nodes J, the fit solves (K_JJ + ridge I) α = e, and the estimate for any node is the
// baseline plus Σ_j K(node, j) α_j. K is the Gram matrix of the nodes' profiles (detail/profile_kernel.hpp)
// and is never stored: the solver (detail/interpolator.hpp) and the queries multiply by it through a dense
// sum of profiles.
namespace cfcomm {

/// Fits a rating term whose neighbour weights are solved for jointly, so that correlated neighbours are not
/// counted twice. The term has no effect on ranking.
struct Interpolation {
  static constexpr std::string_view kind = "interpolation";  ///< The name in model files.

  Side side = Side::item;          ///< The side whose profiles the kernel compares.
  InterpolationOptions options{};  ///< The kernel and the solver.

  /// Fits the term in O(ratings) memory. Each pass costs the sum of the squared profile lengths on `side`.
  /// @throws Error if an option is outside its range or `execution.memory_limit` would be exceeded.
  std::shared_ptr<const Term> fit_term(const Training& training, const Execution& execution = {}) const;

  /// Returns the approximate memory that `fit_term` takes for `ratings`.
  MemoryEstimate estimate_memory(const RatingMatrix& ratings) const;

  /// Restores a saved term; `load_model` calls it.
  static std::shared_ptr<const Term> load_term(Reader& reader, const Training& training,
                                               const Execution& execution);
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/interpolation/detail/interpolation-inl.hpp>
#endif
