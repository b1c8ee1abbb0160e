#pragma once

#include <cfcomm/core/error.hpp>
#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// The options of a similarity graph that do not depend on its measure.
struct SimilarityOptions {
  Index neighbours = 100;  ///< The k of each node's top-k list; at least 1, or `unlimited`.
  double shrinkage = 0;    ///< At least 0. A pair with n common columns is scaled by n / (n + shrinkage).
  Index min_overlap = 1;   ///< At least 1. A pair with fewer common columns has similarity 0.

  /// The maximum length of a posting list; at least 1, or `unlimited` for an exact search. Through a longer
  /// column, only the rows with the most entries are found. A pair that is found has its exact similarity.
  /// The limit is ignored if there are at most 16 × `column_limit` rows.
  Index column_limit = unlimited;

  /// @throws OptionError if a field is outside its range.
  void check() const;

  /// Compares all fields.
  friend bool operator==(const SimilarityOptions&, const SimilarityOptions&) = default;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/similarity/detail/options-inl.hpp>
#endif
