#pragma once

#include <cfcomm/predict/knn/stages.hpp>

namespace cfcomm::detail {

/// The policies that the stages in a model file may name.
struct StageRegistries {
  PolicyRegistry<AnyMeasure> measures;
  PolicyRegistry<AnyCommunities> communities;
  PolicyRegistry<AnyLinkScore> link_scores;
  PolicyRegistry<AnyLinkWeight> link_weights;
  PolicyRegistry<AnyRule> rules;

  /// Adds `policy` to each registry whose concept it satisfies.
  template <NamedPolicy Policy>
  void add(const Policy& policy) {
    measures.add(policy);
    communities.add(policy);
    link_scores.add(policy);
    link_weights.add(policy);
    rules.add(policy);
  }
};

}  // namespace cfcomm::detail
