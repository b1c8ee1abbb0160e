#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/lazy.hpp>
#include <cfcomm/core/detail/overlay.hpp>
#include <cfcomm/core/sparse_rows.hpp>
#include <cfcomm/data/detail/triplets.hpp>

namespace cfcomm::detail {

/// The record that holds one user's times and retained rows, and the position of the user's first entry in
/// it.
struct UserInput {
  const InputRecord& record;
  Offset position;

  /// Appends to `output` the input of `user`, who has `entry_count` entries, as that of `new_user`.
  void copy_to(InputRecord& output, Index user, Index entry_count, Index new_user) const {
    if (!record.times.empty())
      output.times.append_range(std::span(record.times).subspan(position, entry_count));
    const auto& [triplets, times] = record.retained_rows;
    for (const Triplet& row : std::ranges::equal_range(triplets, user, {}, &Triplet::user)) {
      output.retained_rows.triplets.push_back({new_user, row.item, row.value});
      if (!times.empty())
        output.retained_rows.times.push_back(times[static_cast<std::size_t>(&row - triplets.data())]);
    }
  }
};

/// The `InputRecord` of a patched matrix: that of its base, and a record for each user who was replaced.
struct InputPatch {
  std::shared_ptr<const InputRecord> base;
  std::span<const Offset> base_offsets;  ///< Owned with `base`.
  Overlay<InputRecord> by_user;
  Lazy<InputRecord> flat{};

  UserInput locate_user(Index user) const {
    const InputRecord* const replacement = by_user.find(user);
    return replacement != nullptr ? UserInput{*replacement, 0} : UserInput{*base, base_offsets[user]};
  }

  /// One record for all of `entries`, in O(events).
  InputRecord flatten(const SparseRows& entries) const {
    InputRecord result = base->copy_rules();
    reserve_large(result.times, base->times.empty() ? 0 : entries.entries());
    for (Index user = 0; user < entries.rows(); ++user)
      locate_user(user).copy_to(result, user, entries[user].size(), user);
    return result;
  }
};

}  // namespace cfcomm::detail
