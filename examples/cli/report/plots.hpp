#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "chart.hpp"
#include "number_format.hpp"
#include "report_data.hpp"

namespace cfcomm::cli::report {

/// Plots the entry count of each user or item against its rank.
inline Chart plot_long_tail(const ReportData& data, Side side) {
  const SparseRows& rows = data.matrix.seen(side);
  std::vector<Index> sizes(rows.rows());
  for (Index row = 0; row < rows.rows(); ++row) sizes[row] = rows[row].size();
  std::sort(sizes.begin(), sizes.end(), std::greater());
  std::vector<Point> steps;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const bool is_corner = i == 0 || i + 1 == sizes.size() || sizes[i - 1] != sizes[i + 1];
    if (is_corner) steps.push_back({static_cast<double>(i + 1), static_cast<double>(sizes[i])});
  }
  Chart chart(
      Axis::make_logarithmic(fmt::format("{}, by descending count", side == Side::user ? "Users" : "Items"),
                             rows.rows()),
      Axis::make_logarithmic(
          fmt::format("{}s per {}", data.is_implicit() ? "Interaction" : "Rating", name_of(side)),
          sizes.front()));
  const LineStyle& style = side == Side::user ? styles::blue : styles::purple;
  chart.add_area(steps, style);
  const std::size_t middle = sizes.size() / 2;
  const Point median{static_cast<double>(middle + 1), static_cast<double>(sizes[middle])};
  chart.add_marker(median, style, fmt::format("median {}", name_of(side)));
  chart.add_legend_entry(fmt::format("The median {}: {}", name_of(side), format_integer(sizes[middle])),
                         style);
  return chart;
}

/// Plots the relative change in the RMSE column `error` against sparsity decay. The RMSE without links must
/// be positive.
inline Chart plot_rmse_change(const ExperimentSample& experiment, double ExperimentRow::* error,
                              std::string title, Point size = Chart::default_size) {
  struct Series {
    std::string_view name;
    LineStyle style;
    std::array<std::string_view, 3> methods;  // from no links to all of them
  };
  constexpr std::array<Series, 6> all_series{{
      {"Common neighbours", styles::blue, {"user-knn", "common-neighbours", "all-links"}},
      {"Jaccard", styles::orange, {"user-knn", "jaccard", "all-links"}},
      {"Adamic-Adar", styles::purple, {"user-knn", "adamic-adar", "all-links"}},
      {"Preferential attachment", styles::pink, {"user-knn", "preferential-attachment", "all-links"}},
      {"Random links", styles::grey, {"user-knn", "random", "all-links"}},
      {"Damped rule", styles::green, {"damped-knn", "damped-all-links"}},
  }};
  const auto make_point = [&](const ExperimentRow& row) {
    const ExperimentRow& without_links =
        experiment.find_row(row.method.starts_with("damped") ? "damped-knn" : "user-knn");
    return Point{row.sparsity_decay, 100 * (row.*error / without_links.*error - 1)};
  };
  std::vector<double> decays;
  std::vector<double> changes{0.1};
  for (const ExperimentRow& row : experiment.rows) {
    if (row.method == "two-hop") continue;
    decays.push_back(make_point(row).x);
    changes.push_back(make_point(row).y);
  }
  Chart chart(Axis::make_linear("Sparsity decay (lower: more can be predicted)", decays),
              Axis::make_linear(std::move(title), changes, "%"), size);
  chart.add_reference_line(experiment.find_row("all-links").sparsity_decay, "all links");
  chart.add_reference_line(experiment.find_row("user-knn").sparsity_decay, "no links");

  for (const auto& [name, style, methods] : all_series) {
    std::vector<Point> points;
    for (const std::string_view method : methods) {
      for (const ExperimentRow& row : experiment.rows) {
        if (row.method != method) continue;
        points.push_back(make_point(row));
        chart.add_marker(
            points.back(), style,
            fmt::format("{}, {}% of the candidates: RMSE {:.4f}", name, row.percent, row.*error));
      }
    }
    chart.add_line(points, style);
    chart.add_legend_entry(name, style, 190);
  }
  chart.add_footnote(fmt::format("With no links, RMSE is {:#.4g}; damped, {:#.4g}.",
                                 experiment.find_row("user-knn").*error,
                                 experiment.find_row("damped-knn").*error));
  return chart;
}

