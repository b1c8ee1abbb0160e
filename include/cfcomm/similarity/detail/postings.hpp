#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/core/row.hpp>

namespace cfcomm::detail {

/// The posting list of each column: the increasing ranks of its rows, with their transformed values. Unlike
/// in `SparseRows`, indices and values are interleaved, which halves the cache misses of a short column.
struct Postings {
  std::vector<Offset> offsets{0};
  std::vector<Entry> entries;

  Index get_column_count() const { return static_cast<Index>(offsets.size() - 1); }

  std::span<const Entry> operator[](Index column) const {
    return {entries.data() + offsets[column], entries.data() + offsets[column + 1]};
  }

  /// Prefetches the starts of the posting lists that a loop over `query`, now at `position`, will read soon.
  [[gnu::always_inline]] void prefetch(std::span<const Entry> query, std::size_t position) const {
    constexpr std::size_t column_distance = 3;
    constexpr std::size_t offset_distance = 8;
    __builtin_prefetch(&offsets[query[std::min(position + offset_distance, query.size() - 1)].index]);
    const std::size_t end = std::min(position + column_distance + 1, query.size());
    for (std::size_t i = position == 0 ? 0 : position + column_distance; i < end; ++i)
      prefetch_column(query[i].index);
  }

  [[gnu::always_inline]] void prefetch_column(Index column) const {
    constexpr Offset cache_line_count = 8;
    constexpr Offset entries_per_line = 64 / sizeof(Entry);
    const Offset start = offsets[column];
#pragma GCC unroll 8
    for (Offset line = 0; line < cache_line_count; ++line) {
      __builtin_prefetch(entries.data() + std::min<Offset>(start + line * entries_per_line, entries.size()));
    }
  }

  /// Returns Σ |column|², the number of ordered pairs of entries in the same column.
  double count_co_ratings() const {
    double sum = 0;
    for (Index column = 0; column < get_column_count(); ++column) {
      const auto size = static_cast<double>((*this)[column].size());
      sum += size * size;
    }
    return sum;
  }
};

}  // namespace cfcomm::detail
