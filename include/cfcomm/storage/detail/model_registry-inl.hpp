#pragma once

#include <cfcomm/predict/attributes/attribute_neighbours.hpp>
#include <cfcomm/predict/interpolation/interpolation.hpp>
#include <cfcomm/predict/item_weights/item_weights.hpp>
#include <cfcomm/predict/knn/detail/knn_term.hpp>
#include <cfcomm/predict/sharpened/sharpened_similarity.hpp>
#include <cfcomm/predict/temporal/repeat_purchases.hpp>
#include <cfcomm/predict/temporal/transitions.hpp>
#include <cfcomm/storage/detail/model_registry.hpp>

namespace cfcomm::detail {

template <class Registry>
Registry make_builtin_registry() {
  Registry registry{{builtin_measures(), builtin_communities(), builtin_link_scores(), builtin_link_weights(),
                     builtin_rules()}};
  registry.term_loaders[std::string(knn_term_kind)] = load_knn_term;
  registry.add(Interpolation{});
  registry.add(ItemWeights{});
  registry.add(SharpenedSimilarity{});
  registry.add(Transitions{});
  registry.add(RepeatPurchases{});
  registry.add(AttributeNeighbours{});
  return registry;
}

#ifdef CFCOMM_COMPILED
template ModelRegistry make_builtin_registry<ModelRegistry>();
#endif

}  // namespace cfcomm::detail
