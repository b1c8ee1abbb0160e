#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <cfcomm/data/ratings.hpp>
#include <cfcomm/model/model.hpp>
#include <cfcomm/predict/any_ids.hpp>
#include <cfcomm/predict/term_maker.hpp>

namespace cfcomm {

/// A factory that fits a whole model by index, such as a `Pipeline` or a `Blend`.
template <class Factory>
concept Estimator = requires(const Factory& factory, const RatingMatrix& ratings) {
  { factory.fit_engine(ratings, Execution{}) } -> std::same_as<Engine>;
};

/// A base class that gives an `Estimator` its `fit` functions.
class FitMixin {
 public:
  /// Fits a model to `ratings`. Ids that the estimator holds, as in `KnownLinks`, are matched to theirs.
  /// @throws Error if `ratings` is empty, an option is invalid, or the memory limit would be exceeded.
  template <Estimator Self, class User, class Item>
  Model<User, Item> fit(this const Self& self, const Ratings<User, Item>& ratings,
                        const Execution& execution = {}) {
    detail::require(ratings.size() > 0, "cannot fit a model to no ratings");
    AnyIds ids = make_any_ids(ratings);
    if constexpr (requires { self.fit_with_ids(ratings.matrix(), ids, execution); }) {
      Engine engine = self.fit_with_ids(ratings.matrix(), ids, execution);
      return {std::any_cast<IdMap<User>>(ids.user), std::any_cast<IdMap<Item>>(ids.item), std::move(engine)};
    } else {
      return {ratings.users(), ratings.items(),
              with_resolved_ids(self, ids).fit_engine(ratings.matrix(), execution)};
    }
  }

  /// Fits a model to `make_ratings(container)`.
  template <Estimator Self, RatingsSource Container>
  auto fit(this const Self& self, Container&& container, const Execution& execution = {}) {
    return self.fit(make_ratings(std::forward<Container>(container)), execution);
  }
};

/// A type-erased `TermMaker` with its blend weights.
class BlendTerm {
 public:
  /// The previously fitted terms, whose results a maker may reuse as `Pipeline::fit_term` does.
  using Previous = std::span<const Term* const>;

  /// Stores `maker`, such as a `Pipeline`.
  template <TermMaker Maker>
  BlendTerm(Maker maker, Weights blend_weights = {})
      : weights(blend_weights),
        estimate_memory_([=]([[maybe_unused]] const RatingMatrix& ratings) -> MemoryEstimate {
          if constexpr (requires { maker.estimate_memory(ratings); }) {
            return maker.estimate_memory(ratings);
          } else {
            return {};
          }
        }),
        fit_term_([maker = std::move(maker)](
                      const Training& training, const AnyIds& ids, const Execution& execution,
                      [[maybe_unused]] Previous previous) -> std::shared_ptr<const Term> {
          if constexpr (requires { maker.fit_term(training, execution, previous); }) {
            return with_resolved_ids(maker, ids).fit_term(training, execution, previous);
          } else {
            return with_resolved_ids(maker, ids).fit_term(training, execution);
          }
        }) {}

  /// Fits the term.
  WeightedTerm fit(const Training& training, const Execution& execution, Previous previous = {}) const {
    return {fit_term_(training, ids_, execution, previous), weights};
  }

  /// Returns the result of the maker's own `estimate_memory`, or zeros if it has none.
  MemoryEstimate estimate_memory(const RatingMatrix& ratings) const { return estimate_memory_(ratings); }

  /// Stores `ids` for the maker's own `resolve_ids`, if it has one.
  void resolve_ids(const AnyIds& ids) { ids_ = ids; }

  Weights weights;  ///< The blend weights.

 private:
  std::function<MemoryEstimate(const RatingMatrix&)> estimate_memory_;
  std::function<std::shared_ptr<const Term>(const Training&, const AnyIds&, const Execution&, Previous)>
      fit_term_;
  AnyIds ids_;
};

/// An estimator of biases, a popularity prior and a weighted sum of terms. It may have no terms.
class Blend : public FitMixin {
 public:
  /// @param blend_terms The term makers and their weights.
  /// @param popularity_prior The query-independent part of the scores.
  /// @param bias_options The regularisation of the biases.
  explicit Blend(std::vector<BlendTerm> blend_terms = {}, PopularityPrior popularity_prior = {},
                 BiasOptions bias_options = {})
      : parts(std::move(blend_terms)), prior(std::move(popularity_prior)), biases(bias_options) {}

  /// Fits the model by index: the biases, then each term in turn.
  Engine fit_engine(const RatingMatrix& ratings, const Execution& execution = {}) const;

  /// Forwards `ids` to every part.
  void resolve_ids(const AnyIds& ids) {
    for (BlendTerm& part : parts) part.resolve_ids(ids);
  }

  std::vector<BlendTerm> parts;  ///< The terms to fit.
  PopularityPrior prior;         ///< The query-independent part of the scores.
  BiasOptions biases;            ///< Shared by all parts; `Pipeline::biases` is ignored.
  /// The measure of `similar_items` and `bought_together`.
  ItemSimilarity item_similarity = ItemSimilarity::graph_term;
  std::vector<TaskBlend>
      tasks;  ///< Other weights for particular queries; their term indices refer to `parts`.
  BySide<AttributeTable> attributes;  ///< By the indices of the ratings to be fitted; for `Training`.
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/model/detail/blend-inl.hpp>
#endif
