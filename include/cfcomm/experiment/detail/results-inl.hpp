#pragma once

#include <cmath>
#include <cstddef>
#include <type_traits>
#include <vector>

#include <cfcomm/core/error.hpp>
#include <cfcomm/core/statistics.hpp>
#include <cfcomm/experiment/results.hpp>

namespace cfcomm {

CFCOMM_INLINE ExperimentSpread spread_of(const std::vector<Experiment>& runs) {
  detail::require(!runs.empty(), "spread_of: runs must not be empty");
  const std::vector<ExperimentRow>& rows = runs[0].rows;
  for (const Experiment& run : runs) {
    detail::require(run.rows.size() == rows.size(), "spread_of: each run must have {} rows, got {}",
                    rows.size(), run.rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      detail::require(run.rows[i].method == rows[i].method && run.rows[i].percent == rows[i].percent,
                      "spread_of: row {} must be {} {}% in each run, got {} {}%", i, rows[i].method,
                      rows[i].percent, run.rows[i].method, run.rows[i].percent);
    }
  }

  ExperimentSpread spread{runs[0], runs[0]};
  const auto summarise_metric = [&](auto get_metric) {
    std::vector<double> values;
    values.reserve(runs.size());
    for (const Experiment& run : runs) values.push_back(static_cast<double>(get_metric(run)));
    const auto [mean, deviation] = compute_spread(values);
    const auto set_metric = []<class Metric>(Metric& metric, double value) {
      metric = static_cast<Metric>(std::is_integral_v<Metric> ? std::round(value) : value);
    };
    set_metric(get_metric(spread.mean), mean);
    set_metric(get_metric(spread.deviation), deviation.value_or(0));
  };
  summarise_metric([](auto& run) -> auto& { return run.modularity; });
  for (const auto field : {&Experiment::communities, &Experiment::communities_of_several}) {
    summarise_metric([&](auto& run) -> auto& { return run.*field; });
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const auto field :
         {&ExperimentRow::links, &ExperimentRow::predictions, &ExperimentRow::test_pairs}) {
      summarise_metric([&](auto& run) -> auto& { return run.rows[i].*field; });
    }
    for (const auto field : {&ExperimentRow::rmse, &ExperimentRow::coverage, &ExperimentRow::sparsity_decay,
                             &ExperimentRow::recall, &ExperimentRow::precision,
                             &ExperimentRow::baseline_pairs_rmse, &ExperimentRow::all_pairs_rmse}) {
      summarise_metric([&](auto& run) -> auto& { return run.rows[i].*field; });
    }
  }
  return spread;
}

}  // namespace cfcomm
