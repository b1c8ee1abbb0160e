#pragma once

#include <vector>

#include <cfcomm/core/execution.hpp>
#include <cfcomm/data/rating_matrix.hpp>

namespace cfcomm {

/// Options of `fit_biases`. The defaults are those of Koren (2010).
struct BiasOptions {
  double user_regularisation = 15;  ///< At least 0: shrinks a user's bias as this many average ratings would.
  double item_regularisation = 10;  ///< At least 0: shrinks an item's bias likewise.
  unsigned rounds = 10;             ///< The number of alternating least squares iterations; at most 1000.

  /// The regularisation of `side`.
  double regularisation(Side side) const {
    return side == Side::user ? user_regularisation : item_regularisation;
  }

  /// @throws OptionError If a field is outside its range.
  void check() const;

  /// Compares all fields.
  friend bool operator==(const BiasOptions&, const BiasOptions&) = default;
};

/// The baseline predictor: the global mean, plus a user bias and an item bias.
struct Biases {
  BiasOptions options{};                 ///< The options of the fit.
  double mean = 0;                       ///< The mean of all ratings.
  BySide<std::vector<double>> values{};  ///< The bias of each user and of each item.

  /// The regularised least-squares bias of the profile `rated` on `side`, given the biases of the other side.
  /// An index beyond those has the bias 0.
  double compute_bias(Side side, Row rated) const;

  /// Runs one iteration of alternating least squares, items first.
  /// `ratings` must have the shape of the biases.
  void run_iteration(const RatingMatrix& ratings, const Execution& execution = {});
};

/// Fits biases by alternating least squares from 0, in O(rounds × ratings).
/// @throws OptionError If `options` is invalid.
Biases fit_biases(const RatingMatrix& ratings, const BiasOptions& options = {},
                  const Execution& execution = {});

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/biases-inl.hpp>
#endif
