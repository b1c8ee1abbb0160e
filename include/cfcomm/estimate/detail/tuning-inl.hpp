#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/split.hpp>
#include <cfcomm/estimate/tuning.hpp>
#include <cfcomm/evaluate/evaluate.hpp>
#include <cfcomm/predict/detail/memory_plan.hpp>

namespace cfcomm {
namespace detail {

inline void check_search_space(const SearchSpace& space) {
  for (const auto& [name, choices] : space) {
    require_option(!choices.empty(), "space", "tune: dimension {:?} has no choices", name);
    for (const Choice& choice : choices) {
      require_option(static_cast<bool>(choice.apply), "space",
                     "tune: choice {:?} of dimension {:?} has no apply function", choice.label, name);
    }
  }
}

/// Coordinate search with random restarts. Each candidate differs from the incumbent in one dimension, so it
/// reuses the incumbent's fitted stages up to the first that changed.
class PipelineSearch {
 public:
  PipelineSearch(const RatingMatrix& ratings, const AnyIds& ids, const SearchSpace& space,
                 const TuneOptions& options, const Execution& execution)
      : ids_(ids),
        space_(space),
        options_(options),
        execution_(execution),
        start_(options.start ? *options.start : make_default_start()),
        result_{start_, options.resolve_objective(ratings.feedback())},
        split_(holdout(ratings, {options.validation_share, options.seed})),
        random_(options.seed, 1) {
    sample_validation_users();
    double point_count = 1;
    for (const Dimension& dimension : space_) {
      result_.dimensions.push_back(dimension.name);
      point_count *= static_cast<double>(dimension.choices.size());
    }
    max_trial_count_ = static_cast<std::size_t>(std::min<double>(point_count, options.trials));
  }

