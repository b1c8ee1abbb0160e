#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>

#include <cfcomm/link/community_link_score.hpp>

namespace cfcomm::link {

/// Links nodes that many partitions assign to the same small community.
///
/// The weight of the link from i to j is d_j^e × Σ 1 / volume(c), over the communities c that contain both.
/// d is a node's sum of squared gains, and a volume is the sum of d over a community.
struct CoMembership {
  static constexpr std::string_view name = "co-membership";  ///< The name in the program and in model files.

  Index min_community_size = 32;   ///< At least 2: the smallest size limit. Each next one is 4 times larger.
  Index max_community_size = 128;  ///< From `min_community_size` to 4096: no size limit exceeds it.
  Index seed_count = 8;            ///< From 1 to 256: the number of partitions per size limit.
  /// From 0 to 1: e for items, which favours popular targets. For users e is its negative.
  double popularity_exponent = 0.6;
  Index backbone = 15;     ///< At least 1: the similarities per node that community detection uses.
  std::uint32_t seed = 0;  ///< Seeds the partitions.

  /// The fields that a model file stores.
  auto parameters() {
    return std::tie(min_community_size, max_community_size, seed_count, popularity_exponent, backbone, seed);
  }

  /// Returns the size limits and seeds of the partitions.
  /// @throws OptionError if a field is out of range.
  EnsembleOptions get_ensemble_options() const;

  /// Computes a row of links for each of `nodes`, in time proportional to the sizes of its communities.
  SparseRows predict(const CommunityLinkInput& input, std::span<const Index> nodes, Keep keep,
                     const Execution& execution) const;
};

}  // namespace cfcomm::link

#ifndef CFCOMM_COMPILED
#include <cfcomm/link/detail/co_membership-inl.hpp>
#endif
