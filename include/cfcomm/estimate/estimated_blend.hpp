#pragma once

// Hyperparameter estimation for a blend.
//
// 1. The bias regularisation is estimated without a holdout (estimate_biases.hpp).
// 2. About 50,000 entries are held out, in one to five folds, and each component is fitted on the rest
//    (detail/validation.hpp).
// 3. Rating weights are fitted to the held-out ratings by non-negative least squares, inside a grid search
//    over each pipeline's damping (detail/rating_search.hpp).
// 4. Ranking weights, their exponents and the popularity prior maximise a smoothed nDCG by gradient ascent.
//    Backward elimination removes the terms that do not raise it (detail/ranking_search.hpp).
//
// With times, step 4 uses the latest events instead of the random holdout (detail/time_search.hpp).
// With attributes, their terms are estimated last (detail/attributes/attribute_search.hpp).

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <cfcomm/estimate/component.hpp>
#include <cfcomm/estimate/settings.hpp>
#include <cfcomm/predict/any_attributes.hpp>

namespace cfcomm {

/// Estimates the hyperparameters of a blend on entries held out of `ratings`.
///
/// Fits each component once, or up to five times if `ratings` has fewer than about 170,000 entries. The
/// remaining cost does not depend on the size of the data.
///
/// @param ratings The training ratings.
/// @param components The candidate terms.
/// @param seed Selects the held-out entries.
/// @param execution Threads, memory limit and cancellation.
/// @return One `TermSettings` per component, the bias regularisation and the popularity prior.
Settings estimate_settings(const RatingMatrix& ratings, std::span<const Component> components,
                           std::uint64_t seed = 0, const Execution& execution = {});

/// Applies `settings` to `components`.
///
/// @return A blend of the components that have a nonzero weight or are required, with
/// `ItemSimilarity::cosine`.
/// @throws OptionError If a name in `settings.terms` is repeated or not that of a component, a required
/// component has no settings, or a damping is out of range.
Blend make_blend(std::span<const Component> components, const Settings& settings);

/// A `Blend` that estimates its hyperparameters from the ratings that it is fitted to.
class EstimatedBlend : public FitMixin {
 public:
  /// Returns the candidate terms for the given ratings.
  using ComponentFactory = std::function<std::vector<Component>(const RatingMatrix&)>;

  /// @param make_components Called once per fit.
  /// @param seed Selects the held-out entries.
  /// @param fixed_settings If given, used instead of an estimate.
  /// @param time If given, times are used.
  /// @throws OptionError If a half-life is not positive and finite.
  explicit EstimatedBlend(ComponentFactory make_components, std::uint64_t seed = 0,
                          std::optional<Settings> fixed_settings = {}, std::optional<TimeOptions> time = {});

  /// Returns the settings that `fit_engine` would use for `ratings`.
  Settings settings(const RatingMatrix& ratings, const Execution& execution = {}) const;

  /// Returns the settings that `fit` would use for `ratings`.
  template <class User, class Item>
  Settings settings(const Ratings<User, Item>& ratings, const Execution& execution = {}) const {
    return with_resolved_ids(*this, make_any_ids(ratings)).settings(ratings.matrix(), execution);
  }

  /// Converts the ids that the components hold, if any, to the indices of `ids`.
  void resolve_ids(const AnyIds& ids) { ids_ = ids; }

  /// Estimates the settings, then fits the blend to all of `ratings`.
  /// @throws Error With `ErrorCode::id_mismatch` if there are `attributes`, but `resolve_ids` was not called.
  Engine fit_engine(const RatingMatrix& ratings, const Execution& execution = {}) const;

  /// As `fit_engine`, for `fit`: first adds to `ids`, those of `ratings`, the ids that have only attributes.
  Engine fit_with_ids(const RatingMatrix& ratings, AnyIds& ids, const Execution& execution = {}) const;

  BySide<AnyAttributes> attributes;  ///< The attributes of the users and of the items.

 private:
  BySide<AttributeTable> align_attributes() const;
  Engine fit_blend(const RatingMatrix& ratings, std::span<const Component> components,
                   const Settings& settings, const Execution& execution) const;
  std::vector<Component> make_resolved_components(const RatingMatrix& ratings) const;
  Settings choose_settings(const RatingMatrix& ratings, std::span<const Component> components,
                           const Execution& execution) const;

  ComponentFactory make_components_;
  AnyIds ids_;
  std::uint64_t seed_;
  std::optional<Settings> fixed_settings_;
  std::optional<TimeOptions> time_;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/estimate/detail/estimated_blend-inl.hpp>
#endif
