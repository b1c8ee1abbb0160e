#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/core/detail/column_ranges.hpp>
#include <cfcomm/core/detail/index_bitset.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/sparse_rows.hpp>
#include <cfcomm/similarity/detail/dense_columns.hpp>
#include <cfcomm/similarity/detail/postings.hpp>
#include <cfcomm/similarity/detail/transformed_rows.hpp>

namespace cfcomm::detail {

/// The transformed training matrix, indexed by column.
struct InvertedIndex : TransformedRows {
  Postings postings;
  SparseRows truncated_entries;  ///< By rank, the entries that `column_limit` excluded from `postings`.
  DenseColumns dense_columns;    ///< Empty if there are truncated entries.

  InvertedIndex(const SimilarityTask& task, const Execution& execution) : TransformedRows(task, execution) {
    build_postings(execution);
    if (postings.entries.size() < values.size()) {
      collect_truncated_entries(execution);
    } else {
      dense_columns =
          DenseColumns(postings, size(), needs, Scale::from_values(values), max_squared_norm, execution);
    }
  }

  /// Returns whether `column_limit` truncated any posting list.
  bool is_truncated() const { return truncated_entries.entries() > 0; }

 private:
  static constexpr std::size_t posting_batch_size = 64;

  /// The positions of a posting list that are not yet filled.
  struct FreeRange {
    Offset begin;
    Offset end;
  };

  struct PendingPosting {
    Index column;
    Entry entry;
  };

  // For a loop over the ranks, whose rows are scattered in memory: also prefetches a later row.
  Row get_ranked_row(Index rank) const {
    constexpr Index prefetch_distance = 4;
    constexpr Index entries_per_cache_line = 16;
    if (size() - rank > 3 * prefetch_distance) {
      __builtin_prefetch(&get_matrix(side).offsets()[row_by_rank[rank + 3 * prefetch_distance]]);
      const Row later = get_transformed_row(row_by_rank[rank + prefetch_distance]);
      for (Index i = 0; i < std::min(later.size(), 2 * entries_per_cache_line); i += entries_per_cache_line) {
        __builtin_prefetch(&later.indices[i]);
        __builtin_prefetch(&later.values[i]);
      }
    }
    return get_transformed_row(row_by_rank[rank]);
  }

  void build_postings(const Execution& execution) {
    const Index limit = get_posting_limit();
    const SparseRows& columns = get_matrix(other(side));
    postings.offsets = make_large_vector<Offset>(std::size_t{columns.rows()} + 1);
    auto free_ranges = make_large_vector<FreeRange>(columns.rows());
    for (Index column = 0; column < columns.rows(); ++column) {
      postings.offsets[column + 1] = postings.offsets[column] + std::min(columns[column].size(), limit);
      free_ranges[column] = {postings.offsets[column], postings.offsets[column + 1]};
    }
    ensure_size(postings.entries, postings.offsets.back());

    for_each_column_range(columns, execution, [&](ColumnRange range) {
      std::array<PendingPosting, posting_batch_size> pending{};
      std::size_t pending_count = 0;
      IndexBitset full_columns;  // unlike the free ranges, it stays in cache
      full_columns.reserve(range.end);
      for (const Index rank : identity_indices) {
        execution.check_stop();
        const Row row = get_ranked_row(rank);
        const auto [begin, end] = range.find_entries(row);
        for (Index i = begin; i < end; ++i) {
          const auto [column, value] = row[i];
          pending[pending_count] = {column, {rank, value}};
          pending_count += 1 - full_columns.count(column);
          if (pending_count < pending.size()) continue;
          append_postings(pending, free_ranges, full_columns);
          pending_count = 0;
        }
      }
      append_postings(std::span(pending).first(pending_count), free_ranges, full_columns);
    });
  }

  // Each posting has two dependent cache misses: its free range and its destination. A separate loop for
  // each lets the misses of a batch overlap.
  void append_postings(std::span<const PendingPosting> pending, std::span<FreeRange> free_ranges,
                       IndexBitset& full_columns) {
    Entry* const entries = postings.entries.data();
    for (const PendingPosting& posting : pending) __builtin_prefetch(&free_ranges[posting.column]);
    for (const PendingPosting& posting : pending)
      __builtin_prefetch(entries + free_ranges[posting.column].begin, 1);
    for (const auto& [column, entry] : pending) {
      FreeRange& range = free_ranges[column];
      if (range.begin < range.end) {
        entries[range.begin++] = entry;
      } else {
        full_columns.insert(column);
      }
    }
  }

  void collect_truncated_entries(const Execution& execution) {
    std::vector<Index> last_ranks(postings.get_column_count());  // compact enough to stay in cache
    for (Index column = 0; column < last_ranks.size(); ++column) {
      if (!postings[column].empty()) last_ranks[column] = postings[column].back().index;
    }
    const SparseRows& matrix = get_matrix(side);
    std::vector<Index> counts(size());  // by rank
    for (const Index row : identity_indices) counts[rank_by_row[row]] = matrix[row].size();
    for (const Entry posting : postings.entries) --counts[posting.index];
    truncated_entries = build_sized_rows(
        execution, make_row_loop(matrix), postings.get_column_count(),
        [&](Index rank) { return counts[rank]; },
        [&](unsigned, Index rank, RowWriter write) {
          if (counts[rank] == 0) return;
          const Row row = get_ranked_row(rank);
          // The next truncated entry overwrites one that is not, which avoids an unpredictable branch.
          for (Index i = 0, count = 0; count < counts[rank]; ++i) {
            RowWriter{write.index + count, write.value + count}(row[i]);
            count += Index{last_ranks[row.indices[i]] < rank};
          }
        });
  }
};

}  // namespace cfcomm::detail
