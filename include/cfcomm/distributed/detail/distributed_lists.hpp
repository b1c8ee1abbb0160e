#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/distributed_for.hpp>
#include <cfcomm/model/model.hpp>

namespace cfcomm::detail {

/// Returns `compute_lists(users, execution)`: one list of the items of `model` per user. With several ranks,
/// each calls it for its own chunks of `users`, possibly concurrently, and all get all lists.
template <class User, class Item, class ComputeLists>
auto compute_distributed_lists(const Model<User, Item>& model, std::span<const User> users,
                               const Execution& execution, ComputeLists compute_lists) {
  if (count_ranks(execution) == 1) return compute_lists(users, execution);

  std::vector<typename Model<User, Item>::Picks> lists(users.size());
  const auto compute_chunk = [&](Chunk chunk) {
    std::ranges::move(compute_lists(users.subspan(chunk.begin, chunk.end - chunk.begin), execution.nested()),
                      &lists[chunk.begin]);
  };
  const auto transfer_lists = [&](Chunk chunk, Archive& archive) {
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
      std::vector<Pick<Index>> picks;
      picks.reserve(lists[i].size());
      for (const Pick<Item>& pick : lists[i])
        picks.push_back({model.items().find(pick.item), pick.score, pick.basis});
      archive.transfer(picks);
      if (archive.is_reading()) lists[i] = attach_ids(picks, model.items());
    }
  };
  const auto estimate_cost = [&](std::size_t i) {
    return 1.0 + model.engine().profiles().get_profile(Side::user, model.users().find(users[i])).seen.size();
  };
  constexpr std::size_t users_per_chunk = 128;
  return run_timed(execution, "recommend", [&] {
    distributed_for(execution, {"recommend", users.size(), users_per_chunk}, compute_chunk, transfer_lists,
                    estimate_cost);
    return std::move(lists);
  });
}

}  // namespace cfcomm::detail
