#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/sparse_rows.hpp>

// A parallel scatter from rows to columns. Each worker scans all rows for its own range of columns, so no
// column is shared, and each receives its entries in the order of the scan.
namespace cfcomm::detail {

/// The columns [begin, end).
struct ColumnRange {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }

  /// Returns the half-open range of the positions in `row` that have these columns.
  std::pair<Index, Index> find_entries(Row row) const {
    const auto count_below = [&](Index column) {
      if (row.empty() || column <= row.indices.front()) return Index{0};
      if (column > row.indices.back()) return row.size();
      return static_cast<Index>(std::ranges::lower_bound(row.indices, column) - row.indices.begin());
    };
    return {count_below(begin), count_below(end)};
  }
};

/// Calls `visit` concurrently for ranges that have about equal shares of the entries. `columns` is the
/// transpose of the scanned matrix.
inline void for_each_column_range(const SparseRows& columns, const Execution& execution,
                                  FunctionRef<void(ColumnRange)> visit) {
  constexpr Offset steps_per_row_search = 8;  // `find_entries`, in scattered entries
  const std::size_t range_count = std::min<std::size_t>(
      execution.workers(),
      1 + columns.entries() / (min_steps_per_thread + steps_per_row_search * columns.columns()));
  const auto find_first_column = [&](std::size_t range) {
    const std::span<const Offset> offsets = columns.offsets();
    return static_cast<Index>(std::ranges::lower_bound(offsets, columns.entries() * range / range_count) -
                              offsets.begin());
  };
  parallel_for(execution, {.count = range_count},
               [&](Chunk range) { visit({find_first_column(range.begin), find_first_column(range.end)}); });
}

}  // namespace cfcomm::detail
