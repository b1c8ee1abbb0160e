#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <cfcomm/model/engine.hpp>

namespace cfcomm {

/// The community behind a link of a `CommunityLinkScore`: the smallest that contains both endpoints, or else
/// the smallest that contains the link's source. For a visitor, who is in none, it is the neighbour's.
struct LinkCommunity {
  std::size_t term = 0;       ///< The index in `Engine::terms()` of the `GraphTerm` that has the link.
  std::size_t partition = 0;  ///< The index in that term's `links().partitions`.
  Index community = 0;        ///< The number of the community in that partition.
  Index size = 0;             ///< The number of its members.

  /// Compares all fields.
  friend bool operator==(const LinkCommunity&, const LinkCommunity&) = default;
};

/// One addend of a predicted rating or of a score. At most one of `user` and `item` is set.
template <class UserId, class ItemId>
struct Reason {
  std::string term{};                  ///< A term's label, or "mean", "user bias", "popularity" and so on.
  double amount = 0;                   ///< The addend.
  std::optional<UserId> user{};        ///< A similar user who has the item.
  std::optional<ItemId> item{};        ///< A similar item that the user has.
  float similarity = 0;                ///< The similarity of that user or item.
  std::optional<float> rating{};       ///< The rating involved, unless the entry is unrated.
  bool predicted = false;              ///< Whether the similarity is a predicted link.
  std::vector<UserId> common_users{};  ///< For a predicted link between users, their common neighbours.
  std::vector<ItemId> common_items{};  ///< For a predicted link between items, their common neighbours.
  std::optional<LinkCommunity> community{};  ///< For a link of a `CommunityLinkScore`, its community.
  /// For an attribute term, the strongest first: the attributes that the item shares with `item`, or with the
  /// items that `item` is linked to; or one attribute that the user shares with users who have the item.
  std::vector<std::string> attributes{};
};

/// The additive decomposition of a predicted rating or of a score.
template <class UserId, class ItemId>
struct Explanation {
  double total = 0;                               ///< The rating or score, which is the sum of all amounts.
  std::vector<Reason<UserId, ItemId>> reasons{};  ///< Within a term, by descending absolute amount.
};

/// The options of `explain` and `explain_score`.
struct ExplainOptions {
  /// Names only the user's own items, and merges all other users into one reason. Set it for an explanation
  /// that is shown to the user.
  bool own_items_only = false;
  double popularity_penalty = 0;   ///< For a score: the `ListOptions::popularity_penalty` of the list.
  Workspace* workspace = nullptr;  ///< If null, the thread-local workspace.
  bool include_seen =
      false;  ///< For a score: whether `include_seen`, `only_seen` or `hide_from_weight` was set.
};

/// `Model::explain` by index, for the training or fold-in profiles in `pair`.
Explanation<Index, Index> explain_rating(const Engine& engine, const BySide<Profile>& pair,
                                         const ExplainOptions& options = {});

/// `Model::explain_score` by index. It is empty if the item is unknown.
/// @throws OptionError if `options.popularity_penalty` is outside its range.
Explanation<Index, Index> explain_score(const Engine& engine, const BySide<Profile>& pair,
                                        const ExplainOptions& options = {});

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/model/detail/explanation-inl.hpp>
#endif
