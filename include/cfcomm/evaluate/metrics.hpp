#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/evaluate/detail/metric_definitions.hpp>
#include <cfcomm/evaluate/detail/table_formatter.hpp>
#include <cfcomm/evaluate/figures.hpp>

namespace cfcomm {

/// Metrics over all users, and per history group.
template <class Value>
struct Breakdown : Figures<Value> {
  Index k = 0;                                    ///< The list length of the top-N metrics.
  std::vector<HistoryGroup<Value>> by_history{};  ///< In ascending order of history length.

  /// Returns each defined metric with its name, such as "rmse" or "ndcg@10".
  /// @param with_groups Whether to append the metrics of the groups, named like "ndcg@10[0-5]".
  std::vector<std::pair<std::string, Value>> rows(bool with_groups = true) const {
    std::vector<std::pair<std::string, Value>> result;
    const auto append_rows = [&](const Figures<Value>& figures, const std::string& suffix) {
      for (const auto& metric : detail::metric_definitions<Value>) {
        if (const auto& value = figures.*metric.field)
          result.emplace_back(metric.format_name(k) + suffix, *value);
      }
    };
    append_rows(*this, "");
    if (!with_groups) return result;
    for (const HistoryGroup<Value>& group : by_history)
      append_rows(group, fmt::format("[{}]", group.label()));
    return result;
  }
};

/// The result of `evaluate`. fmt formats it with `format_table`.
struct Metrics : Breakdown<double> {
  std::optional<double> liked{};  ///< The relevance threshold; `nullopt` if every positive count is relevant.
  Offset test_ratings = 0;        ///< The sample size of `rmse`.
  Offset reached_ratings = 0;     ///< The sample size of `reached_rmse`.
  Index ranked_users = 0;         ///< The sample size of the top-N metrics.
  Offset overlap = 0;             ///< The number of test pairs that also have a training entry.
  std::shared_ptr<const detail::PerUserMetrics> outcomes{};  ///< Opaque per-user results, for `compare`.
  Index new_users = 0;                                       ///< The sample size of the metrics of new users.

  /// Returns the sample sizes and the threshold that apply to the defined metrics, with their names.
  std::vector<std::pair<std::string, double>> basis() const;
};

/// Formats one row per metric and one column per history group, then `metrics.basis()`.
/// There is no trailing newline.
std::string format_table(const Metrics& metrics);

}  // namespace cfcomm

/// Formats `cfcomm::Metrics` as a table.
template <>
struct fmt::formatter<cfcomm::Metrics> : cfcomm::detail::TableFormatter<cfcomm::Metrics> {};

#ifndef CFCOMM_COMPILED
#include <cfcomm/evaluate/detail/metrics-inl.hpp>
#endif
