#pragma once

#include <cstddef>
#include <optional>

#include <cfcomm/evaluate/cross_validation.hpp>
#include <cfcomm/evaluate/detail/aggregation.hpp>

namespace cfcomm {
namespace detail {

/// Summarises each metric over the folds that define it. Without a `group`, it takes those of all users.
inline Figures<Spread> summarise_folds(const std::vector<Metrics>& folds, std::optional<std::size_t> group) {
  Figures<Spread> summary;
  for (std::size_t i = 0; i < metric_definitions<double>.size(); ++i) {
    const auto field = metric_definitions<double>[i].field;
    std::vector<double> values;
    for (const Metrics& fold : folds) {
      if (const auto& value = group ? fold.by_history[*group].*field : fold.*field) values.push_back(*value);
    }
    if (!values.empty()) summary.*metric_definitions<Spread>[i].field = compute_spread(values);
  }
  return summary;
}

}  // namespace detail

CFCOMM_INLINE CrossValidation average(std::vector<Metrics> folds) {
  detail::require(!folds.empty(), "average: folds must not be empty");
  const Metrics& first = folds.front();
  for (const Metrics& fold : folds) detail::require_same_layout("average", first, fold);
  Breakdown<Spread> summary{detail::summarise_folds(folds, std::nullopt), first.k};
  for (std::size_t group = 0; group < first.by_history.size(); ++group) {
    summary.by_history.push_back({detail::summarise_folds(folds, group), first.by_history[group].shortest,
                                  first.by_history[group].longest});
  }
  return {std::move(summary), std::move(folds)};
}

CFCOMM_INLINE std::string format_table(const CrossValidation& validation) {
  constexpr int name_width = detail::metric_name_width;
  std::string table = fmt::format("{:<{}}{:>10}{:>11}", "metric", name_width, "mean", "deviation");
  for (const auto& [name, spread] : validation.rows(false)) {
    table += fmt::format("\n{:<{}}{:>10.4f}", name, name_width, spread.mean);
    if (spread.deviation) table += fmt::format("{:>11.4f}", *spread.deviation);
  }
  return table;
}

}  // namespace cfcomm
