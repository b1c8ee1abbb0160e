#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/core/detail/top_k_selector.hpp>
#include <cfcomm/core/sparse_rows.hpp>
#include <cfcomm/link/options.hpp>

namespace cfcomm::detail {

/// Each row's sum of squares, to the power `exponent`; 0 for an empty row.
inline std::vector<float> compute_degree_powers(const SparseRows& gains, double exponent) {
  std::vector<float> powers(gains.rows());
  for (Index node = 0; node < gains.rows(); ++node) {
    double squares = 0;
    for (const double gain : gains[node].values) squares += gain * gain;
    if (squares > 0) powers[node] = static_cast<float>(std::pow(squares, exponent));
  }
  return powers;
}

/// The most links that a node with `candidate_count` candidates keeps.
inline Offset count_kept_links(Keep keep, Offset candidate_count) {
  return keep.is_fraction() ? keep.fraction().of(candidate_count) : keep.count();
}

/// Selects one node's links from its candidates, by absolute weight.
class LinkRowSelector {
 public:
  explicit LinkRowSelector(const Execution& execution) : vector_bytes_(get_vector_bytes(execution)) {}

  /// Sets `row` to the kept links, sorted by index. `get_weight(i)` is the weight of `candidates[i]`; a
  /// weight of 0 is no link.
  template <class GetWeight>
  void select(std::span<const Index> candidates, GetWeight get_weight, Keep keep, Index node_count,
              std::vector<Entry>& row) {
    float* const magnitudes = ensure_size(magnitudes_, candidates.size() + lane_padding);
    float* const weights = ensure_size(weights_, node_count);
    Offset nonzero_count = 0;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const float weight = weights[candidates[i]] = get_weight(i);
      magnitudes[i] = std::abs(weight);
      nonzero_count += Offset{weight != 0};
    }
    std::fill_n(magnitudes + candidates.size(), lane_padding, 0.0F);
    selector_.select_top_k(vector_bytes_, {magnitudes, candidates.size()},
                           count_kept_links(keep, nonzero_count), [&](Index i) { return candidates[i]; });
    selector_.write_sorted(node_count, row);
    for (Entry& link : row) link.value = weights[link.index];
  }

 private:
  std::size_t vector_bytes_;
  std::vector<float> magnitudes_;  // by position
  std::vector<float> weights_;     // by node
  TopKSelector selector_;
};

}  // namespace cfcomm::detail
