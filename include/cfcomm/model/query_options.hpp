#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/detail/index_set.hpp>
#include <cfcomm/core/workspace.hpp>
#include <cfcomm/data/attributes.hpp>
#include <cfcomm/model/boosts.hpp>
#include <cfcomm/model/detail/id_lookup.hpp>
#include <cfcomm/model/id_vector.hpp>
#include <cfcomm/predict/attribute_filter.hpp>

namespace cfcomm {

/// A set of ids, such as the items in stock, that is resolved once and then shared by any number of queries.
template <class Id>
class IdSet {
 public:
  /// O(n log n) for n ids.
  /// @param known `model.items()` or `model.users()`.
  /// @param ids Any input range of ids. Unknown ids are ignored.
  template <class Ids = std::initializer_list<IdArgument<Id>>>
  IdSet(const IdMap<Id>& known, Ids&& ids)
      : known_(known), indices_(detail::make_index_set(detail::lookup_indices(known, ids))) {}

  /// The members as ascending indices of `known`.
  /// @throws OptionError for `option` if the set was built from another `IdMap`, whose indices could differ.
  std::span<const Index> indices(const IdMap<Id>& known, std::string_view option = "allow_set") const {
    detail::require_option(known.shares_memory_with(known_), option,
                           "the IdSet was built for another model; rebuild it from this model's ids");
    return indices_;
  }

 private:
  IdMap<Id> known_;
  std::vector<Index> indices_;
};

/// The length of a list and its eligible candidates. Every condition applies before the top-k selection.
template <class Id>
struct ListOptions {
  Index count = 10;  ///< The maximum length of the list; may be 0 or `unlimited`.
  std::optional<IdVector<Id, OnOverflow::skip>> allow{};  ///< If set, the only eligible ids.
  IdVector<Id, OnOverflow::skip> deny{};                  ///< Ineligible ids.
  const IdSet<Id>* allow_set = nullptr;     ///< As `allow`, for a large set that many queries share.
  const IdSet<Id>* deny_set = nullptr;      ///< As `deny`, for a large set that many queries share.
  std::function<bool(const Id&)> accept{};  ///< If set, a predicate that eligible ids satisfy.
  double popularity_penalty = 0;  ///< From 0 to 2: scores are divided by the entry count to this power.
  bool include_seen = false;      ///< Whether the query's own entries are eligible.
  /// Whether a short list is padded: by `recommend` with popular items, and by `similar_items` and
  /// `bought_together` with predicted links.
  bool fill = true;
  Index min_shared =
      2;  ///< For similar items or users: the number of entries that a pair must have in common.
  Workspace* workspace = nullptr;  ///< If null, and in a batch, the thread-local workspace.
  /// If set, above 0: the query's own entries are eligible, except dislikes and those with an event of at
  /// least this weight, such as a purchase. Without times, an entry's summed weight counts as one event.
  std::optional<float> hide_from_weight{};
  bool only_seen =
      false;  ///< For `recommend` and `audience`: whether only the query's own entries are eligible.
  AttributeFilter attributes{};  ///< Conditions on the model's attributes of the candidates.
  /// At least 1: the maximum number of entries from one group, padding included. It needs `group_by` or
  /// `groups`. A candidate may be in several groups or in none.
  Index max_per_group = unlimited;
  std::string group_by{};  ///< The kind of the attributes that are groups, such as "brand".
  /// If set, the source of the groups instead of the model's attributes. Without `group_by`, each of its
  /// attributes is a group.
  const Attributes<Id>* groups = nullptr;
  /// From 0 to 1: the weight of dissimilarity to the earlier entries in maximal marginal relevance. Above 0,
  /// the list is in order of selection rather than of score.
  double diversity = 0;
  const Boosts<Id>* boosts = nullptr;  ///< If set, factors on the scores of some ids.
};

/// The post-processing of a predicted rating.
template <class UserId, class ItemId>
struct PredictOptions {
  bool clip = true;    ///< Whether to clip the rating to the scale.
  bool round = false;  ///< Whether to round the rating to the nearest step of the scale.
  /// Called on the calling thread if no neighbour contributed; a result replaces the estimate. `user` is null
  /// for a visitor, and for an integer that `UserId` cannot represent. It is not called for such an item.
  std::function<std::optional<double>(const UserId* user, const ItemId& item)> fallback{};
  Workspace* workspace = nullptr;  ///< If null, and in a batch, the thread-local workspace.
};

}  // namespace cfcomm
