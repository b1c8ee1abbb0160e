#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>

#include <cfcomm/link/community_link_score.hpp>

namespace cfcomm::link {

/// Links each node to the nodes that predict it in a ridge regression around its community.
///
/// A block is one community plus the outside nodes with the most edge weight into it. With Z the block's
/// gains, each node's divided by d^0.35, and P = (ZᵀZ + λI)⁻¹, the weight of the link from a member i to a
/// node j of the block is −λ P_ij (d_j / d_i)^0.15, where d is a node's sum of squared gains. It accounts for
/// all paths inside the block, and is negative if the pair's partial correlation is.
struct LocalRidge {
  static constexpr std::string_view name = "local-ridge";  ///< The name in the program and in model files.
  static constexpr Index max_block_size = 4096;            ///< The upper bound of `block_size`.

  double ridge = 2;                ///< From 0.01 to 1e6: λ, as a multiple of the mean diagonal of ZᵀZ.
  Index max_community_size = 128;  ///< From 1 to `block_size`.
  Index block_size = 448;          ///< From 2 to 4096: the maximum number of nodes in a block.
  Index seed_count = 1;            ///< From 1 to 256: the weights are averaged over this many partitions.
  Index backbone = 30;     ///< At least 1: the similarities per node that define communities and blocks.
  std::uint32_t seed = 0;  ///< Seeds the partitions.

  /// The fields that a model file stores.
  auto parameters() { return std::tie(ridge, max_community_size, block_size, seed_count, backbone, seed); }

  /// Returns the size limit and seeds of the partitions.
  /// @throws OptionError if a field is out of range.
  EnsembleOptions get_ensemble_options() const;

  /// Computes a row of links for each of `nodes`. Each block that has one of them as a member costs
  /// O(`block_size`³) plus its co-occurrences. `keep` selects by |P_ij|.
  SparseRows predict(const CommunityLinkInput& input, std::span<const Index> nodes, Keep keep,
                     const Execution& execution) const;
};

}  // namespace cfcomm::link

#ifndef CFCOMM_COMPILED
#include <cfcomm/link/detail/local_ridge-inl.hpp>
#endif
