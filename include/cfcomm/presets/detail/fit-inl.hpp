#pragma once

#include <algorithm>

#include <cfcomm/presets/detail/components.hpp>
#include <cfcomm/presets/fit.hpp>

namespace cfcomm {
namespace detail {

inline Pipeline make_user_pipeline(Index user_count, const FitOptions& options) {
  const SimilarityOptions graph = make_default_graph_options(user_count, options);
  Pipeline pipeline{
      SimilarityGraph{similarity::SharedTaste{}, graph}, Louvain{{.seed = options.seed}},
      LinkPredictor{
          link::CommonNeighbours{},
          {.keep = graph.neighbours / 2, .order = LinkOrder::weight, .only_below = graph.neighbours}},
      TransitiveWeighter{weight::RandomWalk{}}, UserKNNPredictor{{.normalisation = 1}}};
  pipeline.backbone = std::max<Index>(graph.neighbours / 4, 10);
  if (options.links == LinkScope::unbounded) {
    pipeline.communities = NoCommunities{};
  } else {
    pipeline.links.reset();
  }
  return pipeline;
}

}  // namespace detail

namespace presets {

CFCOMM_INLINE std::vector<Component> standard_components(const RatingMatrix& ratings,
                                                         const FitOptions& options) {
  options.check();
  const bool is_explicit = ratings.feedback() == Feedback::ratings;
  const SimilarityOptions item_graph = detail::make_default_graph_options(ratings.items(), options);
  std::vector<Component> components{
      {.name = "similar users",
       .term = detail::make_user_pipeline(ratings.users(), options),
       .for_rating = is_explicit,
       .required = true},
      {.name = "items chosen together",
       .term = Pipeline{SimilarityGraph{similarity::ChosenTogether{}, item_graph}, ItemKNNPredictor{}},
       .for_rating = false},
      {.name = "items rated alike",
       .term = Pipeline{SimilarityGraph{similarity::ResidualCosine{}, item_graph}, ItemKNNPredictor{}},
       .for_rating = is_explicit,
       .for_ranking = false}};
  if (options.known_links) {
    components.push_back({.name = "known links",
                          .term = Pipeline{*options.known_links, UserKNNPredictor{{.normalisation = 1}}},
                          .for_rating = is_explicit});
  }
  if (options.links == LinkScope::communities) {
    components.push_back(
        detail::make_link_component("local ridge links", link::LocalRidge{}, 1, ratings, options));
    components.push_back(detail::make_link_component(
        "co-membership links", link::CoMembership{.seed_count = detail::choose_seed_count(ratings)}, 1,
        ratings, options));
  }
  return components;
}

CFCOMM_INLINE EstimatedBlend standard(const FitOptions& options) {
  return detail::make_estimated_blend(standard_components, options);
}

}  // namespace presets
}  // namespace cfcomm
