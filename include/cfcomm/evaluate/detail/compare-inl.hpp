#pragma once

#include <cstddef>

#include <cfcomm/evaluate/compare.hpp>
#include <cfcomm/evaluate/detail/aggregation.hpp>
#include <cfcomm/evaluate/detail/bootstrap.hpp>

namespace cfcomm {

CFCOMM_INLINE Comparison compare(const Metrics& before, const Metrics& after, const BootstrapOptions& options,
                                 const Execution& execution) {
  options.check();
  detail::require(before.outcomes && after.outcomes, "compare: before and after must be results of evaluate");
  detail::require_same_layout("compare", before, after);
  detail::require(before.liked == after.liked, {.option = "liked"},
                  "compare: before and after have different relevance thresholds");
  detail::require(
      before.outcomes->users.size() == after.outcomes->users.size() &&
          before.outcomes->test_hash == after.outcomes->test_hash,
      "compare: before and after differ in the training set, the test set, include_seen or only_new_items");

  const detail::PairedBootstrap bootstrap(before, after, options, execution);
  Comparison comparison{{bootstrap.compute_differences(before.by_history.size(), before, after), before.k}};
  for (std::size_t group = 0; group < before.by_history.size(); ++group) {
    const HistoryGroup<double>& first = before.by_history[group];
    comparison.by_history.push_back({bootstrap.compute_differences(group, first, after.by_history[group]),
                                     first.shortest, first.longest});
  }
  if (before.outcomes->attribute_count != after.outcomes->attribute_count) {  // the similarities differ
    comparison.intra_list_diversity.reset();
    for (HistoryGroup<Difference>& group : comparison.by_history) group.intra_list_diversity.reset();
  }
  return comparison;
}

CFCOMM_INLINE std::string format_table(const Comparison& comparison) {
  constexpr int name_width = detail::metric_name_width;
  std::string table =
      fmt::format("{:<{}}{:>10}{:>10}{:>10}  interval", "metric", name_width, "before", "after", "change");
  for (const auto& [name, difference] : comparison.rows(false)) {
    table += fmt::format("\n{:<{}}{:>10.4f}{:>10.4f}{:>+10.4f}", name, name_width, difference.before,
                         difference.after, difference.change());
    if (const auto& interval = difference.interval) {
      table += fmt::format("  {:+.4f} to {:+.4f}{}", interval->low, interval->high,
                           difference.is_clear() ? " *" : "");
    }
  }
  return table;
}

}  // namespace cfcomm
