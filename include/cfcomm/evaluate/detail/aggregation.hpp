#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/evaluate/detail/evaluation_context.hpp>
#include <cfcomm/evaluate/metrics.hpp>

namespace cfcomm::detail {

/// The indices with a training entry, then those of the other test ids. Unlike the indices themselves, their
/// positions do not depend on the ids that a model knows only from attributes, or on patches.
inline std::vector<Index> make_canonical_order(const EvaluationContext& context, Side side) {
  std::vector<Index> order;
  for (Index index = 0; index < context.get_count(side); ++index) {
    if (context.id_order[side].empty() || !context.get_history(side, index).empty()) order.push_back(index);
  }
  if (const std::vector<Index>& ranks = context.id_ranks[side]; !ranks.empty())
    std::ranges::sort(order, {}, [&](Index index) { return ranks[index]; });
  for (const Index index : context.id_order[side]) {
    if (context.get_history(side, index).empty()) order.push_back(index);
  }
  return order;
}

/// Returns each user's history group with zeroed counters.
inline std::vector<UserMetrics> make_user_metrics(const EvaluationContext& context) {
  std::vector<UserMetrics> users(context.user_count());
  for (Index user = 0; user < users.size(); ++user) users[user].group = context.find_group(user);
  return users;
}

/// Returns `users` in canonical order, and the hash of the test set.
inline PerUserMetrics make_per_user_metrics(const EvaluationContext& context,
                                            std::span<const UserMetrics> users) {
  std::vector<std::uint64_t> item_positions(context.get_count(Side::item));
  std::uint64_t position = 0;
  for (const Index item : make_canonical_order(context, Side::item)) item_positions[item] = position++;

  PerUserMetrics result{.attribute_count = context.engine.attributes(Side::item).entry_count()};
  result.users.reserve(users.size());
  for (const Index user : make_canonical_order(context, Side::user)) {
    result.users.push_back(users[user]);
    result.test_hash = mix_bits(result.test_hash + users[user].group + 1);
    for (const auto [item, value] : get_row_or_empty(context.test.seen(Side::user), user)) {
      const std::uint64_t hash =
          mix_bits((item_positions[item] << 32U) + std::bit_cast<std::uint32_t>(value));
      result.test_hash += context.is_eligible(user, item) ? hash : mix_bits(hash + 1);  // in any item order
    }
  }
  return result;
}

inline Offset count_overlap(const EvaluationContext& context) {
  Offset count = 0;
  for (Index user = 0; user < context.test.users(); ++user) {
    const Row history = context.get_history(Side::user, user);
    for (const Index item : context.test.seen(Side::user)[user].indices)
      count += history.find(item) ? 1U : 0U;
  }
  return count;
}

/// Sums the counters in user order, so that the result does not depend on the thread count.
inline Metrics aggregate_metrics(const EvaluationContext& context, std::span<const UserMetrics> users) {
  const auto compute_figures = [](const MetricSums& sums) {
    Figures<double> figures;
    for (const auto& metric : metric_definitions<double>) figures.*metric.field = metric.compute(sums);
    return figures;
  };
  std::vector<MetricSums> group_sums(context.group_count());
  for (const UserMetrics& user : users) group_sums[user.group].add(user.sums);

  const std::vector<Index>& limits = context.options.history_limits;
  MetricSums total;
  std::vector<HistoryGroup<double>> by_history;
  for (std::size_t group = 0; group < group_sums.size(); ++group) {
    total.add(group_sums[group]);
    by_history.push_back({compute_figures(group_sums[group]), group == 0 ? 0 : limits[group - 1] + 1,
                          group < limits.size() ? limits[group] : unlimited});
  }
  return {{compute_figures(total), context.options.k, std::move(by_history)},
          context.get_relevance_threshold(),
          static_cast<Offset>(total[Counter::predictions]),
          static_cast<Offset>(total[Counter::neighbour_predictions]),
          static_cast<Index>(total[Counter::lists]),
          count_overlap(context),
          std::make_shared<const PerUserMetrics>(make_per_user_metrics(context, users)),
          static_cast<Index>(total[Counter::new_user_lists])};
}

/// Sets `reach_coverage`, overall and per group, to `coverage` as a fraction of the items with a training
/// entry.
inline void set_reach_coverage(const EvaluationContext& context, const ItemCoverage& coverage,
                               Metrics& metrics) {
  double item_count = 0;
  for (Index item = 0; item < context.engine.ratings().items(); ++item) {
    item_count += context.get_history(Side::item, item).empty() ? 0 : 1;
  }
  for (std::size_t group = 0; group < coverage.by_group.size(); ++group) {
    if (const std::optional<Index> covered_count = coverage.by_group[group]) {
      metrics.by_history[group].reach_coverage = *covered_count / item_count;
      metrics.reach_coverage = coverage.overall / item_count;
    }
  }
}

/// Throws unless `a` and `b` have the same list length and history groups.
inline void require_same_layout(std::string_view function, const Metrics& a, const Metrics& b) {
  require(a.k == b.k, {.option = "k"}, "{}: the metrics must have the same k, got {} and {}", function, a.k,
          b.k);
  const auto has_same_limit = [](const auto& x, const auto& y) { return x.longest == y.longest; };
  require(std::equal(a.by_history.begin(), a.by_history.end(), b.by_history.begin(), b.by_history.end(),
                     has_same_limit),
          {.option = "history_limits"}, "{}: the metrics must have the same history_limits", function);
}

}  // namespace cfcomm::detail