  Tuning run() && {
    for (Point point(space_.size()); has_budget(); point = sample_point()) {
      if (!visited_.contains(point)) run_coordinate_search(point);
    }
    report_progress(result_.trials.size());
    return std::move(result_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Point = std::vector<Index>;  // the index of a choice in each dimension

  struct Candidate {
    Point point;
    double score;
    Engine engine;
    MemoryEstimate memory;
  };

  /// Without the limit, a graph would take time quadratic in the number of raters of a popular item.
  static Pipeline make_default_start() {
    constexpr Index column_limit = 2000;  // 5 times the most neighbours of the default space
    return {SimilarityGraph{similarity::Pearson{}, {.column_limit = column_limit}}, KNNPredictor{}};
  }

  void sample_validation_users() {
    if (options_.validation_limit == unlimited || split_.test.size() <= options_.validation_limit) return;
    const SparseRows& rows = split_.test.seen(Side::user);
    std::vector<bool> is_sampled(rows.rows());
    Offset entry_count = 0;
    for (const Index user : Random(options_.seed, 2).draw_permutation(rows.rows())) {
      if (entry_count >= options_.validation_limit) break;
      is_sampled[user] = true;
      entry_count += rows[user].size();
    }
    sampled_share_ = static_cast<double>(entry_count) / static_cast<double>(rows.entries());
    split_.test = RatingMatrix(rows.filtered([&](Index user, Entry) { return is_sampled[user]; }),
                               split_.test.domain());
  }

  /// Whether searching for the neighbours of each validation user is cheaper than storing the whole graph.
  bool should_search_on_demand(const Pipeline& pipeline) const {
    constexpr double max_sampled_share = 1.0 / 3;  // a stored graph serves about three trials
    return sampled_share_ <= max_sampled_share && pipeline.predictor.side == Side::user && !pipeline.links &&
           pipeline.similarity() != nullptr;
  }

  static double get_elapsed_seconds(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  }

  bool is_better(double a, double b) const { return result_.objective == Objective::rmse ? a < b : a > b; }

  bool has_budget() const {
    if (result_.trials.empty()) return true;
    return result_.trials.size() < max_trial_count_ &&
           (!options_.seconds || get_elapsed_seconds(start_time_) < *options_.seconds);
  }

  void report_progress(std::uint64_t total) const {
    if (execution_.progress) execution_.progress({"tune", result_.trials.size(), total});
  }

  Index count_choices(std::size_t dimension) const {
    return static_cast<Index>(space_[dimension].choices.size());
  }

  Point sample_point() {
    Point point(space_.size());
    for (std::size_t i = 0; i < point.size(); ++i) point[i] = random_.draw_below(count_choices(i));
    return point;
  }

  /// Stops at a point that no unvisited change in one dimension improves.
  void run_coordinate_search(const Point& start) {
    Candidate incumbent = run_trial(start, nullptr);
    for (bool improved = true; std::exchange(improved, false);) {
      for (std::size_t dimension = 0; dimension < space_.size(); ++dimension) {
        for (const Index choice : random_.draw_permutation(count_choices(dimension))) {
          Point point = incumbent.point;
          point[dimension] = choice;
          if (visited_.contains(point)) continue;
          if (!has_budget()) return;
          Candidate candidate = run_trial(point, &incumbent);
          if (!is_better(candidate.score, incumbent.score)) continue;
          incumbent = std::move(candidate);
          improved = true;
        }
      }
    }
  }

  Candidate run_trial(const Point& point, const Candidate* incumbent) {
    report_progress(max_trial_count_);
    const Clock::time_point trial_start = Clock::now();
    Pipeline pipeline = start_;
    TuningTrial trial;
    for (std::size_t dimension = 0; dimension < space_.size(); ++dimension) {
      const Choice& choice = space_[dimension].choices[point[dimension]];
      choice.apply(pipeline);
      trial.choices.push_back(choice.label);
    }

    // The caller's ratings, the validation set and the incumbent stay in memory during the trial.
    const std::array estimates{
        MemoryEstimate{.retained = estimate_training_bytes(split_.train) / (1 - options_.validation_share) +
                                   estimate_training_bytes(split_.test)},
        incumbent != nullptr ? incumbent->memory : MemoryEstimate{}, pipeline.estimate_memory(split_.train)};
    Execution execution = deduct_retained_memory(split_.train, std::span(estimates).first(2),
                                                 plan_fit(split_.train, estimates, execution_));
    execution.progress = nullptr;  // progress is reported per trial
    Engine engine = fit_pipeline(with_resolved_ids(pipeline, ids_),
                                 incumbent != nullptr ? &incumbent->engine : nullptr, execution);
    const double score = trial.score = compute_objective(engine, execution);
    trial.seconds = get_elapsed_seconds(trial_start);

    if (result_.trials.empty() || is_better(score, result_.trials[result_.best_trial].score)) {
      result_.best = std::move(pipeline);
      result_.best_trial = result_.trials.size();
    }
    result_.trials.push_back(std::move(trial));
    visited_.insert(point);
    return {point, score, std::move(engine), estimates.back()};
  }

  Engine fit_pipeline(const Pipeline& pipeline, const Engine* incumbent, const Execution& execution) const {
    const bool can_reuse = incumbent != nullptr && incumbent->profiles().biases().options == pipeline.biases;
    const Training training =
        can_reuse ? incumbent->training() : Training(Profiles(split_.train, pipeline.biases, execution));
    if (should_search_on_demand(pipeline)) {
      const std::shared_ptr<const Term> term = pipeline.fit_lazy_term(training, execution);
      term->prepare(execution);
      return {training, {{term}}};
    }
    const Term* const previous = can_reuse ? incumbent->terms()[0].term.get() : nullptr;
    return {training, {{pipeline.fit_term(training, execution, {&previous, 1})}}};
  }

  double compute_objective(const Engine& engine, const Execution& execution) const {
    const bool is_rmse = result_.objective == Objective::rmse;
    const Metrics metrics = evaluate(engine, split_.test,
                                     {.k = options_.k,
                                      .liked = options_.liked,
                                      .rating = is_rmse,
                                      .ranking = !is_rmse,
                                      .reach = false,
                                      .intra_list_diversity = false},
                                     execution);
    const std::optional<double> score = is_rmse ? metrics.rmse : metrics.ndcg;
    if (!score) {
      fail("tune: {} is undefined: none of the {} validation entries is a {}", name_of(result_.objective),
           split_.test.size(), is_rmse ? "rating" : "relevant item of a known user");
    }
    return *score;
  }

  const AnyIds& ids_;
  const SearchSpace& space_;
  const TuneOptions& options_;
  const Execution& execution_;
  Clock::time_point start_time_ = Clock::now();
  Pipeline start_;
  Tuning result_;
  Split<RatingMatrix> split_;
  double sampled_share_ = 1;  // of the held-out entries
  Random random_;
  std::size_t max_trial_count_ = 0;
  std::set<Point> visited_;
};

}  // namespace detail

CFCOMM_INLINE void TuneOptions::check() const {
  detail::require_option(trials >= 1, "trials", "tune: trials must be at least 1, got {}", trials);
  detail::require_option(seconds.value_or(0) >= 0, "seconds", "tune: seconds must be at least 0, got {}",
                         seconds.value_or(0));
  detail::require_option(validation_share > 0 && validation_share < 1, "validation_share",
                         "tune: validation_share must be above 0 and below 1, got {}", validation_share);
  detail::require_option(validation_limit >= 1, "validation_limit",
                         "tune: validation_limit must be at least 1, got {}", validation_limit);
  EvaluationOptions{.k = k, .liked = liked}.check();
  detail::check_search_space(space);
}

CFCOMM_INLINE Objective TuneOptions::resolve_objective(Feedback feedback) const {
  if (feedback != Feedback::clicks) return objective.value_or(Objective::rmse);
  detail::require_option(objective != Objective::rmse, "objective",
                         "tune: objective must be ndcg for implicit feedback, got rmse");
  return Objective::ndcg;
}

CFCOMM_INLINE Tuning search_pipelines(const RatingMatrix& ratings, const AnyIds& ids,
                                      const SearchSpace& space, const TuneOptions& options,
                                      const Execution& execution) {
  options.check();
  detail::check_search_space(space);
  return detail::PipelineSearch(ratings, ids, space, options, execution).run();
}

}  // namespace cfcomm
