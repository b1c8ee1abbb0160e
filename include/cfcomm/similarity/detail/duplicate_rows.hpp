#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/similarity/detail/inverted_index.hpp>

// Duplicate rows have equal entries and summaries, so every measure treats them alike. They are common in
// long-tailed data, where most users or items have one entry.

namespace cfcomm::detail {

inline bool are_duplicate_rows(const InvertedIndex& index, Index a, Index b) {
  const Row first = index.get_matrix(index.side)[a];
  const Row second = index.get_matrix(index.side)[b];
  const auto summaries = index.profiles.summaries(index.side);
  const auto has_equal_bits = [](float x, float y) {  // `unrated` is a NaN
    return std::bit_cast<std::uint32_t>(x) == std::bit_cast<std::uint32_t>(y);
  };
  return summaries[a].seen == summaries[b].seen && summaries[a].bias == summaries[b].bias &&
         std::equal(first.indices.begin(), first.indices.end(), second.indices.begin(),
                    second.indices.end()) &&
         std::equal(first.values.begin(), first.values.end(), second.values.begin(), has_equal_bits);
}

/// Returns, for each row, the lowest index among it and its duplicates. It uses a linear-probing hash table.
inline std::vector<Index> find_canonical_rows(const InvertedIndex& index, const Execution& execution) {
  const SparseRows& matrix = index.get_matrix(index.side);
  std::vector<std::uint64_t> hashes(index.size());
  for_each_row(matrix, execution, [&](Index row) {
    const Summary& summary = index.profiles.summaries(index.side)[row];
    std::uint64_t hash = std::bit_cast<std::uint64_t>(summary.bias) + summary.seen;
    for (const auto [column, value] : matrix[row]) {
      hash += mix_bits((std::uint64_t{column} << 32U) | std::bit_cast<std::uint32_t>(value));
    }
    hashes[row] = mix_bits(hash);
  });
  std::vector<Index> canonical_rows(index.size());
  std::vector<Index> table(std::bit_ceil(2 * canonical_rows.size() + 1), no_index);
  for (Index row = 0; row < canonical_rows.size(); ++row) {
    execution.check_stop();
    const auto is_duplicate = [&](Index earlier_row) {
      return hashes[earlier_row] == hashes[row] && are_duplicate_rows(index, earlier_row, row);
    };
    std::size_t slot = hashes[row] & (table.size() - 1);
    while (table[slot] != no_index && !is_duplicate(table[slot])) slot = (slot + 1) & (table.size() - 1);
    if (table[slot] == no_index) table[slot] = row;
    canonical_rows[row] = table[slot];
  }
  return canonical_rows;
}

/// Returns the postings of only the first `neighbours + 1` rows of each set of duplicates. Ties go to the
/// lower index, so the others are in no top-k list. Returns `nullopt` if the copy costs more than it saves.
inline std::optional<Postings> prune_duplicate_postings(const InvertedIndex& index,
                                                        const std::vector<Index>& canonical_rows) {
  if (index.is_truncated()) return std::nullopt;
  std::vector<Index> duplicate_counts(canonical_rows.size());
  std::vector<bool> is_pruned(canonical_rows.size());  // by rank
  Offset saved_co_ratings = 0;
  for (Index row = 0; row < canonical_rows.size(); ++row) {
    if (duplicate_counts[canonical_rows[row]]++ <= index.options.neighbours) continue;
    is_pruned[index.rank_by_row[row]] = true;
    for (const Index column : index.get_transformed_row(row).indices) {
      saved_co_ratings += index.postings[column].size();
    }
  }
  if (saved_co_ratings <= index.postings.entries.size()) return std::nullopt;
  Postings pruned;
  for (Index column = 0; column < index.postings.get_column_count(); ++column) {
    for (const Entry entry : index.postings[column]) {
      if (!is_pruned[entry.index]) pruned.entries.push_back(entry);
    }
    pruned.offsets.push_back(pruned.entries.size());
  }
  return pruned;
}

}  // namespace cfcomm::detail
