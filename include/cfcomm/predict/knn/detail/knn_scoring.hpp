#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <cfcomm/core/graph.hpp>
#include <cfcomm/predict/term.hpp>

namespace cfcomm::detail {

inline void require_node_count(const Graph& graph, const RatingMatrix& ratings, Side side,
                               std::string_view graph_name) {
  require(graph.size() == ratings.count(side), {.code = ErrorCode::id_mismatch},
          "{} has {} nodes, expected {}_count = {}", graph_name, graph.size(), name_of(side),
          ratings.count(side));
}

/// Expresses the kNN ranking score, Σ similarity × gain, as weighted rows.
struct KnnScorer {
  const Training& training;
  Side side;  ///< Of the graph's nodes.
  double normalisation;
  bool has_signed_links = false;  ///< Whether a negative link counts; otherwise it is ignored.

  /// For a query that is a node of the graph: each neighbour's gains, weighted by its similarity.
  void append_gain_rows(Row measured, Row predicted, std::vector<WeightedRow>& rows) const {
    const std::size_t first = rows.size();
    double weight_sum = 0;
    for (const bool is_predicted : {false, true}) {
      for (const auto [neighbour, weight] : is_predicted ? predicted : measured) {
        if (weight == 0 || (weight < 0 && !(is_predicted && has_signed_links))) continue;
        rows.emplace_back() = {
            training.gains(side, neighbour), weight, weight, neighbour, side, is_predicted};
        weight_sum += std::abs(weight);
      }
    }
    normalise(std::span(rows).subspan(first), weight_sum);
  }

  /// For a query whose entries are nodes of the graph: each entry's neighbours, weighted by its gain. Either
  /// graph may be null. The loop has no calls, so that the cache misses of its row lookups overlap.
  [[gnu::flatten]] void append_similarity_rows(const Profile& query, const Graph* measured,
                                               const Graph* predicted, std::vector<WeightedRow>& rows) const {
    const std::size_t first = rows.size();
    const Gain compute_gain = training.profiles().gain();
    double weight_sum = 0;
    for (const auto [node, value] : query.seen) {
      const float gain = compute_gain(value);
      if (gain <= 0) continue;
      if (measured != nullptr) rows.emplace_back() = {(*measured)[node], gain, 0, node, side, false};
      if (predicted != nullptr && !(*predicted)[node].empty()) {
        rows.push_back({(*predicted)[node], gain, 0, node, side, true});
      }
      weight_sum += gain;
    }
    normalise(std::span(rows).subspan(first), weight_sum);
  }

  void normalise(std::span<WeightedRow> rows, double weight_sum) const {
    const auto factor = static_cast<float>(std::pow(weight_sum, -normalisation));
    for (WeightedRow& row : rows) row.weight *= factor;
  }
};

}  // namespace cfcomm::detail