/// One metric of the three models, for each history length group in which it is defined.
class HistoryBreakdown {
 public:
  struct Group {
    std::string label;
    double baseline;
    Difference links;
  };

  HistoryBreakdown(const ReportData& data, std::optional<Difference> Figures<Difference>::* metric,
                   std::string name)
      : name_(std::move(name)), axis_title_(fmt::format("The user’s training {}s", data.entry_noun())) {
    for (std::size_t i = 0; i < data.links_gain.by_history.size(); ++i) {
      const HistoryGroup<Difference>& group = data.links_gain.by_history[i];
      const std::optional<Difference>& neighbours = data.neighbours_gain.by_history[i].*metric;
      const std::optional<Difference>& links = group.*metric;
      if (neighbours && links) groups_.push_back({group.label(), neighbours->before, *links});
    }
  }

  const std::string& name() const { return name_; }
  const std::vector<Group>& groups() const { return groups_; }

  /// Plots the metric of the three models as grouped bars.
  Chart plot_values(std::string_view direction) const {
    std::vector<double> values{0};
    for (const Group& group : groups_)
      values.insert(values.end(), {group.baseline, group.links.before, group.links.after});
    Chart chart(make_x_axis(), Axis::make_linear(fmt::format("{} ({} is better)", name_, direction), values));
    constexpr std::array<std::string_view, 3> models{"No neighbours", "Neighbours", "With links"};
    constexpr std::array model_styles{styles::grey, styles::blue, styles::orange};
    for (std::size_t model = 0; model < models.size(); ++model) {
      for (std::size_t i = 0; i < groups_.size(); ++i) {
        const double value = values[1 + i * models.size() + model];
        const double x = static_cast<double>(i) + 0.25 * (static_cast<double>(model) - 1);
        chart.add_bar({x, value}, 0.22, model_styles[model], fmt::format("{}: {:.4f}", models[model], value));
      }
      chart.add_legend_entry(models[model], {model_styles[model].colour, styles::square});
    }
    return chart;
  }

  /// Plots the percentage change from links, with its confidence interval. The axis spans at least ±0.1%, so
  /// that a negligible change is not magnified.
  Chart plot_changes() const {
    const auto to_percent = [](const Difference& links, double change) {
      return links.before > 0 ? 100 * change / links.before : 0;
    };
    std::vector<double> values{-0.1, 0.1};
    for (const auto& [label, baseline, links] : groups_) {
      const Interval interval = links.interval.value_or(Interval{});
      for (const double change : {links.change(), interval.low, interval.high})
        values.push_back(to_percent(links, change));
    }
    Chart chart(make_x_axis(), Axis::make_linear(fmt::format("Change in {} from links", name_), values, "%"));
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      const Difference& links = groups_[i].links;
      if (links.before == 0) continue;
      const auto x = static_cast<double>(i);
      const LineStyle style{links.interval ? styles::orange.colour : styles::grey.colour, styles::circle};
      if (links.interval)
        chart.add_error_bar(x, to_percent(links, links.interval->low),
                            to_percent(links, links.interval->high), style);
      chart.add_marker({x, to_percent(links, links.change())}, style,
                       format_signed_percent(links.change() / links.before));
    }
    chart.add_legend_entry("With 95% interval", {styles::orange.colour, styles::circle});
    if (std::any_of(groups_.begin(), groups_.end(),
                    [](const Group& group) { return !group.links.interval; })) {
      chart.add_legend_entry("Too few users for an interval", {styles::grey.colour, styles::circle});
    }
    return chart;
  }

 private:
  Axis make_x_axis() const {
    std::vector<std::string> labels;
    labels.reserve(groups_.size());
    for (const Group& group : groups_) labels.push_back(group.label);
    return Axis::make_categorical(axis_title_, labels);
  }

  std::string name_;
  std::string axis_title_;
  std::vector<Group> groups_;
};

}  // namespace cfcomm::cli::report
