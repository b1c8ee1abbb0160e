#pragma once

#include <memory>
#include <string_view>

#include <cfcomm/predict/term_maker.hpp>

// kNN ranking over reverse nearest neighbours.
//
// cos(t, s) is the cosine of two nodes' gains, in which a column with n entries has the weight n^-0.4. Each
// target node t keeps its top-k list N(t), and gives each s in it the weight
//
//   w(s, t) = cos(t, s)^power / sqrt(Σ_{r in N(t)} cos(t, r)^power).
//
// A query reads the transpose: the row of s lists the targets that have s among their nearest neighbours.
// Every target occurs in at most k rows, so there are no hubs.
namespace cfcomm {

/// Fits a ranking term. On the item side it scores item i by Σ_j gain_uj w(j, i) over the items j of user u,
/// and on the user side by Σ_v w(u, v) gain_vi over the other users v. The term has no effect on ratings.
struct SharpenedSimilarity {
  static constexpr std::string_view kind = "sharpened-similarity";  ///< The name in model files.

  Side side = Side::item;          ///< Whether the nodes are the users or the items.
  Index neighbours = 100;          ///< At least 1, or `unlimited`: the length of each target's top-k list.
  double power = 3;                ///< Above 0 and at most 8: the exponent of the cosine.
  Index column_limit = unlimited;  ///< As `SimilarityOptions::column_limit`.

  /// @throws OptionError if a field is outside its range.
  void check() const;

  /// Fits the term, in the time of one similarity graph and O(nodes × `neighbours`) memory.
  /// @throws Error if a field is outside its range, or `execution.memory_limit` would be exceeded.
  std::shared_ptr<const Term> fit_term(const Training& training, const Execution& execution = {}) const;

  /// Returns the approximate memory that `fit_term` takes for `ratings`.
  MemoryEstimate estimate_memory(const RatingMatrix& ratings) const;

  /// Restores a saved term; `load_model` calls it.
  static std::shared_ptr<const Term> load_term(Reader& reader, const Training& training,
                                               const Execution& execution);
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/sharpened/detail/sharpened_similarity-inl.hpp>
#endif
