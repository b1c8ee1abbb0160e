#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/describe.hpp>
#include <cfcomm/evaluate/compare.hpp>

#include "number_format.hpp"

namespace cfcomm::cli::report {

/// The classification of one metric's change.
enum class Effect : std::uint8_t {
  unknown,        ///< Too few users for a confidence interval.
  insignificant,  ///< The confidence interval contains 0.
  negligible,     ///< Significant, but below `MetricComparison::min_relative_change`.
  better,
  worse,
};

/// The change in one metric between two models.
struct MetricComparison {
  static constexpr double min_relative_change = 0.001;

  std::string label;
  Difference difference;
  bool lower_is_better = false;

  Effect classify_effect() const {
    if (!difference.interval) return Effect::unknown;
    if (!difference.is_clear()) return Effect::insignificant;
    if (std::abs(difference.change()) < min_relative_change * difference.before) return Effect::negligible;
    return (difference.change() < 0) == lower_is_better ? Effect::better : Effect::worse;
  }

  std::string_view get_css_class() const {
    const Effect effect = classify_effect();
    return effect == Effect::better ? "better" : effect == Effect::worse ? "worse" : "";
  }

  /// Returns text such as "3.2% better".
  std::string format_effect() const {
    const Effect effect = classify_effect();
    if (effect == Effect::unknown) return "too few users for an interval";
    if (effect == Effect::insignificant) return "no significant change";
    if (effect == Effect::negligible) return fmt::format("changes by under {:g}%", 100 * min_relative_change);
    const std::string_view direction = effect == Effect::better ? "better" : "worse";
    if (difference.before == 0) return std::string(direction);
    return fmt::format("{} {}", format_percent(std::abs(difference.change()) / difference.before), direction);
  }

  /// Returns text such as "0.9120 → 0.9050 (−1.1% to −0.45%)".
  std::string format_values() const {
    const auto& [before, after, interval] = difference;
    std::string values = fmt::format("{:.4f} → {:.4f}", before, after);
    if (!interval || before == 0) return values;
    return fmt::format("{} ({} to {})", values, format_signed_percent(interval->low / before),
                       format_signed_percent(interval->high / before));
  }
};

/// Returns the metrics of the summary. The set is fixed, which rules out selection by result.
inline std::vector<MetricComparison> select_metrics(const Comparison& comparison,
                                                    std::string_view entry_noun) {
  std::vector<MetricComparison> metrics;
  const auto add_metric = [&](const std::string& label, const std::optional<Difference>& difference,
                              bool lower_is_better) {
    if (difference) metrics.push_back({label, *difference, lower_is_better});
  };
  const auto& shortest = comparison.by_history.front();
  add_metric("Predicted ratings (RMSE)", comparison.rmse, true);
  add_metric(fmt::format("Top-{} lists (nDCG)", comparison.k), comparison.ndcg, false);
  add_metric(fmt::format("Lists, users with up to {}", format_count(shortest.longest, entry_noun)),
             shortest.ndcg, false);
  return metrics;
}

/// Returns the predicate of a sentence with a plural subject; empty if no metric has a confidence interval.
inline std::string_view summarize_effects(const std::vector<MetricComparison>& metrics) {
  const auto count_effect = [&](Effect effect) {
    return std::count_if(metrics.begin(), metrics.end(),
                         [&](const MetricComparison& metric) { return metric.classify_effect() == effect; });
  };
  if (count_effect(Effect::unknown) == std::ssize(metrics)) return {};
  if (count_effect(Effect::better) > 0)
    return count_effect(Effect::worse) > 0 ? "improve some metrics and worsen others" : "improve accuracy";
  return count_effect(Effect::worse) > 0 ? "reduce accuracy" : "have no significant effect on accuracy";
}

inline std::string format_accuracy_headline(const std::vector<MetricComparison>& neighbours,
                                            const std::vector<MetricComparison>& links, bool has_links) {
  if (summarize_effects(neighbours).empty()) return "There is too little data for a comparison.";
  return fmt::format("Neighbours {}. Predicted links {}.", summarize_effects(neighbours),
                     has_links ? summarize_effects(links) : "are not used");
}

/// Uses mainly the median entry counts, which determine whether neighbours exist; a low density may only
/// reflect a large catalogue.
inline std::string_view classify_sparsity(const Statistics& statistics) {
  constexpr Index short_history = 5;
  constexpr Index moderate_history = 20;
  const Index per_user = statistics.tail.user.median;
  const Index per_item = statistics.tail.item.median;
  if (statistics.density >= 0.25) return "Not sparse: at least a quarter of all pairs are known.";
  if (std::max(per_user, per_item) <= short_history)
    return "Very sparse: most users and most items have few entries.";
  if (per_user <= short_history) return "Sparse: most users have few entries.";
  if (per_item <= short_history) return "Sparse: most items have few entries.";
  if (std::min(per_user, per_item) <= moderate_history) return "Moderately sparse.";
  return "Not very sparse: most users and items have long histories.";
}

}  // namespace cfcomm::cli::report
