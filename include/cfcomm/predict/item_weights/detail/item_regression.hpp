#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/core/graph.hpp>
#include <cfcomm/predict/item_weights/detail/symmetric_matrix.hpp>
#include <cfcomm/predict/item_weights/options.hpp>
#include <cfcomm/predict/training.hpp>

namespace cfcomm::detail {

/// The most popular items, which are the variables of the regression.
struct RegressionItems {
  std::vector<Index> items;     ///< In ascending order.
  std::vector<Index> position;  ///< Each item's position in `items`, or `no_index`.

  RegressionItems(const Training& training, Index max_count)
      : items(training.popularity().order), position(training.ratings().items(), no_index) {
    items.resize(std::min<std::size_t>(items.size(), max_count));
    std::sort(items.begin(), items.end());
    for (Index i = 0; i < items.size(); ++i) position[items[i]] = i;
  }

  Index size() const { return static_cast<Index>(items.size()); }
};

/// WX: each user's gains on the regression items, times a weight proportional to 1 / sqrt(entry count) whose
/// mean over all entries is 1. Metrics average over users, so the most active must not dominate the fit.
inline SparseRows compute_weighted_gains(const Training& training, const RegressionItems& selected,
                                         const Execution& execution) {
  const SparseRows& users = training.ratings().seen(Side::user);
  double root_sum = 0;
  for (Index user = 0; user < users.rows(); ++user) root_sum += std::sqrt(users[user].size());
  const auto fill_row = [&](unsigned, Index user, std::vector<Entry>& row) {
    if (users[user].empty()) return;
    const double weight = static_cast<double>(users.entries()) / root_sum / std::sqrt(users[user].size());
    for (const auto [item, gain] : training.gains(Side::user, user)) {
      if (gain > 0 && selected.position[item] != no_index) {
        row.push_back({selected.position[item], static_cast<float>(weight * gain)});
      }
    }
  };
  return build_rows(execution, {.count = users.rows(), .grain = compute_rows_per_chunk(users)},
                    selected.size(), fill_row);
}

/// XᵀWX, with the dropout and ridge penalties added to its diagonal.
inline SymmetricMatrix compute_regularised_gram(const Training& training, const RegressionItems& selected,
                                                const ItemWeightOptions& options,
                                                const Execution& execution) {
  const SparseRows weighted = compute_weighted_gains(training, selected, execution);
  SymmetricMatrix gram(selected.size());
  const Loop loop{.stage = "item co-occurrence", .count = selected.size(), .grain = 4};
  parallel_for(execution, loop, [&](Chunk chunk) {
    std::vector<double> sums;  // a float sum would saturate at 2^24 users
    for (auto row = static_cast<Index>(chunk.begin); row < chunk.end; ++row) {
      sums.assign(std::size_t{row} + 1, 0);
      for (const auto [user, gain] : training.gains(Side::item, selected.items[row])) {
        if (gain == 0) continue;
        for (const auto [column, weighted_gain] : weighted[user]) {
          if (column > row) break;
          sums[column] += double{gain} * weighted_gain;
        }
      }
      sums[row] = sums[row] / (1 - options.dropout) + options.ridge;
      for (Index column = 0; column <= row; ++column)
        gram.lower(row, column) = static_cast<float>(sums[column]);
    }
  });
  return gram;
}

/// Row j holds the weights -P_ji / P_ii of largest magnitude, where P is the inverse of that Gram matrix.
inline Graph regress_items(const Training& training, const ItemWeightOptions& options,
                           const Execution& execution) {
  options.check();
  const RegressionItems selected(training, options.items);
  const Index size = selected.size();
  const double entry_count =
      2.0 * size * std::min(size, options.neighbours) + static_cast<double>(training.ratings().size());
  require_memory(execution, SymmetricMatrix::compute_bytes(size) + entry_count * sizeof(Entry),
                 "the item weights", "lower their `items` or `neighbours`");

  SymmetricMatrix inverse = compute_regularised_gram(training, selected, options, execution);
  require(inverse.sweep(execution, "item weights"), {.option = "ridge", .hint = "to a larger value"},
          "item weights: the Gram matrix is singular in single precision with ridge = {} and dropout = {}",
          options.ridge, options.dropout);
  std::vector<float> diagonal(size);
  for (Index i = 0; i < size; ++i) diagonal[i] = inverse(i, i);

  const auto fill_row = [&](unsigned, Index item, std::vector<Entry>& row) {
    const Index from = selected.position[item];
    if (from == no_index) return;
    const auto compute_weight = [&](Index to) { return -inverse(from, to) / diagonal[to]; };
    for (Index to = 0; to < size; ++to) {
      const float magnitude = std::abs(compute_weight(to));
      if (to != from && magnitude > 0) row.push_back({to, magnitude});
    }
    keep_top_k(row, options.neighbours);
    sort_by_index(row);
    for (Entry& entry : row) entry = {selected.items[entry.index], compute_weight(entry.index)};
  };
  const Index item_count = training.ratings().items();
  return Graph(build_rows(execution, {.count = item_count, .grain = 64}, item_count, fill_row));
}

}  // namespace cfcomm::detail
