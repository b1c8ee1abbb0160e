#pragma once

#include <algorithm>
#include <utility>

#include <cfcomm/evaluate/detail/aggregation.hpp>
#include <cfcomm/evaluate/detail/evaluator.hpp>
#include <cfcomm/evaluate/detail/exposure_metrics.hpp>
#include <cfcomm/evaluate/detail/intra_list_diversity.hpp>
#include <cfcomm/evaluate/detail/ranking_metrics.hpp>
#include <cfcomm/evaluate/detail/rating_metrics.hpp>
#include <cfcomm/evaluate/detail/reach_metrics.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE void KnownIdCheck::add(const Engine& engine, const TestSet& test) {
  entry_count_ += test.matrix.size();
  for (const Side side : {Side::user, Side::item}) {
    const SparseRows& train_rows = engine.ratings().seen(side);
    const SparseRows& test_rows = test.matrix.seen(side);
    const Index shared_count = std::min(train_rows.rows(), test_rows.rows());
    for (Index i = 0; i < shared_count && !has_known_id_[side]; ++i) {
      const bool is_known = !train_rows[i].empty() || !engine.attributes(side).get_attributes(i).empty();
      has_known_id_[side] = is_known && !test_rows[i].empty();
    }
  }
}

CFCOMM_INLINE void KnownIdCheck::require_known_ids() const {
  for (const Side side : {Side::user, Side::item}) {
    require(entry_count_ == 0 || has_known_id_[side],
            {ErrorCode::id_mismatch, "cold_start", "if this is a split by new users or new items"},
            "evaluate: no {} of the {} test entries occurs in the training set", name_of(side), entry_count_);
  }
}

CFCOMM_INLINE std::vector<Index> find_ranked_users(const EvaluationContext& context) {
  std::vector<Index> users;
  std::vector<Index> relevant;
  for (Index user = 0; user < context.test.users(); ++user) {
    find_relevant_items(context, user, relevant);
    if (!relevant.empty()) users.push_back(user);
  }
  return users;
}

CFCOMM_INLINE void check_lists(const EvaluationContext& context, const UserLists& lists,
                               FunctionRef<std::string(Index, Index)> format_pair) {
  std::vector<Index> items;
  for (Index user = 0; user < lists.size(); ++user) {
    items = lists[user];
    std::sort(items.begin(), items.end());
    if (const auto repeat = std::adjacent_find(items.begin(), items.end()); repeat != items.end())
      fail("evaluate: {} is listed twice", format_pair(user, *repeat));
    for (const Index item : items) {
      if (context.is_eligible(user, item)) continue;
      require(!context.options.only_new_items, {.option = "only_new_items"},
              "evaluate: {} is listed, but the item is not new: it has a training entry",
              format_pair(user, item));
      fail({ErrorCode::invalid_input, "include_seen", "if lists may contain their user's training items"},
           "evaluate: {} is listed, but has a training entry", format_pair(user, item));
    }
  }
}

/// Adds the top-N counters of `lists` to those that `users` has, and computes the metrics of all.
inline Metrics aggregate_with_lists(const EvaluationContext& context, const UserLists& lists,
                                    std::span<UserMetrics> users) {
  const SparseRows listed = evaluate_rankings(context, lists, users);
  count_rare_items(context, listed, users);
  if (context.options.intra_list_diversity) evaluate_diversity(context, listed, users);
  Metrics metrics = aggregate_metrics(context, users);
  set_concentration(context, listed, users, metrics);
  return metrics;
}

CFCOMM_INLINE Metrics compute_list_metrics(const EvaluationContext& context, const UserLists& lists) {
  std::vector<UserMetrics> users = make_user_metrics(context);
  return aggregate_with_lists(context, lists, users);
}

CFCOMM_INLINE Metrics compute_metrics(const Engine& engine, const TestSet& test,
                                      const EvaluationOptions& options, const Execution& execution) {
  const EvaluationContext context(engine, test, options, execution);
  std::vector<UserMetrics> users = make_user_metrics(context);
  UserLists lists;
  ItemCoverage reached;
  if (options.rating && engine.ratings().feedback() == Feedback::ratings) evaluate_ratings(context, users);
  if (options.ranking)
    lists =
        run_timed(execution, "recommend", [&] { return compute_lists(context, find_ranked_users(context)); });
  if (options.reach)
    reached = run_timed(execution, "reach", [&] { return ReachEvaluator(context).run(users); });
  Metrics metrics =
      options.ranking ? aggregate_with_lists(context, lists, users) : aggregate_metrics(context, users);
  set_reach_coverage(context, reached, metrics);
  return metrics;
}

CFCOMM_INLINE Metrics check_and_compute_metrics(const Engine& engine, const TestSet& test,
                                                const EvaluationOptions& options,
                                                const Execution& execution) {
  options.check();
  KnownIdCheck id_check;
  id_check.add(engine, test);
  if (!options.cold_start) id_check.require_known_ids();
  return compute_metrics(engine, test, options, execution);
}

}  // namespace cfcomm::detail
