#pragma once

#include <iterator>
#include <vector>

#include <cfcomm/data/ids.hpp>

namespace cfcomm::detail {

/// The index in `known` of each of `ids`, or `no_index`, in one pass over `ids`.
template <class Id, class Ids>
std::vector<Index> lookup_indices(const IdMap<Id>& known, Ids&& ids) {
  std::vector<Index> indices;
  if constexpr (requires { std::ranges::size(ids); }) indices.reserve(std::ranges::size(ids));
  for (const auto& id : ids) indices.push_back(known.find(id));
  return indices;
}

}  // namespace cfcomm::detail
