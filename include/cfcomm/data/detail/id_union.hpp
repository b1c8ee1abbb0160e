#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include <cfcomm/data/ids.hpp>

namespace cfcomm::detail {

/// The index in a union of each id of its two inputs.
struct UnionIndices {
  Index size = 0;
  std::vector<Index> first{};
  std::vector<Index> second{};
};

/// The union of two maps in ascending order. It is `first` itself if that is one, in O(ids).
template <class Id>
IdMap<Id> unite_ids(const IdMap<Id>& first, const IdMap<Id>& second, UnionIndices& indices) {
  indices = {first.size(), std::vector<Index>(first.size())};
  for (const Id& id : second.ids()) indices.second.push_back(first.find(id));
  if (first.sorted_count() == first.size() && !std::ranges::contains(indices.second, no_index)) {
    std::iota(indices.first.begin(), indices.first.end(), Index{0});
    return first;
  }

  std::vector<Id> ids;
  ids.reserve(std::size_t{first.size()} + second.size());
  for (Index index = 0; index < first.size(); ++index) ids.push_back(first[index]);
  ids.insert(ids.end(), second.ids().begin(), second.ids().end());
  IdMap<Id> united = build_sorted_id_map(std::move(ids), indices.first);
  indices.size = united.size();
  indices.second.assign(indices.first.begin() + first.size(), indices.first.end());
  indices.first.resize(first.size());
  return united;
}

}  // namespace cfcomm::detail
