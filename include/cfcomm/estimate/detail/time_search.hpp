#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/estimate/component.hpp>
#include <cfcomm/estimate/detail/blend_optimiser.hpp>
#include <cfcomm/estimate/detail/candidate_generator.hpp>
#include <cfcomm/estimate/detail/time_validation.hpp>
#include <cfcomm/estimate/settings.hpp>
#include <cfcomm/model/detail/session.hpp>
#include <cfcomm/predict/detail/rebindable_term.hpp>
#include <cfcomm/predict/knn/detail/knn_term.hpp>
#include <cfcomm/predict/temporal/repeat_purchases.hpp>
#include <cfcomm/predict/temporal/transitions.hpp>

// Estimation of the ranking blends of a time-aware model; docs/time.md describes the method.
//
// The costly item graphs are fitted once, on the events before the first window. Trends, histories and user
// neighbours advance from window to window. Each task's blend is fitted to the queries of all windows at
// once.
namespace cfcomm::detail {

/// The time that the latest half of the entries span: the unit of the candidate half-lives.
inline double compute_time_scale(const RatingMatrix& ratings) {
  return find_reference_time(ratings) - find_time_quantile(ratings, 0.5);
}

/// `components`, followed by the transitions and the repeat purchases.
inline std::vector<Component> append_time_components(std::span<const Component> components,
                                                     double transition_half_life) {
  std::vector<Component> all(components.begin(), components.end());
  all.push_back({.name = "transitions",
                 .term = BlendTerm(Transitions{.half_life = transition_half_life}),
                 .for_rating = false});
  all.push_back({.name = "repeat purchases", .term = BlendTerm(RepeatPurchases{}), .for_rating = false});
  return all;
}

class TimeSearch {
 public:
  /// With fewer validation queries, the time-blind model is the better estimate.
  static constexpr std::size_t min_query_count = 100;

  /// @param half_lives The trends' half-lives; if empty, fixed shares of `time_scale`.
  TimeSearch(const RatingMatrix& ratings, std::span<const Component> components, double time_scale,
             std::vector<double> half_lives)
      : transition_half_life_(transition_half_life_share * time_scale),
        components_(append_time_components(components, transition_half_life_)),
        half_lives_(std::move(half_lives)),
        has_repeats_(ratings.feedback() == Feedback::clicks && ratings.event_count() > ratings.size()) {
    if (half_lives_.empty()) {
      for (const double share : trend_half_life_shares) half_lives_.push_back(share * time_scale);
    }
    choose_columns(entry_half_life_share * time_scale);
  }

  /// The components with the transitions and the repeat purchases.
  std::span<const Component> get_components() const { return components_; }

  /// The approximate size of the candidate sets of `validation`.
  double estimate_set_bytes(const TimeValidation& validation) const {
    std::size_t query_count = 0;
    for (const TimeValidation::Window& window : validation.windows()) query_count += window.queries.size();
    return CandidateSet::estimate_bytes(static_cast<double>(query_count) * (has_repeats_ ? 2 : 1),
                                        candidates_per_column, columns_.size(), half_lives_.size());
  }

  /// Sets `settings.time`, and the ranking weights and the prior that apply without it.
  void estimate(const TimeValidation& validation, Settings& settings, const Execution& execution) {
    std::vector<std::shared_ptr<const Term>> terms(components_.size());
    BiasOptions biases = settings.biases;
    if (std::ranges::none_of(std::span(components_).first(get_transition_index()), may_rank_by_biases))
      biases.rounds = 0;
    for (const TimeValidation::Window& window : validation.windows()) {
      add_window(Training(validation.select_past(window, execution), biases, execution), window.queries,
                 terms, execution);
      release_free_memory();
    }
    terms.clear();

    settings.time.transition_half_life = transition_half_life_;
    for (std::size_t i = 0; i < sets_.size(); ++i) {
      const auto task = static_cast<RankingTask>(i);
      if (task == RankingTask::new_items || sets_[i].size() >= min_set_count)
        settings.time.tasks.push_back(fit_task(task, execution));
    }
    set_time_blind_weights(settings);
  }

