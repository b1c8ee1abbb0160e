#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <cfcomm/core/serialization.hpp>
#include <cfcomm/data/detail/matrix_patch.hpp>
#include <cfcomm/predict/training.hpp>
#include <cfcomm/storage/detail/serialized_events.hpp>

namespace cfcomm::detail {

/// Writes what turns `training.snapshot()` into `training`: the complete input of the changed users.
inline void write_patch(Writer& writer, const Training& training) {
  const RatingMatrix& ratings = training.ratings();
  const UserRows input = collect_user_rows(ratings, training.collect_patched_nodes(Side::user),
                                           {ratings.users(), ratings.items()});
  writer.write_numbers(std::uint64_t{training.pending_event_count()});
  writer.write_array(input.users);
  write_batch(writer, input.rows);
}

/// The inverse of `write_patch`, for a model of `counts` users and items.
inline Training read_patch(Reader& reader, const Training& snapshot, BySide<Index> counts,
                           const Execution& execution) {
  const RatingMatrix& ratings = snapshot.ratings();
  const auto event_count = reader.read_number<std::uint64_t>();
  UserRows input{counts, reader.read_array<Index>(), read_batch(reader, ratings.has_times())};
  if (input.users.empty() && counts.user == ratings.users() && counts.item == ratings.items())
    return snapshot;
  const auto is_valid = [&](const Triplet& row) {
    return row.user < input.users.size() && row.item < counts.item;
  };
  require(std::ranges::adjacent_find(input.users, std::greater_equal()) == input.users.end() &&
              (input.users.empty() || input.users.back() < counts.user) &&
              std::ranges::all_of(input.rows.triplets, is_valid),
          "the patch has users that are out of order, or an index that is out of range");
  std::optional<PatchedTraining> patched = snapshot.patch(std::move(input), event_count, execution);
  if (!patched)
    fail("the patch removes an entry, has a value out of range, or does not match the appended ids");
  return std::move(patched->training);
}

}  // namespace cfcomm::detail
