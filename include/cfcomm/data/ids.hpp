#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/lazy.hpp>
#include <cfcomm/data/detail/id_sort.hpp>
#include <cfcomm/data/detail/id_table.hpp>
#include <cfcomm/data/id_traits.hpp>

namespace cfcomm {

/// Ids in ascending order; the position of an id is its `Index`. Immutable, so copies share their memory.
///
/// In a model that `update` has patched, the new ids follow the ascending ones, in order of arrival.
template <class Id>
class IdMap {
  static_assert(Identifier<Id>, "cfcomm: this id type needs a specialisation of cfcomm::IdTraits");

 public:
  /// An empty map.
  IdMap() : IdMap(std::vector<Id>()) {}

  /// Adopts `ids`, in O(ids).
  /// @throws Error Unless they are strictly ascending by `IdTraits<Id>::less`.
  explicit IdMap(std::vector<Id> ids);

  /// The number of ids.
  Index size() const { return sorted_count() + (appended_ ? appended_->table.size() : 0); }
  /// The number of ids that precede the appended ones.
  Index sorted_count() const { return sorted_->table.size(); }
  /// The id at `index`, which must be less than `size()`.
  const Id& operator[](Index index) const {
    return index < sorted_count() ? sorted_->table.ids()[index]
                                  : appended_->table.ids()[index - sorted_count()];
  }
  /// All ids, by index. If some are appended, the first call takes O(ids).
  std::span<const Id> ids() const { return appended_ ? concatenate_ids() : sorted_->table.ids(); }
  /// The index of `id` in expected O(1), or `no_index` if it is absent or `Id` cannot represent it.
  Index find(IdView<Id> id) const {
    if (!detail::is_representable<Id>(id)) return no_index;
    const Index index = sorted_->table.find(id);
    if (index != no_index || !appended_) return index;
    const Index position = appended_->table.find(id);
    return position != no_index ? sorted_count() + position : no_index;
  }

  /// This map followed by those of `ids` that it lacks, in O(appended ids). No index changes.
  IdMap append(std::span<const Id> ids) const;

  /// Whether both are copies of one map, so that they have the same indices.
  bool shares_memory_with(const IdMap& other) const {
    return sorted_ == other.sorted_ && appended_ == other.appended_;
  }

  /// For internal use: where `check_id_spelling` caches a hash of each of the first `sorted_count()` ids.
  const detail::Lazy<std::vector<std::uint16_t>>& get_spelling_hashes() const {
    return sorted_->spelling_hashes;
  }

  /// Whether both maps contain the same ids.
  friend bool operator==(const IdMap& a, const IdMap& b) {
    if (a.size() != b.size()) return false;
    for (const Id& id : a.ids()) {
      if (b.find(id) == no_index) return false;
    }
    return true;
  }

 private:
  struct Sorted {
    detail::IdTable<Id> table;
    detail::Lazy<std::vector<std::uint16_t>> spelling_hashes{};
  };

  struct Appended {
    detail::IdTable<Id> table;
    detail::Lazy<std::vector<Id>> all_ids{};
  };

  const std::vector<Id>& concatenate_ids() const {
    return appended_->all_ids.get([&] {
      std::vector<Id> all_ids = sorted_->table.ids();
      all_ids.insert(all_ids.end(), appended_->table.ids().begin(), appended_->table.ids().end());
      return all_ids;
    });
  }

  std::shared_ptr<const Sorted> sorted_;
  std::shared_ptr<const Appended> appended_;  // null if there are none
};

template <class Id>
IdMap<Id>::IdMap(std::vector<Id> ids) {
  for (std::size_t i = 1; i < ids.size(); ++i) {
    if (IdTraits<Id>::less(ids[i - 1], ids[i])) continue;
    detail::fail(R"(ids must be strictly ascending, but "{}" follows "{}")", IdTraits<Id>::text(ids[i]),
                 IdTraits<Id>::text(ids[i - 1]));
  }
  sorted_ = std::make_shared<const Sorted>(detail::IdTable<Id>(std::move(ids)));
}

template <class Id>
IdMap<Id> IdMap<Id>::append(std::span<const Id> ids) const {
  IdMap result = *this;
  std::shared_ptr<Appended> appended;
  for (const Id& id : ids) {
    if (find(id) != no_index) continue;
    if (!appended)
      appended = appended_ ? std::make_shared<Appended>(appended_->table) : std::make_shared<Appended>();
    appended->table.add(id);
  }
  if (appended) result.appended_ = std::move(appended);
  return result;
}

#ifdef CFCOMM_COMPILED
/// @cond
extern template IdMap<std::string>::IdMap(std::vector<std::string>);
/// @endcond
#endif

namespace detail {

/// Sorts and deduplicates `unsorted_ids`.
/// `index_map[i]` becomes the index of `unsorted_ids[i]` in the result.
template <class Id>
IdMap<Id> build_sorted_id_map(std::vector<Id> unsorted_ids, std::vector<Index>& index_map) {
  std::vector<KeyedIndex> order = make_keyed_indices(unsorted_ids.size());
  for (KeyedIndex& keyed : order) keyed.key = make_sort_key(unsorted_ids[keyed.index]);
  const std::vector<Index> representatives = rank_ids(
      std::move(order),
      [&](Index a, Index b) { return IdTraits<Id>::less(unsorted_ids[a], unsorted_ids[b]); }, index_map);
  std::vector<Id> ids;
  reserve_large(ids, representatives.size());
  for (const Index index : representatives) ids.push_back(std::move(unsorted_ids[index]));
  return IdMap<Id>(std::move(ids));
}

}  // namespace detail
}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/ids-inl.hpp>
#endif
