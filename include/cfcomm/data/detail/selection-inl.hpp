#pragma once

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/data/detail/assembly.hpp>
#include <cfcomm/data/detail/input_rows.hpp>
#include <cfcomm/data/detail/row_sort.hpp>
#include <cfcomm/data/detail/selection.hpp>

namespace cfcomm::detail {

/// The input rows that `mask` selects, unconverted. They keep their order, so they need no sort.
inline CsrWithDuplicates select_rows(const RatingMatrix& matrix, const RowMask& mask,
                                     const Execution& execution) {
  const SparseRows& entries = matrix.seen(Side::user);
  const std::vector<Offset> event_offsets =
      mask.is_per_event ? compute_event_offsets(matrix) : std::vector<Offset>();
  const auto for_each_selected_row = [&](Index user, auto visit) {
    Offset event = mask.is_per_event ? event_offsets[user] : 0;
    for_each_input_row(entries, matrix.input_record(), user,
                       [&](Offset position, Index item, float value, double time) {
                         if (mask.is_selected[mask.is_per_event ? event++ : position])
                           visit(item, value, time);
                       });
  };
  std::vector<Offset> offsets(std::size_t{matrix.users()} + 1);
  for_each_row(entries, execution, [&](Index user) {
    for_each_selected_row(user, [&count = offsets[std::size_t{user} + 1]](auto...) { ++count; });
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  CsrWithDuplicates rows(offsets.back(), matrix.has_times(), execution);
  rows.offsets = std::move(offsets);
  for_each_row(entries, execution, [&](Index user) {
    Offset position = rows.offsets[user];
    for_each_selected_row(user, [&](Index item, float value, double time) {
      if (!rows.times.empty()) rows.times[position] = time;
      rows.indices[position] = item;
      rows.values[position++] = value;
    });
  });
  return rows;
}

/// Builds a matrix from input rows of `source`, by the rules that built `source`.
inline RatingMatrix rebuild_matrix(CsrWithDuplicates rows, Index item_count, const RatingMatrix& source,
                                   bool is_random_split = false,
                                   const Execution& execution = {.threads = 1}) {
  const InputRecord& rules = source.input_record();
  InputRecord input{rules.repeats, rules.has_known_counts, rules.inliers};
  input.is_random_part = rules.is_random_part || is_random_split;
  if (source.outlier_count() > 0) {
    for (const float value : rows.values)
      input.outlier_count += Offset{rules.inliers.excludes(value) && value != source.domain().unrated_marker};
  }
  return build_matrix(std::move(rows), item_count, source.domain(), std::move(input), execution);
}

inline RatingMatrix rebuild_matrix(Batch rows, BySide<Index> counts, const RatingMatrix& source) {
  return rebuild_matrix(sort_into_rows(std::move(rows), counts, {.threads = 1}), counts.item, source);
}

CFCOMM_INLINE RatingMatrix select_part(const RatingMatrix& matrix, const RowMask& mask,
                                       const Execution& execution) {
  return rebuild_matrix(select_rows(matrix, mask, execution), matrix.items(), matrix, mask.is_random_split,
                        execution);
}

CFCOMM_INLINE CompactPart select_compact_part(const RatingMatrix& matrix, const RowMask& mask,
                                              const BySide<std::vector<Index>>& retained) {
  CsrWithDuplicates rows = select_rows(matrix, mask, {.threads = 1});
  BySide<std::vector<Index>> index_maps{std::vector(matrix.users(), no_index),
                                        std::vector(matrix.items(), no_index)};
  for (Index user = 0; user < matrix.users(); ++user) {
    if (rows.offsets[user] < rows.offsets[std::size_t{user} + 1]) index_maps.user[user] = 0;
  }
  for (const Index item : rows.indices) index_maps.item[item] = 0;
  BySide<std::vector<Index>> source_indices;
  BySide<Index> counts;
  for (const Side side : {Side::user, Side::item}) {
    for (const Index index : retained[side]) index_maps[side][index] = 0;
    for (Index index = 0; index < matrix.count(side); ++index) {
      if (index_maps[side][index] == no_index) continue;
      index_maps[side][index] = counts[side]++;
      source_indices[side].push_back(index);
    }
  }
  // Both maps ascend, so the rows stay sorted.
  for (Index& item : rows.indices) item = index_maps.item[item];
  std::vector<Offset> offsets{0};
  for (const Index user : source_indices.user) offsets.push_back(rows.offsets[std::size_t{user} + 1]);
  rows.offsets = std::move(offsets);
  return {rebuild_matrix(std::move(rows), counts.item, matrix, mask.is_random_split),
          std::move(source_indices)};
}

CFCOMM_INLINE RatingMatrix remove_times(const RatingMatrix& matrix) {
  if (!matrix.has_times()) return matrix;
  // A pair's rows are in order of time, so row order now decides as the times did.
  Batch rows = collect_input_rows(matrix.seen(Side::user), matrix.input_record());
  rows.times = {};
  return rebuild_matrix(std::move(rows), {matrix.users(), matrix.items()}, matrix);
}

CFCOMM_INLINE RatingMatrix renumber_matrix(const RatingMatrix& matrix,
                                           const BySide<std::vector<Index>>& index_maps,
                                           BySide<Index> counts) {
  Batch rows = collect_input_rows(matrix.seen(Side::user), matrix.input_record());
  rows.renumber(index_maps.user, index_maps.item);
  return rebuild_matrix(std::move(rows), counts, matrix);
}

}  // namespace cfcomm::detail
