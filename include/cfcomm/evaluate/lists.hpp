#pragma once

#include <concepts>
#include <type_traits>

#include <cfcomm/evaluate/detail/list_indexer.hpp>
#include <cfcomm/evaluate/evaluate.hpp>

namespace cfcomm {

/// Top-N lists from any recommender: a callable from a user id to a list, or a range of (user id, list) pairs
/// such as a map or the result of `read_recommendations`. A list is a range of item ids, `Pick`s or
/// `Match`es, best first.
template <class Lists, class User>
concept ListSource =
    std::invocable<Lists&, const User&> || detail::RangeOfTuples<std::remove_reference_t<Lists>>;

/// Computes the top-N metrics of lists from any recommender, so that `compare` accepts them beside a model's.
///
/// Only the first `options.k` items of a list count, and a user without a list scores 0. The options that
/// shape a model's lists have no effect.
///
/// @param lists A callable is called on the calling thread, once per user with a relevant test item.
/// @param model Supplies only the training ratings, and the item attributes for `intra_list_diversity`.
/// @param test The test entries. Their values are interpreted in the `ValueDomain` of the training ratings.
/// @param options The list length and the relevant items.
/// @param execution Threads, cancellation and progress.
/// @throws OptionError If `options` is invalid.
/// @throws Error If a user has two lists, or a list has an item twice or one that `options` excludes, such as
/// a training item of its user.
/// @throws Error With `ErrorCode::id_mismatch` if no user or no item of the lists is in the training or the
/// test set, or if they spell ids differently.
template <class User, class Item, ListSource<User> Lists>
Metrics evaluate(Lists&& lists, const Model<User, Item>& model, const Ratings<User, Item>& test,
                 const EvaluationOptions& options = {}, const Execution& execution = {}) {
  options.check();
  detail::check_test_spelling(model, test);
  const detail::TestSet test_set = detail::convert_test_set(model, test);
  const detail::EvaluationContext context(model.engine(), test_set, options, execution);
  detail::ListIndexer indexer(model, test, options.k);
  if constexpr (std::invocable<Lists&, const User&>) {
    for (const Index user : detail::find_ranked_users(context))
      indexer.add_list(indexer.get_user(user), lists(indexer.get_user(user)));
  } else {
    for (auto&& [user, items] : lists) indexer.add_list(user, items);
  }
  return indexer.evaluate(context);
}

/// As above, from the training ratings instead of a model.
template <class User, class Item, ListSource<User> Lists>
Metrics evaluate(Lists&& lists, const Ratings<User, Item>& train, const Ratings<User, Item>& test,
                 const EvaluationOptions& options = {}, const Execution& execution = {}) {
  const Model model(train.users(), train.items(), Engine(Training(train.matrix(), {}, execution), {}));
  return evaluate(lists, model, test, options, execution);
}

}  // namespace cfcomm
