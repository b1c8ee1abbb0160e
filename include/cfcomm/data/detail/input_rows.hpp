#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/sparse_rows.hpp>
#include <cfcomm/data/detail/triplets.hpp>
#include <cfcomm/data/scale.hpp>

namespace cfcomm::detail {

/// `std::any_of` without an early exit, in blocks of a fixed size, so that it is vectorised at -O2.
template <class Predicate>
bool contains_value(std::span<const float> values, Predicate predicate) {
  constexpr std::size_t block_size = 64;
  unsigned matches = 0;
  for (; values.size() >= block_size; values = values.subspan(block_size)) {
    for (std::size_t i = 0; i < block_size; ++i) matches |= unsigned{predicate(values[i])};
  }
  return matches != 0 || std::any_of(values.begin(), values.end(), predicate);
}

/// The value that an input row contributes to its entry.
inline float apply_domain(float value, Feedback feedback, const ValueRange& inliers) {
  if (feedback == Feedback::clicks) return is_rated(value) ? value : 1;
  return inliers.excludes(value) ? unrated : value;
}

/// Calls `visit(position, item, value, time)` for each input row of `user`, by item and then by time.
/// `position` is that of the row's entry in `input`, and `value` is unconverted.
/// @param position The position of the first of the user's `entries`.
template <class Visit>
void for_each_input_row(Row entries, Offset position, const InputRecord& input, Index user, Visit visit) {
  const std::vector<Triplet>& retained = input.retained_rows.triplets;
  const auto precedes_user = [&](const Triplet& row) { return row.user < user; };
  auto next = static_cast<std::size_t>(std::partition_point(retained.begin(), retained.end(), precedes_user) -
                                       retained.begin());
  const bool has_times = !input.times.empty();
  for (const auto [item, value] : entries) {
    const std::size_t first = next;
    for (; next < retained.size() && retained[next].user == user && retained[next].item == item; ++next)
      visit(position, item, retained[next].value, has_times ? input.retained_rows.times[next] : 0);
    if (next == first) visit(position, item, value, has_times ? input.times[position] : 0);
    ++position;
  }
}

/// The same for the record of all `entries`.
template <class Visit>
void for_each_input_row(const SparseRows& entries, const InputRecord& input, Index user, Visit visit) {
  for_each_input_row(entries[user], entries.offsets()[user], input, user, visit);
}

/// Calls `visit(user)` for each event but the first of its pair. Without times, a pair is one event.
template <class Visit>
void for_each_repeated_event(const InputRecord& input, Visit visit) {
  const std::vector<Triplet>& rows = input.retained_rows.triplets;
  for (std::size_t i = 1; !input.times.empty() && i < rows.size(); ++i) {
    if (rows[i].user == rows[i - 1].user && rows[i].item == rows[i - 1].item) visit(rows[i].user);
  }
}

/// The unconverted input rows for which `keep(position, row_index)` holds, by user, item and time.
/// `keep` must hold for at most `entry_count` entries.
template <class Keep>
Batch collect_input_rows(const SparseRows& entries, const InputRecord& input, Offset entry_count, Keep keep) {
  Batch rows;
  const Offset capacity = entry_count + input.retained_rows.triplets.size();
  reserve_large(rows.triplets, capacity);
  reserve_large(rows.times, input.times.empty() ? 0 : capacity);
  Offset row_index = 0;
  for (Index user = 0; user < entries.rows(); ++user) {
    for_each_input_row(entries, input, user, [&](Offset position, Index item, float value, double time) {
      if (!keep(position, row_index++)) return;
      rows.triplets.push_back({user, item, value});
      if (!input.times.empty()) rows.times.push_back(time);
    });
  }
  return rows;
}

inline Batch collect_input_rows(const SparseRows& entries, const InputRecord& input) {
  return collect_input_rows(entries, input, entries.entries(), [](Offset, Offset) { return true; });
}

}  // namespace cfcomm::detail
