#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include <cfcomm/core/detail/index_set.hpp>
#include <cfcomm/model/detail/group_cache.hpp>
#include <cfcomm/model/detail/id_lookup.hpp>
#include <cfcomm/model/explanation.hpp>
#include <cfcomm/model/query_options.hpp>
#include <cfcomm/predict/candidate_filter.hpp>

// Conversions between the ids of Model's interface and the indices of Engine's.
namespace cfcomm::detail {

/// `ListOptions` as a `CandidateFilter`. It refers to the options and the ids, which must outlive it.
template <class Id>
class ResolvedListOptions {
 public:
  ResolvedListOptions(const ListOptions<Id>& options, const IdMap<Id>& ids)
      : denied_(make_index_set(lookup_indices(ids, options.deny))),
        filter_{.count = options.count,
                .deny = denied_,
                .popularity_penalty = options.popularity_penalty,
                .include_seen = options.include_seen || options.hide_from_weight.has_value(),
                .fill = options.fill,
                .hide_from_weight = options.hide_from_weight,
                .only_seen = options.only_seen,
                .attributes = options.attributes.empty() ? nullptr : &options.attributes,
                .max_per_group = options.max_per_group,
                .group_by = options.group_by,
                .diversity = options.diversity,
                .boosts = options.boosts != nullptr ? options.boosts->get_factors(ids) : Row()} {
    if (options.groups != nullptr) {
      const WorkspaceGuard workspace(options.workspace);
      filter_.groups = &groups_.emplace((*workspace).scratch<GroupCache<Id>>().align(*options.groups, ids));
    }
    filter_.check();
    if (options.allow_set != nullptr) filter_.allow = options.allow_set->indices(ids);
    if (options.allow) {
      for (const Index index : make_index_set(lookup_indices(ids, *options.allow))) {
        if (!filter_.allow || contains(*filter_.allow, index)) allowed_.push_back(index);
      }
      filter_.allow = allowed_;
    }
    // A deny_set goes through the predicate, whose cost does not grow with the size of the set.
    std::span<const Index> deny_set;
    if (options.deny_set != nullptr) deny_set = options.deny_set->indices(ids, "deny_set");
    if (options.accept || !deny_set.empty()) {
      filter_.accept = [deny_set, &options, &ids](Index index) {
        return !contains(deny_set, index) && (!options.accept || options.accept(ids[index]));
      };
    }
  }

  ResolvedListOptions(const ResolvedListOptions&) = delete;
  ResolvedListOptions& operator=(const ResolvedListOptions&) = delete;

  const CandidateFilter& filter() const { return filter_; }

 private:
  static bool contains(std::span<const Index> set, Index index) {
    return std::binary_search(set.begin(), set.end(), index);
  }

  std::vector<Index> allowed_;
  std::vector<Index> denied_;
  std::optional<AttributeTable> groups_;
  CandidateFilter filter_;
};

/// An owning copy of `id`; empty if `Id` cannot represent it.
template <class Id>
std::optional<Id> copy_id(IdView<Id> id) {
  return is_representable<Id>(id) ? std::optional<Id>(Id(id)) : std::nullopt;
}

/// Replaces `prediction` with the result of `options.fallback`, which must be set, if there is one.
template <class User, class Item>
void apply_fallback(Prediction& prediction, const std::optional<User>& user, const std::optional<Item>& item,
                    const PredictOptions<User, Item>& options) {
  if (has_evidence(prediction.basis) || !item) return;
  if (const std::optional<double> rating = options.fallback(user ? &*user : nullptr, *item)) {
    require(std::isfinite(*rating), {.option = "fallback"},
            "the fallback must return a finite rating, got {}", *rating);
    prediction = {*rating, 0, Basis::fallback};
  }
}

template <class User, class Item>
void round_and_clip(Prediction& prediction, const Scale& scale, const PredictOptions<User, Item>& options) {
  if (options.round) prediction.rating = scale.round(prediction.rating);
  if (options.clip) prediction.rating = scale.clip(prediction.rating);
}

template <class Id>
std::vector<Pick<Id>> attach_ids(const std::vector<Pick<Index>>& by_index, const IdMap<Id>& ids) {
  std::vector<Pick<Id>> picks;
  picks.reserve(by_index.size());
  for (const auto& [index, score, basis] : by_index) picks.push_back({ids[index], score, basis});
  return picks;
}

template <class Id>
std::vector<Match<Id>> attach_ids(const std::vector<Match<Index>>& by_index, const IdMap<Id>& ids) {
  std::vector<Match<Id>> matches;
  matches.reserve(by_index.size());
  for (const Match<Index>& match : by_index) matches.push_back({ids[match.id], match.score, match.basis});
  return matches;
}

template <class User, class Item>
Explanation<User, Item> attach_ids(const Explanation<Index, Index>& by_index, const IdMap<User>& users,
                                   const IdMap<Item>& items) {
  Explanation<User, Item> explanation{by_index.total, {}};
  for (const Reason<Index, Index>& source : by_index.reasons) {
    Reason<User, Item>& reason = explanation.reasons.emplace_back();
    reason = {.term = source.term,
              .amount = source.amount,
              .similarity = source.similarity,
              .rating = source.rating,
              .predicted = source.predicted,
              .community = source.community,
              .attributes = source.attributes};
    if (source.user) reason.user = users[*source.user];
    if (source.item) reason.item = items[*source.item];
    for (const Index user : source.common_users) reason.common_users.push_back(users[user]);
    for (const Index item : source.common_items) reason.common_items.push_back(items[item]);
  }
  return explanation;
}

}  // namespace cfcomm::detail
