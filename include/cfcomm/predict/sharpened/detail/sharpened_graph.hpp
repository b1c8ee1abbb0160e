#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/graph.hpp>

namespace cfcomm::detail {

/// A top-k graph of cosines with the weights w(source, target) of sharpened_similarity.hpp, by either node.
class SharpenedGraph {
 public:
  SharpenedGraph(Graph cosines, Index neighbours, double power, const Execution& execution)
      : cosines_(std::move(cosines)), power_(power), weights_(cosines_.entries()), targets_(cosines_.size()) {
    for_each_row(cosines_, execution, [&](Index target) { sharpen_row(target, neighbours); });
    const auto copy_row = [&](unsigned, Index target, std::vector<Entry>& row) {
      row.append_range(get_sources(target));
    };
    reversed_ =
        build_rows(execution, make_row_loop(cosines_), cosines_.size(), copy_row).transposed(execution);
  }

  const Graph& cosines() const { return cosines_; }

  /// The top-k list of `target`, with weights.
  Row get_sources(Index target) const {
    const Row row = cosines_[target];
    return {row.indices, {weights_.data() + cosines_.offsets()[target], row.size()}};
  }

  /// The targets whose top-k lists contain `source`, with weights.
  Row get_targets(Index source) const { return reversed_[source]; }

  /// The weight that a new source would have after its insertion into the top-k list of `target`; 0 if its
  /// `cosine` is below the k-th largest.
  float compute_fold_in_weight(Index target, float cosine) const {
    const auto& [threshold, retained_sum] = targets_[target];
    if (cosine <= 0 || cosine < threshold) return 0;
    const double sharpened = sharpen(cosine);
    return static_cast<float>(sharpened / std::sqrt(retained_sum + sharpened));
  }

 private:
  struct Target {
    float threshold = 0;      // the k-th largest cosine; 0 if there are fewer
    double retained_sum = 0;  // of the sharpened cosines that an insertion would not evict
  };

  double sharpen(float cosine) const { return std::pow(static_cast<double>(cosine), power_); }

  void sharpen_row(Index target, Index neighbours) {
    const std::span<const float> cosines = cosines_[target].values;
    if (cosines.empty()) return;
    double sum = 0;
    for (const float cosine : cosines) sum += sharpen(cosine);
    const double factor = 1 / std::sqrt(sum);
    float* weight = weights_.data() + cosines_.offsets()[target];
    for (const float cosine : cosines) *weight++ = static_cast<float>(sharpen(cosine) * factor);
    const float threshold =
        cosines.size() < neighbours ? 0 : *std::min_element(cosines.begin(), cosines.end());
    targets_[target] = {threshold, sum - sharpen(threshold)};
  }

  Graph cosines_;
  double power_;
  std::vector<float> weights_;  // one per entry of cosines_
  std::vector<Target> targets_;
  SparseRows reversed_;
};

}  // namespace cfcomm::detail
