#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/data/detail/id_sort.hpp>
#include <cfcomm/data/id_traits.hpp>

namespace cfcomm::detail {

/// A least-significant-digit radix sort that skips the bytes in which all keys are equal.
inline void sort_by_key(std::vector<KeyedIndex>& order) {
  std::uint64_t differing_bits = 0;
  for (const KeyedIndex& keyed : order) differing_bits |= keyed.key ^ order[0].key;
  std::vector<KeyedIndex> buffer = make_large_vector<KeyedIndex>(order.size());
  for (unsigned shift = 0; shift < 64; shift += 8) {
    if ((differing_bits >> shift & 255U) == 0) continue;
    std::array<Offset, 257> offsets{};
    counting_sort(
        offsets,
        [&](auto emit) {
          for (const KeyedIndex keyed : order) emit(keyed.key >> shift & 255U, keyed);
        },
        [&](Offset position, KeyedIndex keyed) { buffer[position] = keyed; });
    order.swap(buffer);
  }
}

CFCOMM_INLINE std::vector<KeyedIndex> make_keyed_indices(std::size_t count) {
  require(count < no_index, "the number of distinct ids exceeds max_ids = {}", max_ids);
  std::vector<KeyedIndex> order = make_large_vector<KeyedIndex>(count);
  for (Index index = 0; index < count; ++index) order[index].index = index;
  return order;
}

CFCOMM_INLINE std::vector<Index> rank_ids(std::vector<KeyedIndex> order, FunctionRef<bool(Index, Index)> less,
                                          std::vector<Index>& ranks) {
  sort_by_key(order);
  std::vector<Index> representatives;
  representatives.reserve(order.size());
  ranks.resize(order.size());
  for (auto run = order.begin(); run != order.end();) {
    const auto end = std::find_if(run, order.end(), [&](KeyedIndex other) { return other.key != run->key; });
    std::sort(run, end, [&](KeyedIndex a, KeyedIndex b) { return less(a.index, b.index); });
    for (const auto first = run; run != end; ++run) {
      if (run == first || less(representatives.back(), run->index)) representatives.push_back(run->index);
      ranks[run->index] = static_cast<Index>(representatives.size() - 1);
    }
  }
  return representatives;
}

}  // namespace cfcomm::detail
