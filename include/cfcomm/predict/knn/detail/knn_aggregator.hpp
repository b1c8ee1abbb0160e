#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/predict/knn/any_rule.hpp>
#include <cfcomm/predict/knn/options.hpp>

namespace cfcomm::detail {

/// Computes kNN rating estimates for one node: call `set_neighbours` once, then `estimate_rating` per target.
class KnnAggregator {
 public:
  /// `neighbours` are nodes on `side` with positive weights, in any order. `predicted` lists those that are
  /// predicted links. `profiles` and `predicted` must outlive the estimates.
  void set_neighbours(const Profiles& profiles, Side side, std::span<const Entry> neighbours,
                      Row predicted = {});

  Prediction estimate_rating(const AnyRule& rule, const KNNOptions& options, const Profile& node,
                             const Profile& target);

  /// The addends of the last estimate, in ascending order of neighbour.
  const std::vector<NeighbourContribution>& contributions() const { return contributions_; }

 private:
  std::span<const std::uint64_t> intersect_with(Row raters);
  void select_neighbours(Row raters, const KNNOptions& options);

  const Profiles* profiles_ = nullptr;
  Side side_ = Side::user;
  SparseAccumulator<float> weights_;
  std::vector<std::uint64_t>
      neighbour_bits_;  // set where the weight is positive; 1/32 of the cache footprint
  Row predicted_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> selection_buffer_;
  std::vector<NeighbourContribution> contributions_;
};

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/knn/detail/knn_aggregator-inl.hpp>
#endif