 private:
  using Solution = BlendOptimiser::Solution;

  static constexpr std::array trend_half_life_shares{0.003, 0.015, 0.075, 0.375};
  static constexpr double entry_half_life_share = 0.16;
  static constexpr double transition_half_life_share = 0.64;
  static constexpr std::size_t candidates_per_column = 20;
  static constexpr std::size_t min_set_count = 30;
  static constexpr int step_count = 16;
  static constexpr int refit_step_count = 14;
  static constexpr double refit_step_scale = 0.7;
  static constexpr double min_weight_share = 0.05;  // of all terms; a smaller one is not worth its query time

  static constexpr double min_entry_budget = 25'000;  // per query

  static bool is_user_based(const Component& component) {
    return component.get_pipeline() != nullptr && component.get_pipeline()->predictor.side == Side::user;
  }

  static bool may_rank_by_biases(const Component& component) {
    const Pipeline* const pipeline = component.get_pipeline();
    const auto* const similarity = pipeline != nullptr ? pipeline->similarity() : nullptr;
    return component.for_ranking && (similarity == nullptr || similarity->measure().reads_biases());
  }

  static bool includes_seen(RankingTask task) {
    return task == RankingTask::all_items || task == RankingTask::session_all_items;
  }

  std::size_t get_transition_index() const { return components_.size() - 2; }
  std::size_t get_repeat_index() const { return components_.size() - 1; }

  void choose_columns(double entry_half_life) {
    const auto add_columns = [&](std::size_t component, std::initializer_list<Decay> decays) {
      for (const Decay& decay : decays) columns_.push_back({component, decay});
    };
    const std::size_t transition_index = get_transition_index();
    bool is_first_item_based = true;
    for (std::size_t i = 0; i < transition_index; ++i) {
      if (!components_[i].for_ranking) continue;
      add_columns(i, {Decay{}});
      if (is_user_based(components_[i])) {
        add_columns(i, {{.time_half_life = entry_half_life}});
      } else if (std::exchange(is_first_item_based, false)) {
        add_columns(i, {{.item_half_life = 10}, {.item_half_life = 2}});
      }
    }
    add_columns(transition_index, {{.item_half_life = 20}, {.item_half_life = 3}, {.item_half_life = 0.5}});
    if (has_repeats_)
      add_columns(get_repeat_index(), {Decay{}, {.time_half_life = entry_half_life}, {.item_half_life = 2}});
  }

  /// Adds the candidate sets of one window, and leaves in `terms` those that the next one reuses.
  void add_window(const Training& training, std::span<const TimeQuery> queries,
                  std::vector<std::shared_ptr<const Term>>& terms, const Execution& execution) {
    fit_terms(training, terms, execution);
    CandidateFeatures features(training, terms, columns_, candidates_per_column);
    features.add_time_statistics(half_lives_, execution);
    add_candidate_sets(features, queries, execution);

    const Training without_users(
        RatingMatrix(SparseRows(training.ratings().items()), training.ratings().domain()));
    for (std::size_t i = 0; i < terms.size(); ++i) {
      if (is_user_based(components_[i]) || i == get_repeat_index()) {
        terms[i] = nullptr;  // it reads the users' entries, so each window fits its own
      } else if (const auto* const term = dynamic_cast<const RebindableTerm*>(terms[i].get())) {
        terms[i] = term->rebind(without_users);
      }
    }
  }

  /// Fits the ranking terms that are null.
  void fit_terms(const Training& training, std::vector<std::shared_ptr<const Term>>& terms,
                 const Execution& execution) const {
    std::vector<const Term*> previous;
    for (std::size_t i = 0; i < components_.size(); ++i) {
      const Component& component = components_[i];
      if (!component.for_ranking || terms[i] != nullptr) continue;
      if (const Pipeline* const pipeline = component.get_pipeline(); pipeline == nullptr) {
        terms[i] = std::get<BlendTerm>(component.term).fit(training, execution, previous).term;
      } else if (pipeline->community_link_method() != nullptr) {
        terms[i] = pipeline->fit_term(training, execution, previous);
      } else if (const Pipeline knn(pipeline->graph, pipeline->predictor);
                 is_user_based(component) && knn.similarity() != nullptr) {
        terms[i] = knn.fit_lazy_term(training, execution);
      } else {
        terms[i] = fit_knn_term(knn, training, execution, {}, false);
      }
      previous.push_back(terms[i].get());
      release_free_memory();
    }
    // Last, so that the users' index does not add to the peak memory of the item terms.
    for (std::size_t i = 0; i < components_.size(); ++i) {
      if (terms[i] != nullptr && is_user_based(components_[i])) terms[i]->prepare(execution);
    }
  }

