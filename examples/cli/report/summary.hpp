#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "markup.hpp"
#include "metric_comparison.hpp"
#include "report_data.hpp"

// The two summary sections at the top of the page.
namespace cfcomm::cli::report {

inline Markup render_sparsity_summary(const ReportData& data) {
  const auto& [users, items] = data.statistics.tail;
  return format_markup(
      R"(<section class="summary"><h2>{0}</h2><p>The median user has {1} and the median item has {2}. )"
      R"(In all, {3} of the users and {4} of the items have exactly one.</p>)"
      R"(<ul class="tiles"><li><b>{5}</b> users</li><li><b>{6}</b> items</li><li><b>{7}</b> {8}s</li>)"
      R"(<li><b>{9}</b> density</li></ul></section>)",
      classify_sparsity(data.statistics), format_count(users.median, data.entry_noun()),
      format_integer(items.median), format_percent(users.singles), format_percent(items.singles),
      format_integer(data.matrix.users()), format_integer(data.matrix.items()),
      format_integer(data.matrix.size()), data.entry_noun(), format_percent(data.statistics.density));
}

inline Markup render_metric_list(const std::vector<MetricComparison>& metrics) {
  Markup list;
  for (const MetricComparison& metric : metrics) {
    list += format_markup(R"(<li>{}: <b class="{}">{}</b><small>{}</small></li>)", metric.label,
                          metric.get_css_class(), metric.format_effect(), metric.format_values());
  }
  return format_markup("<ul>{}</ul>", list);
}

/// Describes how predicted links change the neighbour coverage of the test set.
inline Markup render_link_coverage(const ReportData& data) {
  if (data.link_count == 0)
    return format_markup(
        "The model has no predicted links, because they did not improve its validation accuracy.");
  Markup text = format_markup("The model has {} inside small communities of items.",
                              format_count(data.link_count, "predicted link"));
  if (const auto& coverage = data.links_gain.reach_recall; coverage && coverage->change() != 0) {
    text +=
        format_markup(" Neighbours covered {:.1f}% of the held-out {}s without links, and {:.1f}% with them.",
                      100 * coverage->before, data.entry_noun(), 100 * coverage->after);
  }
  return text;
}

inline Markup render_accuracy_summary(const ReportData& data) {
  const std::vector<MetricComparison> neighbours = select_metrics(data.neighbours_gain, data.entry_noun());
  const std::vector<MetricComparison> links = select_metrics(data.links_gain, data.entry_noun());
  Markup columns =
      format_markup("<div><h3>Effect of neighbours</h3>{}</div>", render_metric_list(neighbours));
  if (data.link_count > 0)
    columns += format_markup("<div><h3>Additional effect of predicted links</h3>{}</div>",
                             render_metric_list(links));
  Markup overlap_warning;
  if (data.metrics.overlap > 0 && !data.future) {
    overlap_warning =
        format_markup(R"(<p class="worse">{} of the test {}s were also in training; nDCG excludes them.</p>)",
                      format_integer(data.metrics.overlap), data.entry_noun());
  }
  return format_markup(
      R"(<section class="summary"><h2>{}</h2>{}<p>{}</p><div class="pair">{}</div>)"
      R"(<p class="muted">The default model{}, evaluated on {} held out. The baseline without neighbours uses only {}. )"
      R"(In brackets: the 95% confidence interval of the change.</p></section>)",
      format_accuracy_headline(neighbours, links, data.link_count > 0), overlap_warning,
      render_link_coverage(data), columns, std::string_view(data.matrix.has_times() ? " without times" : ""),
      format_count(data.test_count, data.entry_noun()),
      std::string_view(data.is_implicit() ? "popularity" : "biases and popularity"));
}

}  // namespace cfcomm::cli::report
