#pragma once

#include <algorithm>
#include <span>
#include <variant>
#include <vector>

#include <cfcomm/estimate/component.hpp>
#include <cfcomm/estimate/detail/attributes/samples.hpp>
#include <cfcomm/estimate/detail/attributes/trial.hpp>
#include <cfcomm/predict/attributes/detail/attribute_memory.hpp>
#include <cfcomm/predict/detail/memory_plan.hpp>

namespace cfcomm::detail {

inline MemoryEstimate estimate_component_memory(const Component& component, const RatingMatrix& ratings) {
  return std::visit([&](const auto& term) { return term.estimate_memory(ratings); }, component.term);
}

/// As `estimate_component_memory`, for the term that validation fits.
inline MemoryEstimate estimate_validation_memory(const Component& component, const RatingMatrix& ratings) {
  const Pipeline* const pipeline = component.get_pipeline();
  if (pipeline == nullptr) return estimate_component_memory(component, ratings);
  MemoryEstimate estimate = pipeline->community_link_method() != nullptr
                                ? pipeline->estimate_memory(ratings)
                                : Pipeline(pipeline->graph, pipeline->predictor).estimate_memory(ratings);
  if (pipeline->predictor.side == Side::item) estimate.cached = 0;
  return estimate;
}

/// Returns `execution` for estimating the settings of `components`. It throws unless a model with all of them
/// also fits the limit, so that no work precedes a refusal.
/// @param validation_bytes The size of the training parts and the candidate sets.
inline Execution plan_estimation(const RatingMatrix& ratings, std::span<const Component> components,
                                 double validation_bytes, const Execution& execution) {
  std::vector<MemoryEstimate> final_terms;
  std::vector<MemoryEstimate> validation_terms{{.retained = validation_bytes}};
  for (const Component& component : components) {
    final_terms.push_back(estimate_component_memory(component, ratings));
    validation_terms.push_back(estimate_validation_memory(component, ratings));
  }
  return plan_fit(ratings, final_terms, execution, validation_terms);
}

/// As `plan_estimation`, for the attribute terms. Their trial holds a whole model of a part of the ratings.
/// @param new_item_count The number of items that have attributes but are not in `ratings`.
inline Execution plan_attribute_estimation(const RatingMatrix& ratings, std::span<const Component> components,
                                           const BySide<AttributeTable>& tables, Index new_item_count,
                                           const Execution& execution) {
  constexpr double bytes_per_empty_row = 256;  // in one term of the final model
  std::vector<MemoryEstimate> terms{
      {.retained = estimate_training_bytes(ratings) +
                   bytes_per_empty_row * static_cast<double>(components.size() * new_item_count)}};
  for (const Component& component : components)
    terms.push_back(estimate_component_memory(component, ratings));
  const auto held_out_count = static_cast<Index>(attribute_held_out_share * ratings.items());
  for (const Side side : {Side::user, Side::item}) {
    if (tables[side].node_count() == 0) continue;
    terms.push_back(
        estimate_attribute_memory({.side = side, .ranking_half_life = attribute_half_lives.back()}, ratings,
                                  std::max(new_item_count, held_out_count)));
  }
  return plan_fit(ratings, terms, execution);
}

}  // namespace cfcomm::detail
