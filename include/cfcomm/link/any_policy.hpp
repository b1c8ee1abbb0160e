#pragma once

#include <concepts>
#include <functional>
#include <memory>

#include <cfcomm/core/policy.hpp>
#include <cfcomm/link/co_membership.hpp>
#include <cfcomm/link/detail/community_links.hpp>
#include <cfcomm/link/detail/score_candidates.hpp>
#include <cfcomm/link/local_ridge.hpp>
#include <cfcomm/link/scores.hpp>
#include <cfcomm/link/weights.hpp>

namespace cfcomm {

/// A type-erased `LinkScore` or `CommunityLinkScore`. There is one indirect call per node; the loop over
/// paths inlines the policy.
class AnyLinkScore {
 public:
  /// Stores a copy of `score`.
  template <class Score>
    requires(!std::same_as<Score, AnyLinkScore>) && LinkScore<Score>
  AnyLinkScore(const Score& score)
      : record_(detail::make_policy_record(score)), apply_([score](detail::TwoHopEnumerator& enumerator) {
          detail::score_candidates(score, enumerator);
        }) {}

  /// Stores a copy of `score`.
  /// @throws OptionError if a field of `score` is out of range.
  template <class Score>
    requires(!std::same_as<Score, AnyLinkScore>) && CommunityLinkScore<Score>
  AnyLinkScore(const Score& score)
      : record_(detail::make_policy_record(score)),
        community_method_(std::make_shared<const detail::CommunityLinkMethod>(
            score.backbone, score.get_ensemble_options(),
            [score](const CommunityLinkInput& input, std::span<const Index> nodes, Keep keep,
                    const Execution& execution) { return score.predict(input, nodes, keep, execution); })) {
    detail::require_option(score.backbone >= 1, "backbone", "links: backbone must be at least 1, got 0");
    community_method_->ensemble.check();
  }

  /// The policy's name and parameters.
  const PolicyRecord& record() const { return record_; }

  /// Null unless the policy is a `CommunityLinkScore`; for use by the library.
  const detail::CommunityLinkMethod* community_method() const { return community_method_.get(); }

  /// Sets the score of each candidate of one node; for use by the library.
  void operator()(detail::TwoHopEnumerator& enumerator) const {
    detail::require(community_method_ == nullptr, {.code = ErrorCode::unsupported},
                    "the link score {:?} needs the ratings, and does not score two-hop paths", record_.name);
    apply_(enumerator);
  }

 private:
  PolicyRecord record_;
  std::function<void(detail::TwoHopEnumerator&)> apply_;
  std::shared_ptr<const detail::CommunityLinkMethod> community_method_;
};

/// A type-erased `LinkWeight`. There is one indirect call per node; the loop over paths inlines the policy.
class AnyLinkWeight {
 public:
  /// Stores a copy of `rule`.
  template <class Rule>
    requires(!std::same_as<Rule, AnyLinkWeight>) && LinkWeight<Rule>
  AnyLinkWeight(const Rule& rule)
      : record_(detail::make_policy_record(rule)),
        apply_([rule](detail::TwoHopEnumerator& enumerator) { enumerator.fold_paths(&Link::weight, rule); }) {
  }

  /// The policy's name and parameters.
  const PolicyRecord& record() const { return record_; }

  /// Sets the weight of each candidate of one node; for use by the library.
  void operator()(detail::TwoHopEnumerator& enumerator) const { apply_(enumerator); }

 private:
  PolicyRecord record_;
  std::function<void(detail::TwoHopEnumerator&)> apply_;
};

/// Returns a registry of the built-in link scores.
template <class Any = AnyLinkScore>
PolicyRegistry<Any> builtin_link_scores() {
  return PolicyRegistry<Any>("link score", link::CommonNeighbours{}, link::Jaccard{}, link::AdamicAdar{},
                             link::PreferentialAttachment{}, link::ResourceAllocation{}, link::CoMembership{},
                             link::LocalRidge{});
}

/// Returns a registry of the built-in link weights.
template <class Any = AnyLinkWeight>
PolicyRegistry<Any> builtin_link_weights() {
  return PolicyRegistry<Any>("link weight", weight::ProductOfMeans{}, weight::RandomWalk{});
}

#ifdef CFCOMM_COMPILED
/// @cond
extern template PolicyRegistry<AnyLinkScore> builtin_link_scores();
extern template PolicyRegistry<AnyLinkWeight> builtin_link_weights();
/// @endcond
#endif

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/link/detail/any_policy-inl.hpp>
#endif
