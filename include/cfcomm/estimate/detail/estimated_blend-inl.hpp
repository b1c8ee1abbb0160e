#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <utility>
#include <variant>

#include <cfcomm/core/statistics.hpp>
#include <cfcomm/data/detail/selection.hpp>
#include <cfcomm/estimate/detail/attributes/attribute_search.hpp>
#include <cfcomm/estimate/detail/ranking_search.hpp>
#include <cfcomm/estimate/detail/rating_search.hpp>
#include <cfcomm/estimate/detail/time_search.hpp>
#include <cfcomm/estimate/detail/validation_memory.hpp>
#include <cfcomm/estimate/estimate_biases.hpp>
#include <cfcomm/estimate/estimated_blend.hpp>
#include <cfcomm/predict/attributes/attribute_neighbours.hpp>
#include <cfcomm/predict/detail/remap.hpp>

namespace cfcomm {
namespace detail {

inline BlendTerm make_blend_term(const Component& component, const TermSettings& settings) {
  if (component.get_pipeline() == nullptr) {
    BlendTerm term = std::get<BlendTerm>(component.term);
    term.weights = settings.weights;
    return term;
  }
  Pipeline pipeline = *component.get_pipeline();
  pipeline.predictor.options.damping = settings.damping;
  pipeline.check();
  return {std::move(pipeline), settings.weights};
}

/// Estimates the rating and ranking weights that `components` ask for, on a random holdout.
inline void estimate_on_holdout(const RatingMatrix& ratings, std::span<const Component> components,
                                std::uint64_t seed, Settings& settings, const Execution& execution) {
  const Validation validation(ratings, seed);
  RatingSearch rating_search(components);
  RankingSearch ranking_search(components);
  const Execution planned = plan_estimation(
      ratings, components, estimate_training_bytes(ratings) + ranking_search.estimate_set_bytes(validation),
      execution);
  for (unsigned fold = 0; fold < validation.fold_count(); ++fold) {
    const Trial trial = validation.fit_trial(fold, components, settings.biases, planned);
    rating_search.add(trial, planned);
    if (settings.time.tasks.empty()) ranking_search.add(trial, planned);
  }
  rating_search.estimate(settings, execution);
  if (settings.time.tasks.empty()) ranking_search.estimate(settings, execution);
}

/// Estimates the ranking weights on the latest events, unless there are too few. `ratings` must have times.
inline void estimate_on_windows(const RatingMatrix& ratings, std::span<const Component> components,
                                std::uint64_t seed, const TimeOptions& options, Settings& settings,
                                const Execution& execution) {
  const double time_scale = compute_time_scale(ratings);
  if (time_scale <= 0) return;
  const std::span<const float> values = ratings.rated(Side::user).values();
  const TimeValidation validation(ratings, values.empty() ? 0 : compute_mean(values), seed);
  if (validation.count_user_queries() < TimeSearch::min_query_count) return;
  TimeSearch search(ratings, components, time_scale, options.half_lives);
  // Item terms other than pipelines keep the first window's training part alive.
  const bool has_other_terms = std::ranges::any_of(components, [](const Component& component) {
    return component.for_ranking && component.get_pipeline() == nullptr;
  });
  const double validation_bytes =
      (has_other_terms ? 2 : 1) * estimate_training_bytes(ratings) + search.estimate_set_bytes(validation);
  search.estimate(validation, settings,
                  plan_estimation(ratings, search.get_components(), validation_bytes, execution));
}

inline Settings estimate_all_settings(const RatingMatrix& ratings, std::span<const Component> components,
                                      std::uint64_t seed, const std::optional<TimeOptions>& time,
                                      const Execution& execution) {
  return run_timed(execution, "estimate", [&] {
    // Each kind of validation refines this plan, which refuses most fits before the first pass over the data.
    Execution untimed = plan_estimation(ratings, components, estimate_training_bytes(ratings), execution);
    untimed.timing = nullptr;  // validation fits must not be reported as stages of the final model
    Settings settings{.biases = estimate_bias_options(ratings, untimed)};
    for (const Component& component : components) settings.terms.push_back({component.name, {0, 0}});
    if (time) estimate_on_windows(ratings, components, seed, *time, settings, untimed);

    std::vector<Component> remaining(components.begin(), components.end());
    const bool is_time_blind = settings.time.tasks.empty();
    for (Component& component : remaining) component.for_ranking = component.for_ranking && is_time_blind;
    if (is_time_blind || std::ranges::any_of(remaining, &Component::for_rating)) {
      estimate_on_holdout(ratings, remaining, seed, settings, untimed);
    }
    release_free_memory();
    return settings;
  });
}

inline const Component& find_component(std::span<const Component> components, const std::string& name) {
  const auto component = std::ranges::find(components, name, &Component::name);
  require_option(component != components.end(), "settings", "settings: no component is named {:?}", name);
  return *component;
}

}  // namespace detail

CFCOMM_INLINE Settings estimate_settings(const RatingMatrix& ratings, std::span<const Component> components,
                                         std::uint64_t seed, const Execution& execution) {
  return detail::estimate_all_settings(ratings, components, seed, std::nullopt, execution);
}

CFCOMM_INLINE Blend make_blend(std::span<const Component> components, const Settings& settings) {
  for (const Component& component : components) {
    const auto has_name = [&](const TermSettings& term) { return term.name == component.name; };
    detail::require_option(
        !component.required || std::any_of(settings.terms.begin(), settings.terms.end(), has_name),
        "settings", "settings: terms must include {:?}", component.name);
  }
  const auto is_in_task = [&](const std::string& name) {
    return std::ranges::any_of(settings.time.tasks, [&](const TaskSettings& task) {
      return std::ranges::contains(task.terms, name, &TermSettings::name);
    });
  };
  Blend blend({}, settings.prior, settings.biases);
  std::vector<std::string> names;  // of the parts
  const auto add_part = [&](const Component& component, const TermSettings& term) {
    blend.parts.push_back(detail::make_blend_term(component, term));
    names.push_back(term.name);
  };
  for (const TermSettings& term : settings.terms) {
    const Component& component = detail::find_component(components, term.name);
    detail::require_option(std::ranges::count(settings.terms, term.name, &TermSettings::name) == 1,
                           "settings", "settings: several terms are named {:?}", term.name);
    if (term.weights.rating != 0 || term.weights.ranking != 0 || component.required || is_in_task(term.name))
      add_part(component, term);
  }

  const std::vector<Component> all =
      detail::append_time_components(components, settings.time.transition_half_life);
  for (const auto& [task, terms, prior] : settings.time.tasks) {
    TaskBlend& task_blend = blend.tasks.emplace_back(TaskBlend{.task = task, .prior = prior});
    task_blend.prior.discount = settings.prior.discount;
    for (const TermSettings& term : terms) {
      const auto index = static_cast<std::size_t>(std::ranges::find(names, term.name) - names.begin());
      if (index == names.size()) add_part(detail::find_component(all, term.name), {term.name, {0, 0}});
      task_blend.terms.push_back({index, term.weights});
    }
  }
  for (const auto& [options, weights] : settings.attributes) {
    for (TaskBlend& task : blend.tasks) task.terms.push_back({blend.parts.size(), weights});
    blend.parts.emplace_back(AttributeNeighbours{options}, weights);
  }
  blend.item_similarity = ItemSimilarity::cosine;  // the measure must not depend on which terms were dropped
  return blend;
}

CFCOMM_INLINE EstimatedBlend::EstimatedBlend(ComponentFactory make_components, std::uint64_t seed,
                                             std::optional<Settings> fixed_settings,
                                             std::optional<TimeOptions> time)
    : make_components_(std::move(make_components)),
      seed_(seed),
      fixed_settings_(std::move(fixed_settings)),
      time_(std::move(time)) {
  if (!time_) return;
  for (const double half_life : time_->half_lives) {
    detail::require_option(std::isfinite(half_life) && half_life > 0, "half_lives",
                           "fit: half_lives must be finite and above 0, got {}", half_life);
  }
}

CFCOMM_INLINE Settings EstimatedBlend::choose_settings(const RatingMatrix& ratings,
                                                       std::span<const Component> components,
                                                       const Execution& execution) const {
  const BySide<AttributeTable> tables = align_attributes();  // first, since it rejects mismatched ids
  const bool has_attributes = tables.user.node_count() > 0 || tables.item.node_count() > 0;
  Index new_item_count = attributes.item.table().node_count();
  for (Index item = 0; item < tables.item.node_count(); ++item)
    new_item_count -= Index{!tables.item.get_attributes(item).empty()};
  // Before any other estimation, so that no work precedes a refusal.
  Execution attribute_execution =
      has_attributes && !fixed_settings_
          ? detail::plan_attribute_estimation(ratings, components, tables, new_item_count, execution)
          : execution;
  attribute_execution.timing = nullptr;

  const bool uses_times = time_ && ratings.has_times() && !ratings.is_random_part();
  Settings settings = fixed_settings_
                          ? *fixed_settings_
                          : detail::estimate_all_settings(ratings, components, seed_,
                                                          uses_times ? time_ : std::nullopt, execution);
  if (!uses_times) settings.time = {};
  std::vector<AttributeSettings> attribute_settings = std::exchange(settings.attributes, {});
  if (!has_attributes) return settings;

  std::erase_if(attribute_settings,
                [&](const AttributeSettings& term) { return tables[term.options.side].node_count() == 0; });
  Blend blend = make_blend(components, settings);
  blend.attributes = tables;
  settings.attributes = detail::run_timed(execution, "estimate attributes", [&] {
    detail::estimate_attribute_settings(ratings, blend, new_item_count, seed_, attribute_settings,
                                        attribute_execution);
    return attribute_settings;
  });
  return settings;
}

CFCOMM_INLINE std::vector<Component> EstimatedBlend::make_resolved_components(
    const RatingMatrix& ratings) const {
  std::vector<Component> components = make_components_(ratings);
  for (Component& component : components) {
    std::visit([&](auto& term) { term.resolve_ids(ids_); }, component.term);
  }
  return components;
}

CFCOMM_INLINE Settings EstimatedBlend::settings(const RatingMatrix& ratings,
                                                const Execution& execution) const {
  return choose_settings(ratings, make_resolved_components(ratings), execution);
}

CFCOMM_INLINE Engine EstimatedBlend::fit_engine(const RatingMatrix& ratings,
                                                const Execution& execution) const {
  const std::vector<Component> components = make_resolved_components(ratings);
  return fit_blend(ratings, components, choose_settings(ratings, components, execution), execution);
}

// The settings and the components derive from `ratings` alone, so ids without entries cannot change them.
CFCOMM_INLINE Engine EstimatedBlend::fit_with_ids(const RatingMatrix& ratings, AnyIds& ids,
                                                  const Execution& execution) const {
  EstimatedBlend resolved = with_resolved_ids(*this, ids);
  BySide<std::vector<Index>> new_index;
  BySide<Index> counts;
  for (const Side side : {Side::user, Side::item}) {
    detail::UnionIndices indices{ratings.count(side), std::vector<Index>(ratings.count(side))};
    std::iota(indices.first.begin(), indices.first.end(), Index{0});
    if (attributes[side].table().node_count() > 0)
      ids[side] = attributes[side].unite_ids(side, ids[side], indices);
    new_index[side] = std::move(indices.first);
    counts[side] = indices.size;
  }
  if (counts.user == ratings.users() && counts.item == ratings.items())
    return resolved.fit_engine(ratings, execution);

  const Settings estimated = resolved.settings(ratings, execution);
  resolved.resolve_ids(ids);
  return resolved.fit_blend(detail::renumber_matrix(ratings, new_index, counts),
                            resolved.make_resolved_components(ratings), estimated, execution);
}

CFCOMM_INLINE BySide<AttributeTable> EstimatedBlend::align_attributes() const {
  BySide<AttributeTable> tables;
  for (const Side side : {Side::user, Side::item}) {
    if (attributes[side].table().node_count() == 0) continue;
    detail::UnionIndices indices;
    attributes[side].unite_ids(side, ids_[side], indices);
    const std::vector<Index> rated_index = detail::invert_remapping(indices.first, indices.size);
    for (Index& index : indices.second) index = rated_index[index];
    tables[side] =
        attributes[side].table().renumber(indices.second, static_cast<Index>(indices.first.size()));
  }
  return tables;
}

CFCOMM_INLINE Engine EstimatedBlend::fit_blend(const RatingMatrix& ratings,
                                               std::span<const Component> components,
                                               const Settings& settings, const Execution& execution) const {
  Blend blend = make_blend(components, settings);
  blend.attributes = align_attributes();
  return blend.fit_engine(ratings, execution);
}

}  // namespace cfcomm
