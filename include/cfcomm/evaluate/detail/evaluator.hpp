#pragma once

#include <string>
#include <vector>

#include <cfcomm/core/detail/function_ref.hpp>
#include <cfcomm/evaluate/detail/evaluation_context.hpp>
#include <cfcomm/evaluate/metrics.hpp>
#include <cfcomm/evaluate/options.hpp>
#include <cfcomm/model/engine.hpp>

namespace cfcomm::detail {

/// Checks that test sets share a user and an item with their models, by entries or attributes. Otherwise the
/// metrics would describe the fallback and not the model.
class KnownIdCheck {
 public:
  void add(const Engine& engine, const TestSet& test);

  /// Throws if there were test entries, but none had a known user, or none a known item.
  void require_known_ids() const;

 private:
  Offset entry_count_ = 0;
  BySide<bool> has_known_id_{};
};

Metrics compute_metrics(const Engine& engine, const TestSet& test, const EvaluationOptions& options,
                        const Execution& execution);

/// Checks `options` and the ids of `test`, then calls `compute_metrics`.
Metrics check_and_compute_metrics(const Engine& engine, const TestSet& test, const EvaluationOptions& options,
                                  const Execution& execution);

/// The users who have a relevant test item, in ascending order.
std::vector<Index> find_ranked_users(const EvaluationContext& context);

/// Throws if a list has an item twice, or an ineligible one. `format_pair` names a user and an item.
void check_lists(const EvaluationContext& context, const UserLists& lists,
                 FunctionRef<std::string(Index, Index)> format_pair);

/// The top-N metrics of `lists`, which has a list of at most k items for each test user.
Metrics compute_list_metrics(const EvaluationContext& context, const UserLists& lists);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/evaluate/detail/evaluator-inl.hpp>
#endif
