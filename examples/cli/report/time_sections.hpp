#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/read_tables.hpp>

#include "chart.hpp"
#include "report_data.hpp"

// The sections for data with times. Each is empty if it has nothing to show.
namespace cfcomm::cli::report {

inline Markup render_item(const std::string& id, const Labels& titles) {
  const std::string_view title = titles.find(id);
  return format_markup("<bdi>{}</bdi>", title.empty() ? id : title);
}

/// Returns the baseline with the highest nDCG. `comparisons` must not be empty.
inline const MetricComparison& find_best_baseline(const std::vector<MetricComparison>& comparisons) {
  return *std::ranges::max_element(comparisons, {},
                                   [](const MetricComparison& metric) { return metric.difference.before; });
}

/// Renders the nDCG of the default model and of each of `others` as horizontal bars.
inline Markup render_ndcg_bars(std::string_view heading, const std::vector<MetricComparison>& others) {
  const double own = others.front().difference.after;
  const double max = std::max({own, find_best_baseline(others).difference.before, 1e-9});
  const auto render_bar = [&](std::string_view label, double value, LineStyle style, const Markup& note) {
    return format_markup(
        R"(<li>{} <b>{:.4f}</b><div class="bar" style="width:{:.1f}%;background:{}"></div>{}</li>)", label,
        value, 100 * value / max, style.colour, note);
  };
  Markup bars = render_bar("The default model", own, styles::blue, {});
  for (const MetricComparison& other : others) {
    bars += render_bar(other.label, other.difference.before, styles::grey,
                       format_markup(R"(<small>The default model: <span class="{}">{}</span></small>)",
                                     other.get_css_class(), other.format_effect()));
  }
  return format_markup(R"(<div><h3>{}</h3><ul class="bars">{}</ul></div>)", heading, bars);
}

inline std::string format_baseline_headline(const MetricComparison& best_baseline) {
  switch (best_baseline.classify_effect()) {
    case Effect::better:
      return "For unseen items, the default model beats every baseline.";
    case Effect::worse:
      return fmt::format("For unseen items, the baseline “{}” beats the default model.", best_baseline.label);
    case Effect::unknown:
      return "There are too few test users to compare the default model with the baselines.";
    case Effect::insignificant:
    case Effect::negligible:
      break;
  }
  return fmt::format("For unseen items, the default model ties with the baseline “{}”.", best_baseline.label);
}

inline Markup render_baseline_summary(const ReportData& data) {
  if (!data.future || data.future->unseen_items.empty()) return {};
  const FutureEvaluation& future = *data.future;
  std::vector<MetricComparison> others = future.unseen_items;
  if (future.time_effect) others.insert(others.begin(), *future.time_effect);
  Markup columns = render_ndcg_bars("Items that are new to the user", others);
  if (!future.all_items.empty())
    columns += render_ndcg_bars("All items, including repeats", future.all_items);
  Markup new_users;
  if (const auto& ndcg = future.metrics.new_user_ndcg) {
    new_users = format_markup(" Apart from them, nDCG is {:.4f} for the {} without training events.", *ndcg,
                              format_count(future.metrics.new_users, "user"));
  }
  return format_markup(
      R"(<section class="summary"><h2>{}</h2><p>The models were fitted to the events before {}, and tested on the )"
      R"(later ones. The bars show nDCG@{} for {}.{}</p><div class="pair">{}</div>)"
      R"(<p class="muted">Popular lists the top items of all time, and Trending those of the recent past.{}</p></section>)",
      format_baseline_headline(find_best_baseline(future.unseen_items)), format_timestamp(future.cutoff_time),
      future.metrics.k, format_count(future.metrics.ranked_users, "returning user"), new_users, columns,
      std::string_view(future.all_items.empty() ? "" : " History lists the user’s own items."));
}

/// Creates a chart over the time bins, with the start of the test period, whose y axis covers 0 and `max`.
inline Chart make_time_chart(const ReportData& data, const TimeBins& bins, std::string title, double max,
                             std::string_view unit = "") {
  Axis time_axis{"Time", bins.start, bins.get_start(bins.count)};
  for (const std::size_t tenth : {1UZ, 5UZ, 9UZ}) {
    const double time = bins.get_start(bins.count * tenth / 10);
    const std::string text = format_timestamp(time);
    time_axis.ticks.push_back({time, !is_calendar_time(time)   ? fmt::format("{:.6g}", time)
                                     : bins.width >= 24 * 3600 ? text.substr(0, 10)
                                     : text.size() > 10        ? text.substr(5, 5) + " " + text.substr(11, 5)
                                                               : text.substr(5) + " 00:00"});
  }
  Chart chart(std::move(time_axis), Axis::make_linear(std::move(title), std::array{0.0, max}, unit));
  if (data.future && data.future->cutoff_time <= bins.get_start(bins.count))
    chart.add_reference_line(data.future->cutoff_time, "test");
  return chart;
}

/// The percentage of the events that `counts` are, for each bin with enough events to estimate it.
inline std::vector<Point> compute_share_points(const Timeline& timeline, const std::vector<double>& counts) {
  const double min_event_count = std::ranges::max(timeline.event_counts) / 20;
  std::vector<Point> points;
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    if (timeline.event_counts[bin] > min_event_count)
      points.push_back({timeline.bins.get_centre(bin), 100 * counts[bin] / timeline.event_counts[bin]});
  }
  return points;
}

