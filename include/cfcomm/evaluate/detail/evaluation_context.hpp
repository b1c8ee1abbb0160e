#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include <cfcomm/evaluate/detail/metric_definitions.hpp>
#include <cfcomm/evaluate/options.hpp>
#include <cfcomm/model/engine.hpp>

namespace cfcomm::detail {

/// Test entries in the index space and the value domain of an engine.
struct TestSet {
  RatingMatrix matrix;
  BySide<std::vector<Index>> id_order{};  ///< The indices of the test ids, in order of id; empty without ids.
  /// The position of each of the model's ids in ascending order; empty if that is its index.
  BySide<std::vector<Index>> id_ranks{};
};

/// The items of each user's list, best first.
using UserLists = std::vector<std::vector<Index>>;

/// The inputs of one evaluation. `test` can have more or fewer users and items than the engine.
struct EvaluationContext {
  EvaluationContext(const Engine& model, const TestSet& test_set, const EvaluationOptions& settings,
                    const Execution& resources)
      : engine(model),
        test(test_set.matrix),
        id_order(test_set.id_order),
        id_ranks(test_set.id_ranks),
        options(settings),
        execution(resources) {}

  const Engine& engine;
  const RatingMatrix& test;
  const BySide<std::vector<Index>>& id_order;
  const BySide<std::vector<Index>>& id_ranks;
  const EvaluationOptions& options;
  const Execution& execution;

  Index get_count(Side side) const { return std::max(engine.ratings().count(side), test.count(side)); }
  Index user_count() const { return get_count(Side::user); }
  std::size_t group_count() const { return options.history_limits.size() + 1; }

  /// The training entries of a user or an item; empty if it is unknown.
  Row get_history(Side side, Index index) const {
    return get_row_or_empty(engine.ratings().seen(side), index);
  }

  /// Whether `item` can be in the list of `user`, and therefore be relevant.
  bool is_eligible(Index user, Index item) const {
    if (options.only_new_items) return get_history(Side::item, item).empty();
    return options.include_seen || !get_history(Side::user, user).find(item);
  }

  /// Whether `item` counts for `catalogue_coverage` and `gini`.
  bool is_in_catalogue(Index item) const {
    const bool is_new = get_history(Side::item, item).empty();
    return options.only_new_items ? is_new && !get_row_or_empty(test.seen(Side::item), item).empty()
                                  : !is_new;
  }

  std::size_t find_group(Index user) const {
    const std::vector<Index>& limits = options.history_limits;
    const Index length = get_history(Side::user, user).size();
    return static_cast<std::size_t>(std::lower_bound(limits.begin(), limits.end(), length) - limits.begin());
  }

  std::optional<double> get_relevance_threshold() const {
    return options.liked ? options.liked : default_liked(engine.ratings());
  }
};

/// The number of distinct items that some output covers.
struct ItemCoverage {
  std::vector<std::optional<Index>> by_group{};  ///< `nullopt` for a history group without such output.
  Index overall = 0;
};

}  // namespace cfcomm::detail