  void add_candidate_sets(const CandidateFeatures& features, std::span<const TimeQuery> queries,
                          const Execution& execution) {
    std::vector<std::array<std::optional<CandidateSet>, task_count>> sets(queries.size());
    std::vector<std::vector<Offset>> entry_counts(queries.size());
    PerWorker<CandidateGenerator> generators(execution);
    const auto generate_sets = [&](Chunk chunk) {
      CandidateGenerator& generator = generators.get(chunk.worker, features);
      for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
        using enum RankingTask;
        const auto& [user, events, relevant] = queries[i];
        const Session session(features.training.ratings(), user, events, features.reference_time);
        const Profile profile = session.make_profile(features.training.profiles());
        generator.compute_scores(profile);
        if (events.empty()) entry_counts[i] = generator.entry_counts();
        sets[i][std::to_underlying(events.empty() ? new_items : session_new_items)] =
            generator.generate(relevant, false);
        if (!has_repeats_) continue;
        sets[i][std::to_underlying(events.empty() ? all_items : session_all_items)] =
            generator.generate(relevant, true);
      }
    };
    distributed_for(execution, {"estimate", queries.size(), 32}, generate_sets,
                    make_element_transfer(sets, entry_counts));
    entry_sums_.resize(columns_.size());
    for (const std::vector<Offset>& counts : entry_counts) {
      user_query_count_ += static_cast<double>(!counts.empty());
      for (std::size_t column = 0; column < counts.size(); ++column)
        entry_sums_[column] += static_cast<double>(counts[column]);
    }
    for (auto& by_task : sets) {
      for (std::size_t task = 0; task < task_count; ++task) {
        if (std::optional<CandidateSet>& set = by_task[task]) sets_[task].push_back(std::move(*set));
      }
    }
  }

  const DecayedComponent& get_column(const ScoreAddend& addend) const {
    return columns_[addend.feature_column - CandidateSet::first_score];
  }

  bool is_repeat_term(const ScoreAddend& addend) const {
    return addend.kind == AddendKind::term && get_column(addend).component_index == get_repeat_index();
  }

  /// Repeat purchases do not take part: they lead a list, but its new items still need the other terms.
  void remove_small_terms(Solution& solution) const {
    const auto is_removable = [&](const ScoreAddend& addend) {
      return addend.kind == AddendKind::term && !is_repeat_term(addend);
    };
    double total = 0;
    double max = 0;
    for (const ScoreAddend& addend : solution.addends) {
      if (!is_removable(addend)) continue;
      total += std::exp(addend.weight.offset);
      max = std::max(max, std::exp(addend.weight.offset));
    }
    std::erase_if(solution.addends, [&](const ScoreAddend& addend) {
      return is_removable(addend) && std::exp(addend.weight.offset) < std::min(min_weight_share * total, max);
    });
  }

  /// Removes the terms with the least weight per entry, until a mean query reads no more entries than the
  /// first two components do without decay, or `min_entry_budget`.
  void limit_query_cost(Solution& solution) const {
    double budget = 0;
    for (std::size_t column = 0, count = 0; column < columns_.size() && count < 2; ++column) {
      if (columns_[column].decay != Decay{}) continue;
      budget += entry_sums_[column];
      ++count;
    }
    budget = std::max(budget, min_entry_budget * user_query_count_);
    const auto get_cost = [&](const ScoreAddend& addend) {
      return addend.kind == AddendKind::term ? entry_sums_[addend.feature_column - CandidateSet::first_score]
                                             : 0;
    };
    const auto get_cost_per_weight = [&](const ScoreAddend& addend) {
      return get_cost(addend) * std::exp(-addend.weight.offset);
    };
    double cost = 0;
    for (const ScoreAddend& addend : solution.addends) cost += get_cost(addend);
    while (cost > budget) {
      const auto worst = std::ranges::max_element(solution.addends, {}, get_cost_per_weight);
      if (get_cost(*worst) == cost) return;  // the only term
      cost -= get_cost(*worst);
      solution.addends.erase(worst);
    }
  }