inline double find_max_y(const std::vector<Point>& points) {
  return std::ranges::max(points, {}, &Point::y).y;
}

inline Markup render_activity_figure(const ReportData& data, const Timeline& timeline) {
  const TimeBins& bins = timeline.bins;
  Chart chart = make_time_chart(data, bins, fmt::format("Events per {}", bins.unit),
                                std::ranges::max(timeline.event_counts));
  for (std::size_t bin = 0; bin < bins.count; ++bin) {
    const double count = timeline.event_counts[bin];
    const bool is_test = data.future && bins.get_centre(bin) >= data.future->cutoff_time;
    chart.add_bar({bins.get_centre(bin), count}, 0.85 * bins.width, is_test ? styles::orange : styles::blue,
                  fmt::format("From {}: {:.0f}", format_timestamp(bins.get_start(bin)), count));
  }
  return render_figure(chart, format_markup("{} in all.", format_count(data.matrix.event_count(), "event")));
}

inline Markup render_trend_figure(const ReportData& data, const Timeline& timeline, const Labels& titles) {
  if (timeline.recent_items.empty()) return {};
  constexpr std::array<LineStyle, Timeline::plotted_count> item_styles{styles::blue, styles::orange,
                                                                       styles::purple, styles::green};
  std::vector<std::vector<Point>> lines;
  double max = 0;
  for (const Timeline::ItemSeries& item : timeline.recent_items)
    max = std::max(max, find_max_y(lines.emplace_back(compute_share_points(timeline, item.event_counts))));
  Chart chart =
      make_time_chart(data, timeline.bins, "Share of the events, for the latest top items", max, "%");
  Markup legend;  // in HTML, because titles need line wrapping
  for (std::size_t i = 0; i < lines.size(); ++i) {
    chart.add_line(lines[i], item_styles[i]);
    legend += format_markup(R"(<span class="key" style="border-color:{}">{}</span> )", item_styles[i].colour,
                            render_item(timeline.recent_items[i].id, titles));
  }
  return render_figure(
      chart, format_markup(
                 "{}<br>Of the top {} items in the last tenth of the period, {} not in the all-time top {}.",
                 legend, timeline.recent_top_count,
                 fmt::format("{} {}", timeline.rising_count, timeline.rising_count == 1 ? "is" : "are"),
                 Timeline::top_count));
}

inline Markup render_repeat_figure(const ReportData& data, const Timeline& timeline) {
  if (!timeline.has_repeats()) return {};
  const std::vector<Point> points = compute_share_points(timeline, timeline.repeat_counts);
  Chart chart = make_time_chart(data, timeline.bins, "Repeat share", find_max_y(points), "%");
  chart.add_area(points, styles::green);
  return render_figure(chart,
                       format_markup("In {} of the events, the user returns to an item of an earlier event.",
                                     format_percent(timeline.repeat_share)));
}

inline Markup render_timeline_section(const ReportData& data, const Labels& titles) {
  if (!data.timeline) return {};
  return format_markup(R"(<h2>Activity and trends</h2><div class="pair">{}{}{}</div>)",
                       render_activity_figure(data, *data.timeline),
                       render_trend_figure(data, *data.timeline, titles),
                       render_repeat_figure(data, *data.timeline));
}

inline Markup render_sample_section(const ReportData& data, const Labels& titles) {
  if (!data.future || data.future->samples.empty()) return {};
  Markup cards;
  for (const SampleList& sample : data.future->samples) {
    Markup latest;
    for (const std::string& item : sample.latest_items)
      latest += format_markup("<li>{}</li>", render_item(item, titles));
    Markup listed;
    for (const auto& [item, is_hit] : sample.listed_items) {
      listed += format_markup(
          "<li>{}{}</li>", render_item(item, titles),
          is_hit ? format_markup(R"(<small class="better">in the test period</small>)") : Markup{});
    }
    cards += format_markup(
        "<li><h3>User <bdi>{}</bdi> <small>{}</small></h3><h4>Latest "
        "items</h4><ul>{}</ul><h4>Recommended</h4><ul>{}</ul></li>",
        sample.user, format_count(sample.history_size, "item"), latest, listed);
  }
  return format_markup(
      R"(<h2>Sample lists</h2><p>The default model’s lists at the start of the test period. The users are selected )"
      R"(by history length, not by hits.</p><ol class="communities">{}</ol>)",
      cards);
}

}  // namespace cfcomm::cli::report
