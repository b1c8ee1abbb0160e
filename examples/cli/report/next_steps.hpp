#pragma once

#include "time_sections.hpp"

namespace cfcomm::cli::report {

inline Markup render_future_advice(const FutureEvaluation& future) {
  constexpr double min_reported_share = 0.05;
  Markup advice;
  if (!future.unseen_items.empty() &&
      find_best_baseline(future.unseen_items).classify_effect() != Effect::better) {
    advice += format_markup(
        "<li>The default model does not beat every baseline in this one period. Check whether that holds in "
        "others: <code>cfcomm evaluate</code> with <code>--windows 4</code> <code>--against "
        "trending</code>.</li>");
  }
  const double user_count = static_cast<double>(future.metrics.new_users) + future.metrics.ranked_users;
  if (future.metrics.new_users > min_reported_share * user_count) {
    advice += format_markup(
        "<li>{} of the test users are new, and all get the same list. Personalise it from their session: "
        "<code>cfcomm recommend</code> with <code>--visitor FILE</code>.</li>",
        format_percent(future.metrics.new_users / user_count));
  }
  if (future.new_item_share > min_reported_share) {
    advice += format_markup(
        "<li>{} of the test entries have an item that is new, which no list can contain. Add new events "
        "often: "
        "<code>cfcomm update</code> with <code>--add FILE</code>.</li>",
        format_percent(future.new_item_share));
  }
  return advice;
}

/// Renders the advice that applies to this data.
inline Markup render_next_steps(const ReportData& data) {
  Markup advice = data.future ? render_future_advice(*data.future) : Markup{};
  if (data.timeline && data.timeline->has_repeats() && data.is_implicit()) {
    advice += format_markup(
        "<li>{} of the events are repeats, which lists exclude by default. Include them: "
        "<code>cfcomm recommend</code> with <code>--include-seen</code> or <code>--only-seen</code>.</li>",
        format_percent(data.timeline->repeat_share));
  }
  if (!data.matrix.has_times()) {
    advice += format_markup(
        "<li>The data has no times. With a time column, the default model follows trends, and this report "
        "tests it "
        "on the future.</li>");
  } else if (!data.future) {
    advice += format_markup(
        "<li>This split trains on events that are later than its test events, so the models ignore time. For "
        "the "
        "accuracy in production, use <code>--split time</code>.</li>");
  }
  if (data.is_implicit() && data.matrix.domain().event_weights.empty()) {
    advice += format_markup(
        "<li>If the events have types, weight them: <code>--event-weights "
        "view=1,cart=3,purchase=10</code>.</li>");
  }
  advice += format_markup(
      "<li>Measure what the slower preset adds: <code>cfcomm evaluate</code> with <code>--preset "
      "accurate</code> "
      "<code>--against default</code>.</li>");
  return format_markup(R"(<h2>What to try next</h2><ul class="advice">{}</ul>)", advice);
}

}  // namespace cfcomm::cli::report
