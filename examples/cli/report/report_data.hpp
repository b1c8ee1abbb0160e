#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/describe.hpp>
#include <cfcomm/data/split.hpp>
#include <cfcomm/evaluate/compare.hpp>
#include <cfcomm/model/community_profiles.hpp>
#include <cfcomm/presets/fit.hpp>

#include "experiment_sample.hpp"
#include "future_evaluation.hpp"
#include "timeline.hpp"

namespace cfcomm::cli::report {

/// The user communities of the default model.
struct CommunitySummary {
  static constexpr std::size_t max_count = 12;

  std::vector<CommunityProfile<std::string>> largest{};  ///< In descending order of size.
  std::vector<std::vector<double>> similarity_sums{};    ///< For each pair in `largest`.
  std::size_t count = 0;                                 ///< Communities with at least two members.
  Index member_count = 0;                                ///< Users in those communities.
  Index user_count = 0;                                  ///< Users in the training set.
};

struct ReportOptions {
  std::uint64_t seed = 0;
  EvaluationOptions evaluation{};
  std::optional<Index> experiment_users{};  ///< By default, `estimate_max_user_count`.
};

/// The values that the report displays.
struct ReportData {
  RatingMatrix matrix{};    ///< The input before the split.
  Statistics statistics{};  ///< Of `matrix`.
  Offset train_count = 0;   ///< Entries in the training set.
  Offset test_count = 0;    ///< Entries in the test set.
  std::uint64_t seed = 0;   ///< Of the split, the models and the bootstrap.

  Metrics metrics{};             ///< Of the default model without times, as are the next four fields.
  Comparison neighbours_gain{};  ///< From biases and popularity to the default model without links.
  Comparison links_gain{};       ///< From that to the default model.
  Offset link_count = 0;         ///< Links that the default model predicted.
  CommunitySummary communities{};
  ExperimentSample experiment{};
  std::optional<Timeline> timeline{};        ///< If the input has distinct times.
  std::optional<FutureEvaluation> future{};  ///< If the test set follows the training set.

  bool is_implicit() const { return matrix.feedback() == Feedback::clicks; }

  /// The singular noun for an entry in the text.
  std::string_view entry_noun() const { return is_implicit() ? "interaction" : "rating"; }
};

inline CommunitySummary summarize_communities(const Model<std::string, std::string>& model) {
  CommunitySummary summary{.largest = community_profiles(model, {.typical = 4}),
                           .user_count = model.users().size()};
  summary.count = summary.largest.size();
  for (const auto& community : summary.largest) summary.member_count += community.size;
  summary.largest.resize(std::min(summary.count, CommunitySummary::max_count));

  const GraphTerm& term = *model.engine().graph_term(Side::user);
  const std::size_t count = summary.largest.size();
  std::vector<std::size_t> ranks(term.partition().communities(), count);
  for (std::size_t i = 0; i < count; ++i) ranks[summary.largest[i].community] = i;
  summary.similarity_sums.assign(count, std::vector<double>(count));
  for (Index user = 0; user < summary.user_count; ++user) {
    const std::size_t from = ranks[term.partition()[user]];
    for (const auto [neighbour, similarity] : term.graph()[user]) {
      const std::size_t to = ranks[term.partition()[neighbour]];
      if (from == to || from == count || to == count) continue;
      summary.similarity_sums[from][to] += similarity;
      summary.similarity_sums[to][from] += similarity;
    }
  }
  return summary;
}

/// The predicted links of the terms that contribute to a rating or a score.
inline Offset count_links(const Engine& engine) {
  Offset count = 0;
  for (const auto& [term, weights] : engine.terms()) {
    const auto* const graph_term = dynamic_cast<const GraphTerm*>(term.get());
    if (graph_term != nullptr && (weights.rating != 0 || weights.ranking != 0))
      count += graph_term->links().graph.entries();
  }
  return count;
}

/// Evaluates three nested models (baseline, with neighbours, with links) on `split.test`. They are fitted
/// without times, so that the effect of time is not attributed to neighbours.
inline ReportData compute_report(const TextRatings& ratings, const Split<TextRatings>& split,
                                 const ReportOptions& options, const Execution& execution) {
  ReportData data{ratings.matrix(), statistics(ratings.matrix()), split.train.size(), split.test.size(),
                  options.seed};
  const TextRatings train = without_times(split.train);
  const auto fit_default = [&](LinkScope links) {
    return fit(train, {.links = links, .seed = options.seed}, execution);
  };
  const auto evaluate_model = [&](const auto& model) {
    return evaluate(model, split.test, options.evaluation, execution);
  };

  data.experiment = run_sampled_experiment(split, options.experiment_users, execution);
  const auto model = fit_default(LinkScope::communities);
  data.metrics = evaluate_model(model);
  data.link_count = count_links(model.engine());
  // The blend weights are fitted jointly, so the model without links estimates its own.
  const Metrics without_links =
      data.link_count > 0 ? evaluate_model(fit_default(LinkScope::none)) : data.metrics;
  const BiasOptions& biases = model.engine().profiles().biases().options;
  const Metrics baseline = evaluate_model(Blend({}, {}, biases).fit(train, execution));
  data.neighbours_gain = compare(baseline, without_links, {.seed = options.seed}, execution);
  data.links_gain = compare(without_links, data.metrics, {.seed = options.seed}, execution);
  data.communities = summarize_communities(model);
  data.timeline = compute_timeline(ratings);
  if (const std::optional<double> cutoff_time = find_cutoff_time(split)) {
    data.future = evaluate_future(split, *cutoff_time, data.timeline && data.timeline->has_repeats(),
                                  data.metrics, options.evaluation, options.seed, execution);
  }
  return data;
}

}  // namespace cfcomm::cli::report
