#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include <cfcomm/predict/sharpened/sharpened_similarity.hpp>

// A dense reference implementation of SharpenedSimilarity.
namespace reference::sharpened {

using Vector = std::vector<double>;

/// The gains of `row`, each times its column's entry count to the power -0.2, scaled to unit length.
inline Vector make_unit_vector(const cfcomm::Training& training, cfcomm::Side side, cfcomm::Row row) {
  const cfcomm::SparseRows& columns = training.ratings().seen(other(side));
  Vector result(columns.rows());
  for (const auto [column, value] : row) {
    result[column] = training.profiles().gain()(value) * std::pow(columns[column].size(), -0.2);
  }
  const double norm = std::sqrt(std::inner_product(result.begin(), result.end(), result.begin(), 0.0));
  for (double& value : result) value = norm > 0 ? value / norm : 0;
  return result;
}

/// The weight of each of `nodes` in the top-k list of `nodes[target]`.
inline Vector compute_weights(const std::vector<Vector>& nodes, cfcomm::Index target,
                              const cfcomm::SharpenedSimilarity& options) {
  Vector weights;
  for (const Vector& node : nodes) {
    weights.push_back(std::inner_product(node.begin(), node.end(), nodes[target].begin(), 0.0));
  }
  weights[target] = 0;
  Vector sorted = weights;
  std::sort(sorted.begin(), sorted.end(), std::greater{});
  const double threshold = options.neighbours <= sorted.size() ? sorted[options.neighbours - 1] : 0;
  for (double& weight : weights) weight = weight >= threshold ? std::pow(weight, options.power) : 0;
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight = sum > 0 ? weight / std::sqrt(sum) : 0;
  return weights;
}

/// The score of every item for a training or fold-in profile. Cosines must not tie at the k-th position.
inline Vector score_items(const cfcomm::Training& training, const cfcomm::Profile& user,
                          const cfcomm::SharpenedSimilarity& options) {
  using cfcomm::Side;
  const cfcomm::SparseRows& rows = training.ratings().seen(options.side);
  const cfcomm::Gain gain = training.profiles().gain();
  std::vector<Vector> nodes;
  nodes.reserve(rows.rows());
  for (cfcomm::Index node = 0; node < rows.rows(); ++node) {
    nodes.push_back(make_unit_vector(training, options.side, rows[node]));
  }
  const bool adds_node = options.side == Side::user && user.index == cfcomm::no_index;
  if (adds_node) nodes.push_back(make_unit_vector(training, Side::user, user.seen));

  Vector scores(training.ratings().items());
  for (cfcomm::Index target = 0; target < rows.rows(); ++target) {
    const Vector weights = compute_weights(nodes, target, options);
    if (options.side == Side::item) {
      for (const auto [item, value] : user.seen) scores[target] += gain(value) * weights[item];
    } else {
      const double weight = adds_node ? weights.back() : weights[user.index];
      for (const auto [item, value] : rows[target]) scores[item] += weight * gain(value);
    }
  }
  return scores;
}

}  // namespace reference::sharpened
