#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/split.hpp>
#include <cfcomm/evaluate/baselines.hpp>
#include <cfcomm/evaluate/compare.hpp>
#include <cfcomm/presets/fit.hpp>

#include "metric_comparison.hpp"
#include "model_io.hpp"
#include "timeline.hpp"

namespace cfcomm::cli::report {

/// One user's latest training items, and the default model's list for them.
struct SampleList {
  static constexpr Index length = 5;

  std::string user;
  Index history_size = 0;
  std::vector<std::string> latest_items{};
  std::vector<std::pair<std::string, bool>> listed_items{};  ///< With whether the test set has the pair.
};

/// The default model beside the baselines, on a test set that follows the training set.
struct FutureEvaluation {
  double cutoff_time = 0;                         ///< Of the first test event.
  Metrics metrics{};                              ///< Of the default model, for unseen items.
  std::vector<MetricComparison> unseen_items{};   ///< nDCG, from each baseline to the default model.
  std::vector<MetricComparison> all_items{};      ///< Likewise with `include_seen`; empty without repeats.
  std::optional<MetricComparison> time_effect{};  ///< nDCG, from the time-blind to the default model.
  double new_item_share = 0;  ///< Of the test entries: those whose item is not in training.
  std::vector<SampleList> samples{};
};

/// The time of the first test event, if no training event is later and the times are not all equal.
inline std::optional<double> find_cutoff_time(const Split<TextRatings>& split) {
  if (!split.train.matrix().has_times() || split.train.matrix().is_random_part() ||
      !split.test.matrix().has_times())
    return std::nullopt;
  const auto [train_first, train_last] = find_time_range(split.train.matrix());
  const double test_first = find_time_range(split.test.matrix()).first;
  return train_first < train_last && train_last <= test_first ? std::optional(test_first) : std::nullopt;
}

/// Selects the test users at the quartiles of the history length, regardless of their hits.
inline std::vector<SampleList> make_sample_lists(const TextModel& model, const Split<TextRatings>& split) {
  const RatingMatrix& train = split.train.matrix();
  std::vector<std::pair<Index, Index>> users;  // history size, index
  for (const std::string& id : split.test.users().ids()) {
    if (const Index user = split.train.users().find(id); user != no_index)
      users.emplace_back(train.seen(Side::user)[user].size(), user);
  }
  std::sort(users.begin(), users.end());
  const std::size_t count = std::min<std::size_t>(users.size(), 3);
  std::vector<SampleList> samples;
  std::vector<Event> events;
  for (std::size_t i = 1; i <= count; ++i) {
    const auto [history_size, user] = users[i * users.size() / (count + 1)];
    SampleList& sample = samples.emplace_back(split.train.users()[user], history_size);
    train.get_events_by_time(user, events);
    for (; !events.empty() && sample.latest_items.size() < SampleList::length; events.pop_back()) {
      const std::string& item = split.train.items()[events.back().item];
      if (!std::ranges::contains(sample.latest_items, item)) sample.latest_items.push_back(item);
    }
    for (const auto& pick : model.recommend(sample.user, {.count = SampleList::length}))
      sample.listed_items.emplace_back(pick.item, split.test.find(sample.user, pick.item).has_value());
  }
  return samples;
}

/// `time_blind` has the metrics of the default model without times, from `options`.
inline FutureEvaluation evaluate_future(const Split<TextRatings>& split, double cutoff_time, bool has_repeats,
                                        const Metrics& time_blind, EvaluationOptions options,
                                        std::uint64_t seed, const Execution& execution) {
  options.rating = options.reach = false;
  const auto compare_ndcg = [&](std::string_view label, const Metrics& before, const Metrics& after) {
    return compare(before, after, {.seed = seed}, execution).ndcg.transform([&](const Difference& ndcg) {
      return MetricComparison{std::string(label), ndcg};
    });
  };
  std::vector<std::pair<std::string_view, TextModel>> baseline_models{
      {"Popular", baselines::popular().fit(split.train, execution)},
      {"Trending", baselines::trending().fit(split.train, execution)}};
  const auto compare_with_baselines = [&](const Metrics& metrics) {
    std::vector<MetricComparison> comparisons;
    for (const auto& [label, baseline] : baseline_models) {
      if (const auto comparison =
              compare_ndcg(label, evaluate(baseline, split.test, options, execution), metrics))
        comparisons.push_back(*comparison);
    }
    return comparisons;
  };

  const TextModel model = fit(split.train, {.seed = seed}, execution);
  FutureEvaluation result{cutoff_time, evaluate(model, split.test, options, execution)};
  result.unseen_items = compare_with_baselines(result.metrics);
  result.time_effect = compare_ndcg("The default model without times", time_blind, result.metrics);
  if (has_repeats) {
    options.include_seen = true;
    baseline_models.emplace_back("History", baselines::history().fit(split.train, execution));
    result.all_items = compare_with_baselines(evaluate(model, split.test, options, execution));
  }
  for (Index item = 0; item < split.test.items().size(); ++item) {
    if (model.items().find(split.test.items()[item]) == no_index)
      result.new_item_share += split.test.matrix().seen(Side::item)[item].size();
  }
  result.new_item_share /= static_cast<double>(split.test.size());
  result.samples = make_sample_lists(model, split);
  return result;
}

}  // namespace cfcomm::cli::report
