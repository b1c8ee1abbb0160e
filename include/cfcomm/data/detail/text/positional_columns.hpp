#pragma once

// Without column names, the first three columns are read as user, item and rating. These checks recognise, in
// the parsed rows, two other layouts whose third column is an item id.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/data/detail/text/location.hpp>
#include <cfcomm/data/detail/triplets.hpp>

namespace cfcomm::detail::text {

/// Fewer rows than this are no evidence of another layout.
inline constexpr Offset min_layout_evidence_rows = 12;
/// The number of levels of the widest common rating scale of small integers, 0 to 10.
inline constexpr std::size_t max_rating_levels = 11;

inline bool is_natural_number(float value) { return value >= 0 && value == std::floor(value); }

/// The rows of every `user_stride`-th user; empty unless their values are all natural numbers.
inline std::vector<Triplet> collect_integer_rows(std::span<const Batch> batches, Index user_stride = 1) {
  std::vector<Triplet> rows;
  for (const Batch& batch : batches) {
    for (const Triplet& row : batch.triplets) {
      if (row.user % user_stride != 0) continue;
      if (!is_natural_number(row.value)) return {};
      rows.push_back(row);
    }
  }
  return rows;
}

/// The number of distinct pairs `get_key(row)`.
template <class GetKey>
std::size_t count_distinct(std::span<const Triplet> rows, GetKey get_key) {
  std::vector<std::pair<Index, double>> keys;
  for (const Triplet& row : rows) keys.emplace_back(get_key(row));
  std::sort(keys.begin(), keys.end());
  return static_cast<std::size_t>(std::unique(keys.begin(), keys.end()) - keys.begin());
}

inline std::size_t count_distinct_values(std::span<const Triplet> rows) {
  return count_distinct(rows, [](const Triplet& row) { return std::pair(0U, row.value); });
}

/// Row number, user, item: the first column never repeats, and the other two form distinct pairs.
inline bool has_index_column(std::span<const Batch> batches, BySide<Index> counts, Offset row_count) {
  if (counts.user != row_count || counts.item < 2 || counts.item > row_count / 2) return false;
  const std::vector<Triplet> rows = collect_integer_rows(batches);
  const std::size_t pair_count =
      count_distinct(rows, [](const Triplet& row) { return std::pair(row.item, row.value); });
  if (count_distinct_values(rows) > max_rating_levels) return 3 * pair_count > 2 * row_count;
  std::size_t run_count = 1;
  for (std::size_t i = 1; i < rows.size(); ++i) run_count += rows[i].item != rows[i - 1].item ? 1U : 0U;
  return pair_count == row_count && run_count == counts.item;
}

/// User, session, item, with globally unique sessions: each id of the second column recurs, with one user.
inline bool has_unique_sessions(std::span<const Batch> batches, BySide<Index> counts, Offset row_count) {
  if (counts.user < 2 || counts.item < counts.user || 3 * Offset{counts.item} > 2 * row_count) return false;
  std::vector<Index> owners(counts.item, no_index);
  for (const Batch& batch : batches) {
    for (const Triplet& row : batch.triplets) {
      if (owners[row.item] != no_index && owners[row.item] != row.user) return false;
      owners[row.item] = row.user;
    }
  }
  return count_distinct_values(collect_integer_rows(batches)) > max_rating_levels / 2;
}

/// User, session, item, with sessions numbered per user: most rows repeat their first two columns, and the
/// third has neither the few levels of ratings nor the mostly small values of counts.
inline bool has_numbered_sessions(std::span<const Batch> batches, Offset row_count) {
  constexpr Offset sample_size = 2048;
  constexpr float max_small_count = 3;
  const auto is_large = [](const Triplet& row) { return row.value > max_rating_levels; };
  if (std::none_of(batches[0].triplets.begin(), batches[0].triplets.end(), is_large)) return false;
  const std::vector<Triplet> rows =
      collect_integer_rows(batches, static_cast<Index>(1 + row_count / sample_size));
  const auto is_small = [](const Triplet& row) { return row.value <= max_small_count; };
  return 2 * count_distinct(rows, [](const Triplet& row) { return std::pair(row.user, row.item); }) <
             rows.size() &&
         2 * std::count_if(rows.begin(), rows.end(), is_small) < std::ssize(rows) &&
         count_distinct_values(rows) > max_rating_levels;
}

/// @param location The first row's value field.
/// @throws Error If the rows have one of the layouts above.
inline void check_positional_columns(std::span<const Batch> batches, BySide<Index> counts,
                                     Location location) {
  const Offset row_count = count_rows(batches);
  if (row_count < min_layout_evidence_rows) return;
  if (has_index_column(batches, counts, row_count)) {
    throw make_error({location.path, location.line, 0},
                     "the first column never repeats and the third looks like ids, so the columns may be row "
                     "number, user and item",
                     ambiguous_columns);
  }
  if (has_unique_sessions(batches, counts, row_count) || has_numbered_sessions(batches, row_count)) {
    throw make_error(
        location,
        "many rows repeat the first two columns and the third looks like ids, so the columns may be "
        "user, session and item",
        ambiguous_columns);
  }
}

}  // namespace cfcomm::detail::text
