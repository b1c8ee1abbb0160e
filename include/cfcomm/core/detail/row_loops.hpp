#pragma once

#include <cstddef>
#include <vector>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/row.hpp>

// Parallel loops over the rows of a CSR matrix. Include sparse_rows.hpp, which provides the definitions.

namespace cfcomm {

class SparseRows;

namespace detail {

/// Sets both arrays to `entry_count` zeros, concurrently, because the page faults are slow.
void allocate_entries(std::vector<Index>& indices, std::vector<float>& values, Offset entry_count,
                      const Execution& execution);

/// Returns the grain for a loop over `rows` that spends a few nanoseconds on each entry.
std::size_t compute_rows_per_chunk(const SparseRows& rows, Offset entries_per_chunk = min_steps_per_thread);

/// Returns the loop over all `rows` with that grain.
Loop make_row_loop(const SparseRows& rows);

/// Calls `visit(row)` for each row index, in parallel.
template <class Visit>
void for_each_row(const SparseRows& rows, const Execution& execution, Visit visit) {
  parallel_for(execution, make_row_loop(rows), [&](Chunk chunk) {
    for (auto row = static_cast<Index>(chunk.begin); row < chunk.end; ++row) visit(row);
  });
}

/// Appends the entries of `row`, sorted by index, to an empty vector.
using RowFiller = FunctionRef<void(unsigned worker, Index row, std::vector<Entry>&)>;

/// Builds `loop.count` rows in parallel.
SparseRows build_rows(const Execution& execution, const Loop& loop, Index column_count, RowFiller fill_row);

/// As `build_rows`, for rows that probably have at most `capacity` entries in total. A chunk is appended as
/// soon as all earlier ones are, so that the next reuses its memory.
SparseRows build_reserved_rows(const Execution& execution, const Loop& loop, Index column_count,
                               Offset capacity, RowFiller fill_row);

/// Appends entries to a row of `build_sized_rows`.
struct RowWriter {
  Index* index;
  float* value;

  void operator()(Entry entry) {
    *index++ = entry.index;
    *value++ = entry.value;
  }
};

/// As `build_rows`, for rows whose sizes are cheap to count. They are written in place, instead of being held
/// twice and copied. `write_row` must write exactly `count_entries(row)` entries.
SparseRows build_sized_rows(const Execution& execution, const Loop& loop, Index column_count,
                            FunctionRef<Offset(Index row)> count_entries,
                            FunctionRef<void(unsigned worker, Index row, RowWriter)> write_row);

}  // namespace detail
}  // namespace cfcomm
