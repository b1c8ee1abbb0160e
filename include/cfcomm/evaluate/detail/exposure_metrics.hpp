#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <cfcomm/evaluate/detail/evaluation_context.hpp>
#include <cfcomm/evaluate/metrics.hpp>

// The metrics of which items the lists show, whether or not they are relevant.
namespace cfcomm::detail {

/// Returns the largest entry count among the items outside the most popular 20%.
inline Index find_long_tail_limit(const Engine& engine) {
  std::vector<Index> counts;
  for (const Summary& item : engine.profiles().summaries(Side::item)) {
    if (item.seen > 0) counts.push_back(item.seen);
  }
  const auto tail_begin = counts.begin() + (std::ssize(counts) + 4) / 5;
  std::nth_element(counts.begin(), tail_begin, counts.end(), std::greater());
  return tail_begin == counts.end() ? 0 : *tail_begin;
}

/// Adds the counters of `long_tail_share` and `novelty`. `listed` has a row of items per user.
inline void count_rare_items(const EvaluationContext& context, const SparseRows& listed,
                             std::span<UserMetrics> users) {
  const Index long_tail_limit = find_long_tail_limit(context.engine);
  double user_count = 0;
  for (const Summary& user : context.engine.profiles().summaries(Side::user))
    user_count += user.seen > 0 ? 1 : 0;
  for (Index user = 0; user < listed.rows(); ++user) {
    MetricSums& sums = users[user].sums;
    for (const Index item : listed[user].indices) {
      const Index entry_count = context.get_history(Side::item, item).size();
      ++sums[Counter::list_entries];
      if (entry_count <= long_tail_limit) ++sums[Counter::long_tail_entries];
      sums[Counter::self_information] += std::log2(user_count / std::max(entry_count, Index{1}));
    }
  }
}

/// Sets the coverage and the Gini index from the number of lists that contain each catalogue item.
inline void set_concentration(std::vector<Index> counts, Figures<double>& figures) {
  if (counts.empty()) return;
  const auto item_count = static_cast<double>(counts.size());
  std::erase(counts, 0);
  std::sort(counts.begin(), counts.end(), std::greater());
  figures.catalogue_coverage = static_cast<double>(counts.size()) / item_count;
  double total = 0;
  double pair_differences = 0;  // each count, times the number of items after it less those before it
  for (std::size_t i = 0; i < counts.size(); ++i) {
    total += counts[i];
    pair_differences += counts[i] * (item_count - 1 - 2 * static_cast<double>(i));
  }
  if (total > 0) figures.gini = pair_differences / (item_count * total);
}

/// Sets `catalogue_coverage` and `gini`, overall and for each history group that has a list.
inline void set_concentration(const EvaluationContext& context, const SparseRows& listed,
                              std::span<const UserMetrics> users, Metrics& metrics) {
  const auto set_for_group = [&](std::optional<std::size_t> group, Figures<double>& figures) {
    std::vector<Index> counts;
    for (Index user = 0; user < listed.rows(); ++user) {
      if (users[user].sums[Counter::lists] == 0 || group.value_or(users[user].group) != users[user].group)
        continue;
      counts.resize(listed.columns());
      for (const Index item : listed[user].indices) ++counts[item];
    }
    std::vector<Index> catalogue_counts;
    for (Index item = 0; item < counts.size(); ++item) {
      if (context.is_in_catalogue(item)) catalogue_counts.push_back(counts[item]);
    }
    set_concentration(std::move(catalogue_counts), figures);
  };
  set_for_group(std::nullopt, metrics);
  for (std::size_t group = 0; group < context.group_count(); ++group)
    set_for_group(group, metrics.by_history[group]);
}

}  // namespace cfcomm::detail
