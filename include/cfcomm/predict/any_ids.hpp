#pragma once

#include <any>

#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// The type-erased `IdMap` of each side of the ratings to be fitted. Both are empty for a `RatingMatrix`.
///
/// Fitting works on indices. An estimator or a term maker that holds ids of its own, as `KnownLinks` does,
/// has a member `void resolve_ids(const AnyIds&)`, which converts them to the indices of those ratings.
using AnyIds = BySide<std::any>;

/// The ids of a `Ratings`, or no ids for a `RatingMatrix`. O(1).
template <class Data>
AnyIds make_any_ids([[maybe_unused]] const Data& ratings) {
  if constexpr (requires { typename Data::UserId; }) {
    return {ratings.users(), ratings.items()};
  } else {
    return {};
  }
}

/// Returns a copy of `estimator` after `resolve_ids(ids)`, or `estimator` itself if it has no such member.
template <class Factory>
decltype(auto) with_resolved_ids(const Factory& estimator, [[maybe_unused]] const AnyIds& ids) {
  if constexpr (requires(Factory copy) { copy.resolve_ids(ids); }) {
    Factory resolved = estimator;
    resolved.resolve_ids(ids);
    return resolved;
  } else {
    return estimator;
  }
}

}  // namespace cfcomm
