#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include <cfcomm/core/detail/function_ref.hpp>
#include <cfcomm/core/index.hpp>

namespace cfcomm::detail {

/// The position of an id in an unsorted list, with its sort key.
struct KeyedIndex {
  std::uint64_t key;
  Index index;
};

/// A key that is monotonic in the order of ids. Different ids may share one.
template <class Id>
std::uint64_t make_sort_key([[maybe_unused]] const Id& id) {
  if constexpr (std::same_as<Id, std::string>) {
    std::uint64_t key = std::min<std::uint64_t>(id.size(), 255) << 56U;
    for (std::size_t i = 0; i < std::min<std::size_t>(id.size(), 7) && id.size() < 255; ++i)
      key |= std::uint64_t{static_cast<unsigned char>(id[i])} << (48 - 8 * i);
    return key;
  } else if constexpr (std::integral<Id> && sizeof(Id) <= 8) {
    return static_cast<std::uint64_t>(id) ^ (std::is_signed_v<Id> ? std::uint64_t{1} << 63U : 0);
  } else {
    return 0;
  }
}

/// The indices from 0 to `count - 1`, with keys of 0.
std::vector<KeyedIndex> make_keyed_indices(std::size_t count);

/// Sorts by key with a radix sort, and equal keys by `less`.
/// @param ranks Receives the rank of each index among the distinct ids.
/// @return One index per distinct id, in ascending order of id.
std::vector<Index> rank_ids(std::vector<KeyedIndex> order, FunctionRef<bool(Index, Index)> less,
                            std::vector<Index>& ranks);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/id_sort-inl.hpp>
#endif
