#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/evaluate/detail/evaluation_context.hpp>
#include <cfcomm/model/ranking.hpp>

namespace cfcomm::detail {

/// Sets the top-N counters of one user. `list` has at most `k` entries; `relevant` ascends and is not empty.
inline void score_list(std::span<const Index> list, std::span<const Index> relevant, Index k,
                       MetricSums& sums) {
  const auto compute_discount = [](std::size_t index) {
    return 1 / std::log2(static_cast<double>(index + 2));
  };
  const std::size_t max_hit_count = std::min<std::size_t>(relevant.size(), k);
  double ideal_dcg = 0;
  for (std::size_t i = 0; i < max_hit_count; ++i) ideal_dcg += compute_discount(i);

  double hit_count = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (!std::binary_search(relevant.begin(), relevant.end(), list[i])) continue;
    const auto rank = static_cast<double>(i + 1);
    if (++hit_count == 1) sums[Counter::reciprocal_rank] = 1 / rank;
    sums[Counter::ndcg] += compute_discount(i);
    sums[Counter::average_precision] += hit_count / rank;
  }
  sums[Counter::lists] = 1;
  sums[Counter::ndcg] /= ideal_dcg;
  sums[Counter::average_precision] /= static_cast<double>(max_hit_count);
  sums[Counter::precision] = hit_count / k;
  sums[Counter::recall] = hit_count / static_cast<double>(relevant.size());
  sums[Counter::lists_with_hit] = hit_count > 0 ? 1 : 0;
}

/// As `score_list`, for the separate counters of a user without a training entry.
inline void score_new_user_list(std::span<const Index> list, std::span<const Index> relevant, Index k,
                                MetricSums& sums) {
  MetricSums list_sums;
  score_list(list, relevant, k, list_sums);
  sums[Counter::new_user_lists] = 1;
  sums[Counter::new_user_recall] = list_sums[Counter::recall];
  sums[Counter::new_user_ndcg] = list_sums[Counter::ndcg];
}

/// Sets `relevant` to the relevant test items of `user`. An item that the list must exclude is not relevant.
inline void find_relevant_items(const EvaluationContext& context, Index user, std::vector<Index>& relevant) {
  const std::optional<double> threshold = context.get_relevance_threshold();
  relevant.clear();
  for (const auto [item, value] : context.test.seen(Side::user)[user]) {
    const bool is_liked =
        !is_rated(value) || (threshold ? value >= static_cast<float>(*threshold) : value > 0);
    if (is_liked && context.is_eligible(user, item)) relevant.push_back(item);
  }
}

/// The engine's lists for `users`, from all eligible items.
inline UserLists compute_lists(const EvaluationContext& context, std::span<const Index> users) {
  const Engine& engine = context.engine;
  CandidateFilter filter{.count = context.options.k,
                         .popularity_penalty = context.options.popularity_penalty,
                         .include_seen = context.options.include_seen,
                         .fill = context.options.fill,
                         .diversity = context.options.diversity};
  std::vector<Index> new_items;
  if (context.options.only_new_items) {
    for (Index item = 0; item < engine.ratings().items(); ++item) {
      if (context.get_history(Side::item, item).empty()) new_items.push_back(item);
    }
    filter.allow = new_items;
  }
  const auto recommend_for = [&](Index user) {
    std::vector<Index> items;
    for (const Pick<Index>& pick :
         recommend(engine, engine.profiles().get_profile(Side::user, user), filter, *WorkspaceGuard()))
      items.push_back(pick.item);
    return items;
  };
  const std::vector<Index> unknown_user_list = recommend_for(no_index);
  UserLists lists(context.test.users());
  parallel_for(context.execution, {"recommend", users.size(), 32}, [&](Chunk chunk) {
    for (const Index user : users.subspan(chunk.begin, chunk.end - chunk.begin))
      lists[user] = user < engine.ratings().users() ? recommend_for(user) : unknown_user_list;
  });
  return lists;
}

/// Sets the accuracy counters of each user who has a relevant test item. Returns a row per user, which holds
/// the items of the list if that user also has a training entry.
inline SparseRows evaluate_rankings(const EvaluationContext& context, const UserLists& lists,
                                    std::span<UserMetrics> users) {
  Index item_count = context.get_count(Side::item);
  for (const std::vector<Index>& list : lists) {
    for (const Index item : list) item_count = std::max(item_count, item + 1);
  }
  SparseRows listed(item_count);
  std::vector<Index> relevant;
  std::vector<Entry> row;
  for (Index user = 0; user < context.test.users(); ++user) {
    find_relevant_items(context, user, relevant);
    row.clear();
    if (!relevant.empty() && context.get_history(Side::user, user).empty()) {
      score_new_user_list(lists[user], relevant, context.options.k, users[user].sums);
    } else if (!relevant.empty()) {
      score_list(lists[user], relevant, context.options.k, users[user].sums);
      for (const Index item : lists[user]) row.push_back({item, 1});
    }
    sort_by_index(row);
    listed.append(row);
  }
  return listed;
}

}  // namespace cfcomm::detail
