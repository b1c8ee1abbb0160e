#pragma once

#include <vector>

#include <cfcomm/evaluate/detail/reach_counter.hpp>
#include <cfcomm/model/rating.hpp>

namespace reference {

/// Counts the paper's P by predicting every pair that has no training entry.
inline cfcomm::detail::Reach count_model_reach(const cfcomm::Engine& engine) {
  cfcomm::detail::Reach reach;
  for (cfcomm::Index item = 0; item < engine.ratings().items(); ++item) {
    std::vector<cfcomm::Pair> pairs;
    for (cfcomm::Index user = 0; user < engine.ratings().users(); ++user) {
      if (!engine.ratings().seen(cfcomm::Side::item)[item].find(user)) pairs.push_back({user, item});
    }
    cfcomm::Offset pair_count = 0;
    for (const auto& prediction : cfcomm::predict(engine, pairs, {.threads = 1})) {
      pair_count += has_evidence(prediction.basis) ? 1U : 0U;
    }
    reach.pairs += pair_count;
    if (pair_count > 0) ++reach.items;
  }
  return reach;
}

}  // namespace reference
