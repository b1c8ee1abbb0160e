#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <cfcomm/estimate/estimated_blend.hpp>
#include <cfcomm/presets/fit_options.hpp>
#include <cfcomm/similarity/default_measures.hpp>

// The building blocks that the default and the accurate preset share.
namespace cfcomm::detail {

/// 100 neighbours per node, or as few as 10 if the graph would otherwise exceed `max_edge_count`.
inline SimilarityOptions make_default_graph_options(Index node_count, const FitOptions& options) {
  constexpr Index max_edge_count = 30'000'000;
  const Index neighbours = std::clamp<Index>(max_edge_count / std::max<Index>(node_count, 1), 10, 100);
  return {.neighbours = neighbours, .column_limit = options.column_limit.value_or(5 * neighbours)};
}

/// The seed count of `link::CoMembership`. A partition costs time per item, so a large catalogue with few
/// entries per item gets fewer.
inline Index choose_seed_count(const RatingMatrix& ratings) {
  constexpr Offset min_budget = 200'000;  // in items × seeds
  const Offset budget = std::max(ratings.size() / 2, min_budget);
  return static_cast<Index>(std::clamp<Offset>(budget / std::max<Index>(ratings.items(), 1), 2, 8));
}

/// `options.settings`, without the link terms if `options.links` disables them.
inline std::optional<Settings> get_applicable_settings(const FitOptions& options) {
  std::optional<Settings> settings = options.settings;
  if (settings && options.links != LinkScope::communities) {
    const auto is_link_term = [](const TermSettings& term) {
      return term.name.ends_with("local ridge links") || term.name == "co-membership links";
    };
    std::erase_if(settings->terms, is_link_term);
    for (TaskSettings& task : settings->time.tasks) std::erase_if(task.terms, is_link_term);
  }
  return settings;
}

inline EstimatedBlend make_estimated_blend(std::vector<Component> (&make_components)(const RatingMatrix&,
                                                                                     const FitOptions&),
                                           const FitOptions& options) {
  options.check();
  EstimatedBlend blend(
      [&make_components, options](const RatingMatrix& ratings) { return make_components(ratings, options); },
      options.seed, get_applicable_settings(options), options.get_time_options());
  blend.attributes = {options.user_attributes, options.item_attributes};
  return blend;
}

/// A component with the item links of `score` alone, in proportion to the default neighbour count.
template <CommunityLinkScore Score>
Component make_link_component(std::string name, Score score, double links_per_neighbour,
                              const RatingMatrix& ratings, const FitOptions& options) {
  constexpr unsigned weight_bits = 6;  // an error of at most 1.6%, far below the sampling error of a weight
  SimilarityOptions graph = make_default_graph_options(ratings.items(), options);
  const auto link_count = static_cast<Index>(links_per_neighbour * graph.neighbours);
  score.seed += static_cast<std::uint32_t>(options.seed ^ options.seed >> 32U);
  // The link terms then share one graph, in memory and in the model file.
  graph.neighbours = std::min(graph.neighbours, std::max(score.backbone, link::LocalRidge{}.backbone));
  return {.name = std::move(name),
          .term = Pipeline{SimilarityGraph{similarity::ChosenTogether{}, graph}, NoCommunities{},
                           LinkPredictor{score, {.keep = link_count, .weight_bits = weight_bits}},
                           TransitiveWeighter<>{}, ItemKNNPredictor{KNNOptions{.links_only = true}}},
          .for_rating = ratings.feedback() == Feedback::ratings};
}

}  // namespace cfcomm::detail
