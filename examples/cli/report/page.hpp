#pragma once

#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include <cfcomm/data/read_tables.hpp>

#include "community_map.hpp"
#include "next_steps.hpp"
#include "plots.hpp"
#include "style_sheet.hpp"
#include "summary.hpp"

namespace cfcomm::cli::report {

/// Renders a table inside a collapsed <details> element.
inline Markup render_collapsed_table(std::initializer_list<std::string_view> columns, const Markup& rows) {
  Markup header;
  for (const std::string_view column : columns) header += format_markup("<th>{}</th>", column);
  return format_markup(
      R"(<details><summary>Data table</summary><div class="scrollable"><table><tr>{}</tr>{}</table></div></details>)",
      header, rows);
}

inline Markup render_long_tail_section(const ReportData& data) {
  Markup figures;
  for (const Side side : {Side::user, Side::item}) {
    const Tail& tail = data.statistics.tail[side];
    figures += render_figure(
        plot_long_tail(data, side),
        format_markup("The top 20% of the {}s have {} of the {}s; the maximum is {}.", name_of(side),
                      format_percent(tail.head_share), data.entry_noun(), format_integer(tail.most)));
  }
  return format_markup(
      R"(<h2>The long tail</h2><p>Two users can be compared only on items that both have. The further a curve falls, )"
      R"(the more pairs have nothing in common. Both scales are logarithmic.</p><div class="pair">{}</div>)",
      figures);
}

inline Markup render_community_card(const CommunityProfile<std::string>& community, std::size_t rank,
                                    const Labels& titles) {
  Markup items;
  for (const Typical<std::string>& item : community.typical) {
    items += format_markup("<li>{}<small>{}</small></li>", render_item(item.id, titles),
                           format_percent(static_cast<double>(item.fans) / community.size));
  }
  if (community.typical.empty()) items = format_markup("<li><small>No typical items.</small></li>");
  return format_markup(
      R"(<li><h3><span class="badge" style="background:{}">{:c}</span>{} <small>{} cohesion</small></h3><ul>{}</ul></li>)",
      get_community_colour(rank), 'A' + static_cast<int>(rank), format_count(community.size, "user"),
      format_percent(community.cohesion), items);
}

inline Markup render_communities_section(const CommunitySummary& communities, const Labels& titles) {
  if (communities.largest.empty()) return {};
  Markup cards;
  for (std::size_t i = 0; i < communities.largest.size(); ++i)
    cards += render_community_card(communities.largest[i], i, titles);
  const bool has_more = communities.count > communities.largest.size();
  return format_markup(
      R"(<h2>Communities</h2><p>{} of the {} training users fall into {} {}{}.</p>)"
      R"(<figure class="map">{}<figcaption>Area is proportional to size, above a minimum. Line width is proportional )"
      R"(to the summed similarity between two communities.</figcaption></figure><ol class="communities">{}</ol>)"
      R"(<p class="muted">Each list has the typical items of a community, with the fraction of its members who )"
      R"(like them. Cohesion is the fraction of the members’ edge weight that is internal.</p>)",
      format_integer(communities.member_count), format_integer(communities.user_count),
      format_integer(communities.count),
      std::string_view(communities.count == 1 ? "community" : "communities"),
      has_more ? format_markup("; these are the {} largest", communities.largest.size()) : Markup{},
      render_community_map(communities), cards);
}

inline Markup render_experiment_table(const ExperimentSample& experiment) {
  const auto format_metric = [](double value) {
    return std::isfinite(value) ? fmt::format("{:.4f}", value) : "–";
  };
  Markup rows;
  for (const ExperimentRow& row : experiment.rows) {
    rows += format_markup("<tr><td>{}<td>{}%<td>{}<td>{}<td>{}<td>{}<td>{}</tr>", row.method, row.percent,
                          format_integer(row.links), format_metric(row.sparsity_decay),
                          format_metric(row.all_pairs_rmse), format_metric(row.rmse),
                          format_integer(row.test_pairs));
  }
  return render_collapsed_table(
      {"Method", "Links kept", "Links", "Sparsity decay", "RMSE, all", "RMSE, covered", "Ratings covered"},
      rows);
}

inline Chart plot_overall_rmse(const ExperimentSample& experiment, Point size = Chart::default_size) {
  return plot_rmse_change(experiment, &ExperimentRow::all_pairs_rmse,
                          "Change in RMSE from links, over all test ratings", size);
}

inline Markup render_experiment_section(const ReportData& data) {
  const ExperimentSample& experiment = data.experiment;
  if (!experiment.is_plottable()) return {};
  Markup section = format_markup("<h2>Coverage and error of predicted links</h2>");
  if (experiment.user_count > 0 && experiment.user_count < data.communities.user_count) {
    section += format_markup(
        R"(<p class="muted">On a sample of {} of the {} training users, which is sparser than the whole. )"
        R"(<code>--experiment-users all</code> uses all users.</p>)",
        format_integer(experiment.user_count), format_integer(data.communities.user_count));
  }
  const auto format_change = [&](std::string_view from, std::string_view to, double ExperimentRow::* field) {
    const double before = experiment.find_row(from).*field;
    const double after = experiment.find_row(to).*field;
    return format_markup("from {:#.4g} to {:#.4g} (<b>{}</b>)", before, after,
                         format_signed_percent(after / before - 1));
  };
  section += format_markup(
      "<p>This is the original method of Bessa, Laender, Veloso and Ziviani, which is simpler than the "
      "default model: Pearson neighbours, and the best 10, 20, 30, 40, 50 or 100% of each community’s "
      "candidate links. Sparsity decay is the fraction of known ratings among all that are known or can be "
      "predicted.</p>"
      "<p>Here all links change sparsity decay {} and RMSE {}. Under the damped rule, which "
      "shrinks predictions with little support, RMSE changes {}. Each line below starts from its own RMSE "
      "without links.</p>",
      format_change("user-knn", "all-links", &ExperimentRow::sparsity_decay),
      format_change("user-knn", "all-links", &ExperimentRow::all_pairs_rmse),
      format_change("damped-knn", "damped-all-links", &ExperimentRow::all_pairs_rmse));
  Markup figures =
      render_figure(plot_overall_rmse(experiment), format_markup("Every point uses the same test ratings."));
  if (experiment.find_row("user-knn").rmse > 0 && experiment.find_row("damped-knn").rmse > 0) {
    figures += render_figure(
        plot_rmse_change(experiment, &ExperimentRow::rmse, "Change in RMSE, over the covered ratings"),
        format_markup("The paper’s measure: each point uses different test ratings, from {} to {} of them.",
                      format_integer(experiment.find_row("user-knn").test_pairs),
                      format_integer(experiment.find_row("all-links").test_pairs)));
  }
  return section +=
         format_markup(R"(<div class="pair">{}</div>{})", figures, render_experiment_table(experiment));
}

inline Markup render_history_section(const ReportData& data) {
  Markup figures;
  Markup rows;
  const auto add_metric = [&](const HistoryBreakdown& metric, std::string_view direction) {
    if (metric.groups().empty()) return;
    figures += format_markup(R"(<div class="pair">{}{}</div>)", render_figure(metric.plot_values(direction)),
                             data.link_count > 0 ? render_figure(metric.plot_changes()) : Markup{});
    for (const auto& [label, baseline, links] : metric.groups()) {
      rows += format_markup("<tr><td>{}<td>{}<td>{:.4f}<td>{:.4f}<td>{:.4f}<td>{}</tr>", metric.name(), label,
                            baseline, links.before, links.after,
                            links.interval
                                ? fmt::format("{:+.5f} to {:+.5f}", links.interval->low, links.interval->high)
                                : "–");
    }
  };
  add_metric(HistoryBreakdown(data, &Figures<Difference>::ndcg, fmt::format("nDCG@{}", data.metrics.k)),
             "higher");
  add_metric(HistoryBreakdown(data, &Figures<Difference>::rmse, "RMSE"), "lower");
  if (rows.source.empty()) return {};
  return format_markup(
      "<h2>Accuracy by history length</h2><p>The default model’s accuracy by the user’s number of training "
      "entries. If an interval contains 0, the change is not "
      "significant.</p>{}{}",
      figures,
      render_collapsed_table(
          {"Metric", "History", "No neighbours", "Neighbours", "With links", "Interval of the change"},
          rows));
}

inline Markup render_footer(const ReportData& data) {
  const std::optional<double>& liked = data.metrics.liked;
  return format_markup(
      "<footer><p>Generated by cfcomm with seed {}. The models were fitted to {} and evaluated on {}. RMSE "
      "is the root mean squared error of the predicted ratings. nDCG is 1 for a list that has all of a "
      "user’s held-out items{} at its top, and 0 for one that has none; it is averaged over {}. Confidence "
      "intervals come from a bootstrap over users. A change counts as better or worse only if its interval "
      "excludes 0 and it is at least {:g}%.</p></footer>",
      data.seed, format_count(data.train_count, data.entry_noun()), format_integer(data.test_count),
      liked ? format_markup(" of value {:g} or more", *liked) : Markup{},
      format_count(data.metrics.ranked_users, "user"), 100 * MetricComparison::min_relative_change);
}

/// Renders the report. Its Content-Security-Policy forbids scripts and network requests.
inline Markup render_page(const ReportData& data, std::string_view file_name, const Labels& titles) {
  Markup sections;
  for (const Markup& section :
       {render_baseline_summary(data), render_sparsity_summary(data), render_accuracy_summary(data),
        render_timeline_section(data, titles), render_sample_section(data, titles),
        render_long_tail_section(data), render_communities_section(data.communities, titles),
        render_experiment_section(data), render_history_section(data), render_next_steps(data)}) {
    if (!section.source.empty()) sections += format_markup("{}\n", section);
  }
  return format_markup(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}: cfcomm report</title><style>{1}</style></head>
<body><header><small>cfcomm report on <bdi>{0}</bdi></small>
<h1>{2}</h1></header>
<main>{3}</main>
{4}</body></html>
)",
      file_name, Markup{std::string(style_sheet)},
      std::string_view(data.timeline ? "Accuracy, trends and sparsity" : "Sparsity and accuracy"), sections,
      render_footer(data));
}

/// Renders RMSE against sparsity decay as an SVG file, with a text colour that suits light and dark themes.
inline Markup render_standalone_plot(const ExperimentSample& experiment) {
  constexpr Point size{600, 330};
  return format_markup("{}\n",
                       plot_overall_rmse(experiment, size)
                           .render(format_markup(R"( width="{:.0f}" color="#747e8a")", 1.15 * size.x)));
}

}  // namespace cfcomm::cli::report
