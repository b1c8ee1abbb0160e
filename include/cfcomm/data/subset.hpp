#pragma once

#include <concepts>
#include <utility>
#include <vector>

#include <cfcomm/data/detail/selection.hpp>
#include <cfcomm/data/ratings.hpp>

namespace cfcomm {
namespace detail {

template <class Id>
IdMap<Id> select_ids(const IdMap<Id>& all, const std::vector<Index>& indices) {
  if (indices.size() == all.size()) return all;
  std::vector<Id> ids;
  ids.reserve(indices.size());
  for (const Index index : indices) ids.push_back(all[index]);
  return IdMap<Id>(std::move(ids));
}

/// The selected part of `ratings`, with only the ids that it uses.
template <class User, class Item>
Ratings<User, Item> select_part(const Ratings<User, Item>& ratings, const RowMask& mask) {
  const auto [matrix, indices] = select_compact_part(ratings.matrix(), mask);
  return {select_ids(ratings.users(), indices.user), select_ids(ratings.items(), indices.item), matrix};
}

/// The entries of `Ratings` or a `RatingMatrix` for which `keep(position)` holds, with all their events.
/// Positions are those of `seen(Side::user)`. The domain is kept.
template <class Data, class Keep>
Data subset(const Data& data, Keep keep) {
  RowMask mask{.is_selected = std::vector<bool>(data.size())};
  for (Offset position = 0; position < data.size(); ++position) mask.is_selected[position] = keep(position);
  return select_part(data, mask);
}

/// The index in `known` of each of `ids`. Unknown ids are numbered from `count`, which is incremented.
template <class Id>
std::vector<Index> map_indices(const IdMap<Id>& known, const IdMap<Id>& ids, Index& count) {
  std::vector<Index> index_map;
  index_map.reserve(ids.size());
  for (const Id& id : ids.ids()) {
    const Index index = known.find(id);
    index_map.push_back(index != no_index ? index : count++);
  }
  return index_map;
}

}  // namespace detail

/// Selects entries by a predicate, in O(events).
/// @param ratings The source; the result keeps its `ValueDomain`.
/// @param keep Called as `keep(user, item, value)` once per entry.
/// @return The selected entries, with all their events and only the ids that they use.
template <class User, class Item, std::predicate<const User&, const Item&, float> Keep>
Ratings<User, Item> filter(const Ratings<User, Item>& ratings, Keep keep) {
  const SparseRows& rows = ratings.matrix().seen(Side::user);
  detail::RowMask mask;
  for (Index user = 0; user < rows.rows(); ++user) {
    for (const auto [item, value] : rows[user])
      mask.is_selected.push_back(keep(ratings.users()[user], ratings.items()[item], value));
  }
  return detail::select_part(ratings, mask);
}

/// The same entries without times and events, on which a fit gives the time-blind model. O(events).
inline RatingMatrix without_times(const RatingMatrix& matrix) { return detail::remove_times(matrix); }

/// As above, with the same ids.
template <class User, class Item>
Ratings<User, Item> without_times(const Ratings<User, Item>& ratings) {
  return {ratings.users(),
          ratings.items(),
          without_times(ratings.matrix()),
          {ratings.repeated(), ratings.skipped()}};
}

/// Renumbers `ratings` into the index space of `users` and `items`, such as a model's, in O(events + ids).
/// Unknown ids are numbered after the known ones, in order. Values are unchanged; see `convert_values`.
template <class User, class Item>
RatingMatrix align(const Ratings<User, Item>& ratings, const IdMap<User>& users, const IdMap<Item>& items) {
  BySide<Index> counts{users.size(), items.size()};
  const BySide<std::vector<Index>> index_maps{detail::map_indices(users, ratings.users(), counts.user),
                                              detail::map_indices(items, ratings.items(), counts.item)};
  return detail::renumber_matrix(ratings.matrix(), index_maps, counts);
}

}  // namespace cfcomm
