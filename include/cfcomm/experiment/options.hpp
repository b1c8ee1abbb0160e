#pragma once

#include <optional>
#include <vector>

#include <cfcomm/community/louvain.hpp>
#include <cfcomm/link/any_policy.hpp>

namespace cfcomm {

/// The options of `run_experiment`.
struct ExperimentOptions {
  LouvainOptions louvain{.seed = 1};     ///< Community detection. Its seed also determines the "random" rows.
  std::optional<Partition> partition{};  ///< Each user's community, by index; replaces Louvain's result.
  /// The percentages of the candidates to keep: at least one, strictly ascending, and from 1 to 100.
  std::vector<unsigned> percents{10, 20, 30, 40, 50};
  /// Additional scores; each adds one row per percentage. A `CommunityLinkScore` keeps that percentage of
  /// each user's candidates, and is not repeated for `more_weights`.
  std::vector<AnyLinkScore> more_scores{};
  std::vector<AnyLinkWeight> more_weights{};  ///< Additional weights; each repeats the rows that have links.
  double damping = 30;                        ///< λ of the two "damped" rows; finite and at least 0.

  /// @throws OptionError if a field is out of range.
  void check() const;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/experiment/detail/options-inl.hpp>
#endif