  TaskSettings fit_task(RankingTask task, const Execution& execution) const {
    const std::vector<CandidateSet>& sets = sets_[std::to_underlying(task)];
    BlendOptimiser optimiser(sets, columns_.size(), execution, half_lives_.size());
    Solution solution = optimiser.make_initial_solution();
    if (!includes_seen(task))
      std::erase_if(solution.addends, [&](const ScoreAddend& addend) { return is_repeat_term(addend); });
    if (sets.size() >= min_set_count) {
      solution = optimiser.optimise(std::move(solution), step_count);
      remove_small_terms(solution);
      if (task == RankingTask::new_items || task == RankingTask::all_items) limit_query_cost(solution);
      solution = optimiser.optimise(std::move(solution), refit_step_count, refit_step_scale);
    }
    return make_task_settings(task, optimiser, solution);
  }

  TaskSettings make_task_settings(RankingTask task, const BlendOptimiser& optimiser,
                                  Solution solution) const {
    double total = 0;  // makes the first score of a typical list about 1
    double log_term_factor = 0;
    for (const ScoreAddend& addend : solution.addends) {
      if (addend.kind == AddendKind::momentum) {
        log_term_factor -= addend.weight.offset * addend.centre;
      } else {
        total += std::exp(addend.weight.offset);
      }
    }
    TaskSettings settings{task};
    std::vector<Trend>& trends = settings.prior.trends;
    for (ScoreAddend& addend : solution.addends) {
      if (!optimiser.has_varying_appeal()) addend.weight.appeal = 0;
      const auto [offset, popularity, history, appeal] = optimiser.unstandardise(addend);
      switch (addend.kind) {
        case AddendKind::prior:
          settings.prior.weight = std::exp(offset) / total;
          settings.prior.exponent = 1 + popularity;
          break;
        case AddendKind::term:
          settings.terms.push_back({components_[get_column(addend).component_index].name,
                                    {0, std::exp(offset + log_term_factor) / total, popularity, history,
                                     get_column(addend).decay}});
          settings.prior.appeal = appeal;
          break;
        case AddendKind::trend:
          trends.push_back(
              {half_lives_[trends.size()], std::exp(offset + log_term_factor) / total, 1 + popularity});
          break;
        case AddendKind::momentum:
          trends.back().momentum = offset;
          break;
      }
    }
    return settings;
  }

  /// Gives each term the weights of its first use in the task `new_items`, without decay and trends.
  void set_time_blind_weights(Settings& settings) const {
    const TaskSettings& task = settings.time.tasks.front();
    settings.prior = task.prior;
    settings.prior.trends.clear();
    bool has_ranking_term = false;
    for (TermSettings& term : settings.terms) {
      const auto use = std::ranges::find(task.terms, term.name, &TermSettings::name);
      if (use == task.terms.end()) continue;
      term.weights = {term.weights.rating, use->weights.ranking, use->weights.popularity_exponent,
                      use->weights.history_exponent};
      has_ranking_term = true;
    }
    const std::size_t first = columns_.front().component_index;
    if (!has_ranking_term && first < settings.terms.size())
      settings.terms[first].weights.ranking = 1;  // for audience
  }

  static constexpr std::size_t task_count = 4;

  double transition_half_life_;
  std::vector<Component> components_;
  std::vector<double> half_lives_;
  bool has_repeats_;
  std::vector<DecayedComponent> columns_;
  std::vector<double> entry_sums_;  // by column, over the queries without a session
  double user_query_count_ = 0;
  std::array<std::vector<CandidateSet>, task_count> sets_;
};

}  // namespace cfcomm::detail
