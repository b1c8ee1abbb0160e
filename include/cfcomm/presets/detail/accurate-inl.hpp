#pragma once

#include <algorithm>
#include <cmath>

#include <cfcomm/presets/accurate.hpp>
#include <cfcomm/presets/detail/components.hpp>

namespace cfcomm {
namespace detail {

/// Rounds to a power of 2^(1/4). Options survive an erasure, so they must not reveal an exact sum.
inline double quantise_logarithmically(double value) {
  return std::exp2(std::round(4 * std::log2(value)) / 4);
}

inline ItemWeightOptions make_item_weight_options(const RatingMatrix& ratings) {
  const Gain gain = ratings.domain().get_gain();
  double squared_norm = 0;
  for (const float value : ratings.seen(Side::user).values()) squared_norm += gain.squared_gain(value);
  // The ridge is the noise variance over the prior variance of a weight. A longer profile sums more weights,
  // each of which must be smaller, so the ridge grows with the mean squared norm of a profile.
  constexpr double ridge_per_norm = 3;
  const double ridge = std::max(ridge_per_norm * squared_norm / std::max<Index>(ratings.users(), 1), 1.0);
  // Inversion is cubic in the item count; this bound keeps it linear in the entry count.
  constexpr double operations_per_entry = 1e5;
  constexpr double max_item_count = 8192;
  const double item_count =
      std::clamp(std::cbrt(operations_per_entry * static_cast<double>(ratings.size())), 1.0, max_item_count);
  return {.ridge = quantise_logarithmically(ridge),
          .items = static_cast<Index>(quantise_logarithmically(item_count))};
}

/// Replaces the default's co-membership by one over more partitions, and adds a ridge with wider rows.
inline void extend_link_components(std::vector<Component>& components, const RatingMatrix& ratings,
                                   const FitOptions& options) {
  std::erase_if(components,
                [](const Component& component) { return component.name == "co-membership links"; });
  components.push_back(make_link_component(
      "co-membership links",
      link::CoMembership{
          .min_community_size = 16, .max_community_size = 256, .seed_count = 4 * choose_seed_count(ratings)},
      2, ratings, options));
  components.push_back(make_link_component(
      "wide local ridge links", link::LocalRidge{.ridge = 6, .block_size = 640, .seed_count = 4, .seed = 1},
      3, ratings, options));
}

inline Component make_sharpened_component(const RatingMatrix& ratings, Side side, const FitOptions& options) {
  const SimilarityOptions graph = make_default_graph_options(ratings.count(side), options);
  const SharpenedSimilarity term{.side = side,
                                 .neighbours = (side == Side::user ? 2 : 1) * graph.neighbours,
                                 .column_limit = graph.column_limit};
  return {.name = fmt::format("sharpened {} similarity", name_of(side)),
          .term = BlendTerm(term),
          .for_rating = false};
}

}  // namespace detail

namespace presets {

CFCOMM_INLINE std::vector<Component> accurate_components(const RatingMatrix& ratings,
                                                         const FitOptions& options) {
  std::vector<Component> components = standard_components(ratings, options);
  if (options.links == LinkScope::communities) {
    detail::extend_link_components(components, ratings, options);
  }
  for (const Side side : {Side::item, Side::user}) {
    components.push_back(detail::make_sharpened_component(ratings, side, options));
    components.push_back({.name = fmt::format("{} interpolation", name_of(side)),
                          .term = BlendTerm(Interpolation{side}),
                          .for_rating = ratings.feedback() == Feedback::ratings,
                          .for_ranking = false});
  }
  components.push_back({.name = "learned item weights",
                        .term = BlendTerm(ItemWeights{detail::make_item_weight_options(ratings)}),
                        .for_rating = false});
  for (Component& component : components) component.min_gain /= 2;
  return components;
}

CFCOMM_INLINE EstimatedBlend accurate(const FitOptions& options) {
  return detail::make_estimated_blend(accurate_components, options);
}

}  // namespace presets
}  // namespace cfcomm
