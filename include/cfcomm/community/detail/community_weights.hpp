#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/row.hpp>

namespace cfcomm::detail {

// A long row over few communities adds to the same sum repeatedly, so the additions form a dependency chain.
// Such rows use four independent partial sums per community.
inline constexpr std::size_t max_communities_for_partial_sums = 256;
inline constexpr std::size_t min_entries_per_community_for_partial_sums = 8;

inline bool should_use_partial_sums(Row row, std::size_t community_count) {
  return community_count <= max_communities_for_partial_sums &&
         row.size() >= min_entries_per_community_for_partial_sums * community_count;
}

/// Adds the weight of each entry of `row` to `sums[labels[entry.index]]`.
inline void sum_by_community(Row row, const Index* labels, std::span<double> sums) {
  std::size_t i = 0;
  if (should_use_partial_sums(row, sums.size())) {
    std::array<std::array<double, 4>, max_communities_for_partial_sums> partial_sums;
    std::fill_n(partial_sums.begin(), sums.size(), std::array<double, 4>{});
    for (; i + 4 <= row.size(); i += 4) {
#pragma GCC unroll 4
      for (std::size_t lane = 0; lane < 4; ++lane)
        partial_sums[labels[row.indices[i + lane]]][lane] += row.values[i + lane];
    }
    for (std::size_t community = 0; community < sums.size(); ++community) {
      const std::array<double, 4>& lanes = partial_sums[community];
      sums[community] += (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
    }
  }
  for (; i < row.size(); ++i) sums[labels[row.indices[i]]] += row.values[i];
}

/// A sparse accumulator of the edge weight from one or more nodes to each community. Weights are positive, so
/// a zero sum identifies an untouched slot, which saves the marker array of `SparseAccumulator`.
class CommunityWeights {
 public:
  /// Adds `row`, whose weights are above 0. All `labels` are below `community_count`.
  void add_row(Row row, const Index* labels, Index community_count) {
    if (weights_.size() < community_count) {
      touched_.resize(std::size_t{community_count} + 1);
      weights_.resize(community_count);
    }
    if (should_use_partial_sums(row, community_count)) return add_dense_row(row, labels, community_count);
    // A separate loop loads the labels, so that their cache misses overlap.
    if (row_labels_.size() < row.size()) row_labels_.resize(row.size());
    Index* const row_labels = row_labels_.data();
    for (std::size_t i = 0; i < row.size(); ++i) {
      row_labels[i] = labels[row.indices[i]];
      __builtin_prefetch(weights_.data() + row_labels[i]);
    }
    add_weights(row.size(), [&](std::size_t i) { return std::pair(row_labels[i], row.values[i]); });
  }

  double operator[](Index community) const { return weights_[community]; }

  /// Calls `visit(community, weight)` in insertion order, and clears the accumulator.
  template <class Visit>
  void drain(Visit visit) {
    for (const Index community : std::span(touched_.data(), std::exchange(touched_count_, 0))) {
      visit(community, std::exchange(weights_[community], 0));
    }
  }

 private:
  /// `get_weight(i)` returns a community and the weight to add to it.
  template <class GetWeight>
  void add_weights(std::size_t count, GetWeight get_weight) {
    double* const weights = weights_.data();
    Index* next = touched_.data() + touched_count_;
    for (std::size_t i = 0; i < count; ++i) {
      const auto [community, weight] = get_weight(i);
      const double previous = weights[community];
      weights[community] = previous + weight;
      *next = community;
      next += static_cast<std::size_t>(!(previous > 0) & (weight > 0));
    }
    touched_count_ = static_cast<std::size_t>(next - touched_.data());
  }

  void add_dense_row(Row row, const Index* labels, Index community_count) {
    std::array<double, max_communities_for_partial_sums> sums;
    std::fill_n(sums.begin(), community_count, 0.0);
    sum_by_community(row, labels, std::span(sums).first(community_count));
    add_weights(community_count, [&](std::size_t community) {
      return std::pair(static_cast<Index>(community), sums[community]);
    });
  }

  std::vector<Index> row_labels_;
  std::vector<double> weights_;  // by community
  std::vector<Index> touched_;
  std::size_t touched_count_ = 0;
};

}  // namespace cfcomm::detail
