#pragma once

#include <vector>

#include <cfcomm/model/model.hpp>

namespace cfcomm {

/// An item that is over-represented in a community of users, or a user in a community of items.
template <class Id>
struct Typical {
  Id id{};             ///< The item.
  Index fans = 0;      ///< The number of members with a positive gain for it.
  double inside = 0;   ///< Its mean gain over all members; a missing entry counts as 0.
  double outside = 0;  ///< Its mean gain over all non-members.
};

/// A summary of one community.
template <class Id>
struct CommunityProfile {
  Index community = 0;                 ///< The label, as `Model::community` returns it.
  Index size = 0;                      ///< The number of members.
  double cohesion = 0;                 ///< The fraction of the members' edge weight that ends at members.
  std::vector<Typical<Id>> typical{};  ///< By descending inside × ln(inside / outside).
};

/// The options of `community_profiles`.
struct ProfileOptions {
  Index min_size = 2;  ///< Smaller communities are omitted.
  Index typical = 5;   ///< The maximum number of typical items per community.
  Index min_fans = 2;  ///< Items with fewer `fans` are omitted, so that no single history is revealed.
};

/// The communities of `engine.graph_term(side)` by index, largest first; empty if that is null. O(ratings).
std::vector<CommunityProfile<Index>> community_profiles(const Engine& engine, Side side,
                                                        const ProfileOptions& options = {});

/// Replaces the index of each typical item, or user, with its id in `ids`.
template <class Id>
std::vector<CommunityProfile<Id>> attach_ids(const std::vector<CommunityProfile<Index>>& by_index,
                                             const IdMap<Id>& ids) {
  std::vector<CommunityProfile<Id>> profiles;
  for (const auto& [community, size, cohesion, typical] : by_index) {
    profiles.push_back({community, size, cohesion});
    for (const auto& [index, fans, inside, outside] : typical) {
      profiles.back().typical.push_back({ids[index], fans, inside, outside});
    }
  }
  return profiles;
}

/// The communities of users with their typical items, largest first; empty if the model has no user graph.
template <class User, class Item>
std::vector<CommunityProfile<Item>> community_profiles(const Model<User, Item>& model,
                                                       const ProfileOptions& options = {}) {
  return attach_ids(community_profiles(model.engine(), Side::user, options), model.items());
}

/// The communities of items with their typical users, largest first; empty if the model has no item graph.
template <class User, class Item>
std::vector<CommunityProfile<User>> item_community_profiles(const Model<User, Item>& model,
                                                            const ProfileOptions& options = {}) {
  return attach_ids(community_profiles(model.engine(), Side::item, options), model.users());
}

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/model/detail/community_profiles-inl.hpp>
#endif
