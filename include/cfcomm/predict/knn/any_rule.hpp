#pragma once

#include <functional>
#include <span>

#include <cfcomm/core/policy.hpp>
#include <cfcomm/predict/rating_rule.hpp>
#include <cfcomm/predict/term.hpp>

namespace cfcomm {

/// A type-erased `RatingRule`.
class AnyRule {
 public:
  /// Stores a copy of `policy`.
  template <RatingRule Rule>
  AnyRule(Rule policy)
      : record_(detail::make_policy_record(policy)),
        apply_([policy](const Summary& own, const Summary& target, std::span<const Summary> summaries,
                        double mean, std::span<NeighbourContribution> contributions) {
          for (NeighbourContribution& contribution : contributions) {
            const Anchor anchor = policy.anchor(summaries[contribution.neighbour], target, mean);
            contribution.amount = contribution.weight * (contribution.rating - anchor.centre) / anchor.spread;
          }
          return policy.anchor(own, target, mean);
        }) {}

  /// Normalises the neighbours' ratings of one target.
  /// @param own The summary of the node.
  /// @param target The summary of the target.
  /// @param summaries The summary of every node on the neighbours' side.
  /// @param mean The global mean.
  /// @param contributions Each `amount` is set to the weight times the normalised rating.
  /// @return The anchor of `own`.
  Anchor apply(const Summary& own, const Summary& target, std::span<const Summary> summaries, double mean,
               std::span<NeighbourContribution> contributions) const {
    return apply_(own, target, summaries, mean, contributions);
  }

  /// The rule's name and parameters.
  const PolicyRecord& record() const { return record_; }

 private:
  PolicyRecord record_;
  std::function<Anchor(const Summary&, const Summary&, std::span<const Summary>, double,
                       std::span<NeighbourContribution>)>
      apply_;
};

/// The registry of the built-in rating rules.
template <class Any = AnyRule>
PolicyRegistry<Any> builtin_rules() {
  return PolicyRegistry<Any>("rule", rule::WeightedMean{}, rule::Centred{}, rule::ZScore{}, rule::Baseline{});
}

}  // namespace cfcomm
