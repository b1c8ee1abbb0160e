#pragma once

// Cold start from attributes.
//
// 1. A node with few entries gets edges to the nodes with entries whose attributes have the largest TF-IDF
//    cosine with its own (detail/attribute_index.hpp).
// 2. It is scored as a weighted sum of those neighbours. An item also inherits the links that other terms
//    predicted to them within their communities (detail/attribute_graphs.hpp).
// 3. An item's score grows with the popularity that its attributes predict (detail/attribute_popularity.hpp).
// 4. The score fades as the node gains entries (detail/attribute_term.hpp).

#include <memory>
#include <span>
#include <string_view>

#include <cfcomm/predict/attributes/options.hpp>
#include <cfcomm/predict/term_maker.hpp>

namespace cfcomm {

/// The maker and loader of the term that scores users or items with few entries by `Training::attributes`.
struct AttributeNeighbours {
  AttributeOptions options{};  ///< The side, the neighbour count and the weights.

  /// The name of the term in a model file.
  static constexpr std::string_view kind = "attribute-neighbours";

  /// Fits the term, in time and memory that are linear in the attribute table and in the number of nodes.
  /// @param training Without attributes for the side, the term scores nothing.
  /// @param execution The resources to use.
  /// @param previous The terms, fitted to `training`, whose item links are inherited. Elements may be null.
  /// @throws OptionError If `options` is invalid.
  std::shared_ptr<const Term> fit_term(const Training& training, const Execution& execution = {},
                                       std::span<const Term* const> previous = {}) const;

  /// Returns the approximate memory that `fit_term` takes for `ratings`.
  MemoryEstimate estimate_memory(const RatingMatrix& ratings) const;

  /// Restores a saved term.
  static std::shared_ptr<const Term> load_term(Reader& reader, const Training& training,
                                               const Execution& execution);
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/attributes/detail/attribute_neighbours-inl.hpp>
#endif
