#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <cfcomm/data/convert.hpp>
#include <cfcomm/data/subset.hpp>
#include <cfcomm/model/detail/engine_patch.hpp>
#include <cfcomm/model/model.hpp>

namespace cfcomm {

/// A batch of changes to a model. They apply in the order of the fields, so a removal overrides an addition.
/// Unknown ids have no effect. An integer that the id type cannot represent throws `ErrorCode::id_mismatch`.
template <class User, class Item>
struct Changes {
  /// New or changed entries, of known or new users and items, whose values are read in the model's
  /// `ValueDomain`. Clicks add to a count; in a model of ratings they are unrated, and keep an existing
  /// rating.
  Ratings<User, Item> add{};
  IdPairVector<User, Item> remove{};  ///< The (user, item) entries to remove.
  IdVector<User, OnOverflow::fail>
      erase_users{};  ///< The users to erase, with all that was learned from them.
  IdVector<Item, OnOverflow::fail> erase_items{};  ///< The items to erase, likewise.
  /// The attributes of known or new items. They replace those that an item had; an erasure overrides them.
  Attributes<Item> item_attributes{};
  Attributes<User> user_attributes{};  ///< Likewise for users.
  bool compact = false;  ///< Whether to copy the model even if the batch is small enough for a patch.
};

namespace detail {

template <class User, class Item>
Model<User, Item> update_model(const Model<User, Item>& model, const Changes<User, Item>& changes,
                               PatchLimits limits, const Execution& execution) {
  IdChanges<User> users{Side::user, model.users(), changes.add.users(), changes.user_attributes,
                        changes.erase_users};
  IdChanges<Item> items{Side::item, model.items(), changes.add.items(), changes.item_attributes,
                        changes.erase_items};
  for (const auto& [user, item] : changes.remove) {
    users.removed.push_back(user);
    items.removed.push_back(item);
  }
  const RatingMatrix added = convert_values(changes.add, model.engine().ratings()).matrix();
  BySide<IndexChanges> by_index;
  if (!changes.compact && users.only_adds_entries() && items.only_adds_entries() &&
      can_patch(model.engine(), added, limits)) {
    IdMap<User> user_ids = users.resolve_appended(by_index.user);
    IdMap<Item> item_ids = items.resolve_appended(by_index.item);
    if (std::optional<Engine> engine = patch_engine(model.engine(), added, by_index, execution))
      return {std::move(user_ids), std::move(item_ids), std::move(*engine)};
  }
  const IdMap<User> user_ids = users.resolve_united(by_index.user);
  const IdMap<Item> item_ids = items.resolve_united(by_index.item);
  auto [engine, remaining] = update_engine(model.engine(), added, by_index, execution);
  return {select_ids(user_ids, remaining.user), select_ids(item_ids, remaining.item), std::move(engine)};
}

}  // namespace detail

/// Returns a new version of `model`, which remains valid.
///
/// Biases, popularity, predicted links and every similarity that involves a changed profile are recomputed.
/// Settings, blend weights, the communities of existing nodes and the similarities between unchanged profiles
/// are kept. An erasure instead refits every term with the same settings, at the cost of a fit.
///
/// A small batch of additions to a large model is a *patch*, which costs in proportion to the batch and its
/// neighbourhoods, and shares all other storage with `model`. It recomputes only the biases, the popularity
/// and the nearest neighbours of the changed profiles. The rest follows when the patches add up to 1/256 of
/// the entries.
/// @throws Error with `ErrorCode::unsupported` if a term is not an `UpdatableTerm`, or if there are
/// attributes for a side that was fitted without any; with `ErrorCode::id_mismatch` if ids differ from the
/// model's only in spelling, as "7.0" does from "7"; if a value is not valid in the model's domain; or if no
/// ratings would remain.
template <class User, class Item>
Model<User, Item> update(const Model<User, Item>& model, const Changes<User, Item>& changes,
                         const Execution& execution = {}) {
  return detail::update_model(model, changes, {}, execution);
}

}  // namespace cfcomm
