#pragma once

#include <memory>
#include <string_view>

#include <cfcomm/predict/item_weights/options.hpp>
#include <cfcomm/predict/term_maker.hpp>

// EASE (Steck, 2019): the ridge regression of each item's gains on those of all other items, in closed form.
//
// With P the inverse of the regularised Gram matrix of the most popular items, the weight of item j on item i
// is -P_ji / P_ii (detail/item_regression.hpp). The inverse is computed in place on the lower triangle
// (detail/symmetric_matrix.hpp). Each row keeps its largest weights, so a query is a sparse product.
namespace cfcomm {

/// Fits a ranking term that scores item i by Σ_j gain_j weight_ji over the user's items j. Unlike a
/// similarity, a weight is a partial regression coefficient, and can be negative. The term has no effect on
/// ratings.
struct ItemWeights {
  static constexpr std::string_view kind = "item-weights";  ///< The name in model files.

  ItemWeightOptions options{};  ///< The penalties and the size limits.

  /// Fits the term in O(`options.items`³) time.
  /// @throws Error if an option is outside its range, `execution.memory_limit` would be exceeded, or
  /// `options.ridge` is too small for the matrix to be inverted.
  std::shared_ptr<const Term> fit_term(const Training& training, const Execution& execution = {}) const;

  /// Returns the approximate memory that `fit_term` takes for `ratings`.
  MemoryEstimate estimate_memory(const RatingMatrix& ratings) const;

  /// Restores a saved term; `load_model` calls it.
  static std::shared_ptr<const Term> load_term(Reader& reader, const Training& training,
                                               const Execution& execution);
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/item_weights/detail/item_weights-inl.hpp>
#endif
