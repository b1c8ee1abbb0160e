#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <vector>

#include <cfcomm/data/split.hpp>
#include <cfcomm/evaluate/baselines.hpp>
#include <cfcomm/evaluate/detail/baseline_terms.hpp>
#include <cfcomm/evaluate/detail/evaluator.hpp>

namespace cfcomm {
namespace detail {

inline Engine make_baseline_engine(baselines::Baseline::Kind kind, const Training& training,
                                   double half_life) {
  if (kind == baselines::Baseline::Kind::trending)
    return {training, {{std::make_shared<TrendingBaselineTerm>(training, half_life)}}};
  return {training, {{std::make_shared<HistoryBaselineTerm>(training, half_life)}}};
}

/// The candidates are multiples of the time span of the latest half of the entries, so the choice does not
/// depend on the unit of time. A tie selects the longer half-life.
inline double estimate_baseline_half_life(baselines::Baseline::Kind kind, const RatingMatrix& ratings,
                                          const Execution& execution) {
  constexpr double no_decay = std::numeric_limits<double>::infinity();
  if (!ratings.has_times()) return no_decay;
  std::vector<double> times(ratings.times().begin(), ratings.times().end());
  const auto median = times.begin() + (std::ssize(times) - 1) / 2;
  std::nth_element(times.begin(), median, times.end());
  const double span = *std::max_element(median, times.end()) - *median;
  if (span == 0) return no_decay;

  const auto [train, validation] = time_split(ratings, {.test_share = 0.1});
  const Training training(train, {}, execution);
  const EvaluationOptions options{.rating = false,
                                  .reach = false,
                                  .include_seen = kind == baselines::Baseline::Kind::history,
                                  .intra_list_diversity = false};
  double best_half_life = no_decay;
  double best_ndcg = 0;
  for (const double multiple : {no_decay, 1.0, 1.0 / 4, 1.0 / 16, 1.0 / 64, 1.0 / 256}) {
    const Engine engine = make_baseline_engine(kind, training, multiple * span);
    const double ndcg = compute_metrics(engine, {validation}, options, execution).ndcg.value_or(0);
    if (ndcg <= best_ndcg) continue;
    best_ndcg = ndcg;
    best_half_life = multiple * span;
  }
  return best_half_life;
}

}  // namespace detail

namespace baselines {

CFCOMM_INLINE Baseline::Baseline(Kind kind, const DecayOptions& options) : kind_(kind), options_(options) {
  detail::require_option(options.half_life.value_or(1) > 0, "half_life",
                         "baseline: half_life must be above 0, got {}", options.half_life.value_or(1));
}

CFCOMM_INLINE Engine Baseline::fit_engine(const RatingMatrix& ratings, const Execution& execution) const {
  detail::require(kind_ != Kind::trending || ratings.has_times(),
                  "the trending baseline needs times, but the ratings have none");
  const Training training(ratings, {}, execution);
  if (kind_ == Kind::popular) return {training, {}, {.weight = 1}};
  return detail::make_baseline_engine(kind_, training,
                                      options_.half_life
                                          ? *options_.half_life
                                          : detail::estimate_baseline_half_life(kind_, ratings, execution));
}

}  // namespace baselines
}  // namespace cfcomm
