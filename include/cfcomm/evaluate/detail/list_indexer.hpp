#pragma once

#include <concepts>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/data/id_check.hpp>
#include <cfcomm/evaluate/detail/evaluator.hpp>

namespace cfcomm::detail {

/// The index space of `align`, which further ids extend.
template <class Id>
class ExtendedIds {
 public:
  ExtendedIds(const IdMap<Id>& known, const IdMap<Id>& test) : known_(known), test_(test) {
    for (const Id& id : test.ids()) add(id);
    aligned_count_ = size();
  }

  Index size() const { return known_.size() + static_cast<Index>(added_.ids().size()); }

  Index add(IdView<Id> id) {
    const Index index = known_.find(id);
    return index != no_index ? index : known_.size() + added_.add(id);
  }

  const Id& operator[](Index index) const {
    return index < known_.size() ? known_[index] : added_.ids()[index - known_.size()];
  }

  /// Checks the ids of the lists, whose `indices` may repeat, against those of the training and test sets.
  void check_matches(std::span<const Index> indices, Side side) const {
    if (size() == aligned_count_) return;
    std::vector<bool> is_listed(size());
    for (const Index index : indices) is_listed[index] = true;
    std::vector<Id> ids;
    for (Index index = 0; index < size(); ++index) {
      if (is_listed[index]) ids.push_back((*this)[index]);
    }
    for (const IdMap<Id>& reference : {known_, test_})
      check_id_spelling(reference, ids, fmt::format("the {}s of the lists", name_of(side)));
    require(ids.size() > size() - aligned_count_, {.code = ErrorCode::id_mismatch},
            "evaluate: none of the {} {}s of the lists is in the training set or the test set", ids.size(),
            name_of(side));
  }

 private:
  IdMap<Id> known_;
  IdMap<Id> test_;
  IdTable<Id> added_;
  Index aligned_count_ = 0;
};

/// Converts a caller's lists of ids to the index space of a `TestSet`.
template <class User, class Item>
class ListIndexer {
 public:
  ListIndexer(const Model<User, Item>& model, const Ratings<User, Item>& test, Index k)
      : users_(model.users(), test.users()),
        items_(model.items(), test.items()),
        k_(k),
        lists_(users_.size()) {}

  const User& get_user(Index index) const { return users_[index]; }

  /// Stores the first k of `items`, which are ids, `Pick`s or `Match`es.
  template <class Items>
  void add_list(IdView<User> user, Items&& items) {
    const Index index = users_.add(user);
    lists_.resize(users_.size());
    if (!lists_[index].empty())
      fail(R"(evaluate: the user "{}" has more than one list)", format_id<User>(user));
    listed_.user.push_back(index);
    for (const auto& element : items) {
      if constexpr (std::convertible_to<decltype(element), IdView<Item>>) {
        lists_[index].push_back(items_.add(element));
      } else if constexpr (requires { element.item; }) {
        lists_[index].push_back(items_.add(element.item));
      } else {
        lists_[index].push_back(items_.add(element.id));
      }
      listed_.item.push_back(lists_[index].back());
      if (lists_[index].size() == k_) break;
    }
  }

  /// Checks the lists, and computes their metrics.
  Metrics evaluate(const EvaluationContext& context) const {
    users_.check_matches(listed_.user, Side::user);
    items_.check_matches(listed_.item, Side::item);
    check_lists(context, lists_,
                [&](Index user, Index item) { return format_pair<User, Item>(users_[user], items_[item]); });
    return compute_list_metrics(context, lists_);
  }

 private:
  ExtendedIds<User> users_;
  ExtendedIds<Item> items_;
  Index k_;
  UserLists lists_;
  BySide<std::vector<Index>> listed_;
};

}  // namespace cfcomm::detail
