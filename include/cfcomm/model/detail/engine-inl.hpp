#pragma once

#include <algorithm>
#include <numeric>

#include <cfcomm/model/detail/item_norms.hpp>
#include <cfcomm/model/detail/item_scores.hpp>
#include <cfcomm/model/engine.hpp>

namespace cfcomm {
namespace detail {

inline std::vector<WeightedTerm> select_terms(std::span<const WeightedTerm> terms, const TaskBlend& task) {
  std::vector<WeightedTerm> selected;
  for (const auto& [index, weights] : task.terms) {
    require_option(index < terms.size(), "term_index",
                   "a task's term_index must be below the term count {}, got {}", terms.size(), index);
    selected.push_back({terms[index].term, weights});
  }
  return selected;
}

/// The distinct half-lives of the trends of `prior` and of `tasks`, in ascending order.
inline std::vector<double> collect_half_lives(const PopularityPrior& prior,
                                              std::span<const TaskBlend> tasks) {
  std::vector<Trend> trends = prior.trends;
  for (const TaskBlend& task : tasks) trends.append_range(task.prior.trends);
  std::vector<double> half_lives;
  for (const Trend& trend : trends) {
    trend.check();
    if (!std::ranges::contains(half_lives, trend.half_life)) half_lives.push_back(trend.half_life);
  }
  std::ranges::sort(half_lives);
  return half_lives;
}

inline void pad_factors(std::span<std::vector<float>> factors_by_term) {
  for (std::vector<float>& factors : factors_by_term) factors.resize(round_up(factors.size(), lane_padding));
}

/// The scores of all items, whose `inputs` are in index order.
inline ItemScores compute_all_item_scores(std::span<const WeightedTerm> terms, const PopularityPrior& prior,
                                          const ItemInputs& inputs) {
  ItemScores scores = compute_item_scores(terms, prior, inputs);
  scores.prior.order = sort_positive_items(scores.prior.values);
  pad_factors(scores.count_factors);
  return scores;
}

}  // namespace detail

CFCOMM_INLINE Engine::Engine(const Training& training, std::vector<WeightedTerm> terms, PopularityPrior prior,
                             ItemSimilarity item_similarity, std::vector<TaskBlend> tasks,
                             const Execution& execution) {
  const Training& snapshot = training.snapshot();
  detail::TimeStatistics time_statistics(snapshot, execution);
  Data data{snapshot, std::move(terms), std::move(prior), item_similarity, std::move(tasks)};
  check_and_apply_time(data, time_statistics);
  if (item_similarity == ItemSimilarity::cosine)
    data.item_norms = std::make_shared<const detail::ItemNorms>(snapshot);
  data.item_sums = std::make_shared<const detail::ItemSums>(
      snapshot, time_statistics, detail::collect_half_lives(data.prior, data.tasks));
  std::vector<Index> items(snapshot.ratings().items());
  std::iota(items.begin(), items.end(), Index{0});
  const detail::ItemInputs inputs = data.item_sums->compute_inputs(snapshot.ratings(), items);
  data.item_scores = detail::compute_all_item_scores(data.terms, data.prior, inputs);
  for (const TaskBlend& task : data.tasks) {
    Data task_data{snapshot, detail::select_terms(data.terms, task), task.prior};
    check_and_apply_time(task_data, time_statistics);
    task_data.item_sums = data.item_sums;
    task_data.item_scores = detail::compute_all_item_scores(task_data.terms, task.prior, inputs);
    if (task_data.reference_time) data.reference_time = task_data.reference_time;
    data.task_engines.push_back(Engine(std::move(task_data)));
  }
  *this = Engine(std::move(data));
  if (!training.shares_data_with(snapshot))
    *this = patch(training, this->terms(), training.collect_patched_nodes(Side::user));
}

CFCOMM_INLINE Engine::Engine(Data data) {
  for (const auto& [term, weights] : data.terms) {
    const auto* const rating_term = dynamic_cast<const RatingTerm*>(term.get());
    if (rating_term == nullptr) continue;
    if (weights.rating != 0) data.rating_terms.emplace_back(rating_term, weights.rating);
    const GraphTerm*& first_graph_term = data.graph_terms[rating_term->side()];
    if (first_graph_term == nullptr) first_graph_term = dynamic_cast<const GraphTerm*>(rating_term);
  }
  data.user_factors = std::make_unique<const detail::Lazy<FactorsByTerm>>();
  data_ = std::make_shared<const Data>(std::move(data));
}

CFCOMM_INLINE Engine Engine::patch(const Training& training, std::vector<WeightedTerm> terms,
                                   std::span<const Index> users) const {
  const auto sums = std::make_shared<detail::ItemSums>(*data_->item_sums);
  const std::vector<Index> items = sums->add_changes(this->training(), training, users);
  const detail::ItemInputs inputs = sums->compute_inputs(training.ratings(), items);
  Data data = patch_data(training, std::move(terms), sums, items, inputs);
  if (data_->item_norms != nullptr)
    data.item_norms =
        std::make_shared<const detail::ItemNorms>(item_norms(), this->training(), training, users);
  for (std::size_t i = 0; i < tasks().size(); ++i) {
    data.task_engines.push_back(Engine(data_->task_engines[i].patch_data(
        training, detail::select_terms(data.terms, tasks()[i]), sums, items, inputs)));
  }
  return Engine(std::move(data));
}

CFCOMM_INLINE bool Engine::has_outdated_trends() const {
  return data_->item_sums->has_outdated_trends(ratings());
}

CFCOMM_INLINE float Engine::compute_popularity(Index item) const {
  return data_->item_sums->compute_inputs(ratings(), {&item, 1}).popularity[0];
}

CFCOMM_INLINE const Engine::FactorsByTerm& Engine::get_user_factors() const {
  return data_->user_factors->get([&] {
    const std::span<const Summary> users = profiles().summaries(Side::user);
    FactorsByTerm factors;
    for (const WeightedTerm& term : terms()) {
      factors.push_back(detail::compute_count_factors(
          users.size(), [&](std::size_t user) { return users[user].seen; }, term.weights, Side::user));
    }
    detail::pad_factors(factors);
    return factors;
  });
}

CFCOMM_INLINE Engine::Data Engine::patch_data(const Training& training, std::vector<WeightedTerm> terms,
                                              std::shared_ptr<const detail::ItemSums> sums,
                                              std::span<const Index> items,
                                              const detail::ItemInputs& inputs) const {
  Data data{training,         std::move(terms),     prior(),        item_similarity(), tasks(),
            reference_time(), data_->decayed_gains, std::move(sums)};
  data.item_scores = detail::replace_item_scores(data_->item_scores, items,
                                                 detail::compute_item_scores(data.terms, prior(), inputs),
                                                 training.ratings().items());
  return data;
}

CFCOMM_INLINE const Engine& Engine::select_task(const Profile& user, bool include_seen) const {
  using enum RankingTask;
  const bool is_session = !user.events.empty();
  const RankingTask stored_task = include_seen ? all_items : new_items;
  const RankingTask session_task = include_seen ? session_all_items : session_new_items;
  for (const RankingTask task : {is_session ? session_task : stored_task, stored_task,
                                 is_session ? session_new_items : new_items, new_items}) {
    for (std::size_t i = 0; i < tasks().size(); ++i) {
      if (tasks()[i].task == task) return data_->task_engines[i];
    }
  }
  return *this;
}

CFCOMM_INLINE void Engine::check_and_apply_time(Data& data, detail::TimeStatistics& statistics) {
  bool uses_times = !data.prior.trends.empty();
  for (const auto& [term, weights] : data.terms) {
    weights.check();
    detail::require(term != nullptr, "an Engine's terms must not be null");
    uses_times = uses_times || weights.decay != Decay{};
    const auto* const rating_term = dynamic_cast<const RatingTerm*>(term.get());
    const bool decays_neighbours =
        weights.decay.time_half_life > 0 && rating_term != nullptr && rating_term->side() == Side::user;
    data.decayed_gains.push_back(
        decays_neighbours ? statistics.get_decayed_gains(weights.decay.time_half_life) : nullptr);
  }
  data.prior.check();
  if (uses_times && data.training.ratings().has_times())
    data.reference_time = statistics.get_reference_time();
}

}  // namespace cfcomm
