#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/data/detail/assembly.hpp>
#include <cfcomm/data/detail/input_patch.hpp>
#include <cfcomm/data/detail/matrix_patch.hpp>
#include <cfcomm/data/detail/row_sort.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE UserRows collect_user_rows(const RatingMatrix& matrix, std::vector<Index> users,
                                         BySide<Index> counts) {
  UserRows result{counts, std::move(users)};
  std::vector<Event> events;
  for (Index position = 0; position < result.users.size() && result.users[position] < matrix.users();
       ++position) {
    matrix.get_events(result.users[position], events);
    for (const auto [item, value, time] : events) {
      result.rows.triplets.push_back({position, item, value});
      if (matrix.has_times()) result.rows.times.push_back(time);
    }
  }
  return result;
}

/// The entries of `rows` that the rows of `users` in `old` lack or have with another value, by item and then
/// by user.
inline std::vector<Triplet> find_changed_entries(const SparseRows& old, std::span<const Index> users,
                                                 const SparseRows& rows) {
  const auto to_bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };  // `unrated` is NaN
  std::vector<Triplet> changed;
  for (Index i = 0; i < users.size(); ++i) {
    const Row old_row = get_row_or_empty(old, users[i]);
    for (const auto [item, value] : rows[i]) {
      if (old_row.find(item).transform(to_bits) != to_bits(value)) changed.push_back({users[i], item, value});
    }
  }
  std::ranges::stable_sort(changed, {}, &Triplet::item);
  return changed;
}

/// `column` with the values of `entries`, which ascend by user, inserted or assigned.
inline OwnedRow merge_into_column(Row column, std::span<const Triplet> entries) {
  OwnedRow result;
  result.indices.reserve(column.size() + entries.size());
  result.values.reserve(column.size() + entries.size());
  std::size_t begin = 0;
  const auto copy_entries_below = [&](Index user) {
    const auto end =
        static_cast<std::size_t>(std::ranges::lower_bound(column.indices, user) - column.indices.begin());
    result.indices.append_range(column.indices.subspan(begin, end - begin));
    result.values.append_range(column.values.subspan(begin, end - begin));
    begin = end + std::size_t{end < column.size() && column.indices[end] == user};
  };
  for (const Triplet& entry : entries) {
    copy_entries_below(entry.user);
    result.push_back({entry.user, entry.value});
  }
  copy_entries_below(no_index);
  return result;
}

/// A matrix and its transpose, with the indices of the rows that were replaced in the transpose.
struct PatchedEntries {
  BySide<SparseRows> entries;
  std::vector<Index> items;
};

/// @param rows A row for each of `input.users`.
inline PatchedEntries patch_entries(const std::shared_ptr<const BySide<SparseRows>>& old,
                                    const UserRows& input, const SparseRows& rows,
                                    const Execution& execution) {
  const std::vector<Triplet> changed = find_changed_entries(old->user, input.users, rows);
  std::vector<Index> items;
  for (const Triplet& entry : changed) {
    if (items.empty() || items.back() != entry.item) items.push_back(entry.item);
  }
  std::vector<OwnedRow> columns(items.size());
  parallel_for(execution, {.count = items.size()}, [&](Chunk chunk) {
    const Index item = items[chunk.begin];
    columns[chunk.begin] = merge_into_column(get_row_or_empty(old->item, item),
                                             std::ranges::equal_range(changed, item, {}, &Triplet::item));
  });
  std::vector<OwnedRow> user_rows(rows.rows());
  for (Index i = 0; i < rows.rows(); ++i) {
    for (const Entry entry : rows[i]) user_rows[i].push_back(entry);
  }
  const auto [user_count, item_count] = input.counts;
  return {{SparseRows::patch({old, &old->user}, user_count, item_count, input.users, std::move(user_rows)),
           SparseRows::patch({old, &old->item}, item_count, user_count, items, std::move(columns))},
          std::move(items)};
}

/// Whether `rows` have every column that the rows of `users` have in `old`.
inline bool keeps_entries(const SparseRows& old, std::span<const Index> users, const SparseRows& rows) {
  for (Index i = 0; i < users.size(); ++i) {
    if (!std::ranges::includes(rows[i].indices, get_row_or_empty(old, users[i]).indices)) return false;
  }
  return true;
}

inline bool contains_count(const SparseRows& rows, std::span<const Index> users, float count) {
  return std::ranges::any_of(
      users, [&](Index user) { return std::ranges::contains(get_row_or_empty(rows, user).values, count); });
}

CFCOMM_INLINE std::optional<PatchedMatrix> MatrixPatcher::replace_users(const RatingMatrix& old,
                                                                        UserRows input,
                                                                        const Execution& execution) {
  const std::shared_ptr<const RatingMatrix::Data>& source = old.data_;
  const auto data = std::make_shared<RatingMatrix::Data>(RatingMatrix::Data{
      .range = source->range, .input = source->input.copy_rules(), .latest_time = source->latest_time});
  for (const double time : input.rows.times)
    data->latest_time = std::max(data->latest_time, std::optional(time));

  InputRecord merged{.has_known_counts = old.feedback() == Feedback::clicks};
  const BySide<Index> shape{static_cast<Index>(input.users.size()), input.counts.item};
  const SparseRows rows =
      merge_rows(sort_into_rows(std::move(input.rows), shape, execution), shape.item, old.feedback(), merged);
  const SparseRows rated = rows.filtered([](Index, Entry entry) { return is_rated(entry.value); });
  if (old.feedback() == Feedback::clicks && rows.entries() > 0) {
    const float max = std::ranges::max(rows.values());
    if (max < data->range.high && contains_count(old.seen(Side::user), input.users, data->range.high))
      return std::nullopt;
    data->range.high = std::max(data->range.high, max);
  }
  const auto is_in_range = [&range = data->range](float value) {
    return range.round(range.clip(value)) == value;
  };
  if (!std::ranges::all_of(rated.values(), is_in_range) ||
      !keeps_entries(old.seen(Side::user), input.users, rows) ||
      !keeps_entries(old.rated(Side::user), input.users, rated))
    return std::nullopt;

  auto [seen, items] = patch_entries({source, &source->seen}, input, rows, execution);
  const BySide<std::vector<Index>> changed{input.users, std::move(items)};
  for (const Side side : {Side::user, Side::item}) {
    const auto new_count = changed[side].end() - std::ranges::lower_bound(changed[side], old.count(side));
    if (old.count(side) + new_count != input.counts[side]) return std::nullopt;
  }
  data->seen = std::move(seen);
  if (source->rated || rated.entries() < rows.entries())
    data->rated =
        patch_entries({source, source->rated ? &*source->rated : &source->seen}, input, rated, execution)
            .entries;

  std::vector<InputRecord> records(input.users.size());
  for (Index i = 0; i < records.size(); ++i)
    UserInput{merged, rows.offsets()[i]}.copy_to(records[i], i, rows[i].size(), input.users[i]);
  const std::shared_ptr<const InputPatch> previous =
      source->input_patch
          ? source->input_patch
          : std::make_shared<const InputPatch>(std::shared_ptr<const InputRecord>(source, &source->input),
                                               source->seen.user.offsets());
  data->input_patch = std::make_shared<const InputPatch>(
      previous->base, previous->base_offsets, previous->by_user.assign(input.users, std::move(records)));
  RatingMatrix matrix = old;
  matrix.data_ = data;
  if (old.feedback() == Feedback::clicks) matrix.domain_.scale = data->range;
  return PatchedMatrix{std::move(matrix), changed};
}

}  // namespace cfcomm::detail
