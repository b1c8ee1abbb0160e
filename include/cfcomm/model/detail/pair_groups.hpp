#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/workspace.hpp>
#include <cfcomm/data/profiles.hpp>

namespace cfcomm::detail {

/// Receives a node, the targets that it is paired with, and the positions of those pairs.
using GroupVisitor = FunctionRef<void(const Profile& node, std::span<const Profile> targets,
                                      std::span<const std::size_t> positions, Workspace& workspace)>;

/// Groups `pairs` by their index on `side`, and visits the groups in parallel. Unknown ids form one group.
inline void for_each_group(const Profiles& profiles, std::span<const BySide<Index>> pairs, Side side,
                           std::string_view stage, const Execution& execution, GroupVisitor visit) {
  constexpr std::size_t groups_per_chunk = 32;
  const Index node_count = profiles.ratings().count(side);
  std::vector<std::size_t> offsets(std::size_t{node_count} + 2);
  std::vector<std::size_t> sorted_positions(pairs.size());
  counting_sort(
      offsets,
      [&](auto emit) {
        for (std::size_t i = 0; i < pairs.size(); ++i) emit(std::min(pairs[i][side], node_count), i);
      },
      [&](std::size_t position, std::size_t i) { sorted_positions[position] = i; });

  parallel_for(execution, {stage, offsets.size() - 1, groups_per_chunk}, [&](Chunk chunk) {
    const WorkspaceGuard workspace;
    std::vector<Profile> targets;
    for (std::size_t group = chunk.begin; group < chunk.end; ++group) {
      const std::span<const std::size_t> positions(sorted_positions.data() + offsets[group],
                                                   offsets[group + 1] - offsets[group]);
      if (positions.empty()) continue;
      execution.check_stop();
      targets.clear();
      for (const std::size_t i : positions) {
        targets.push_back(profiles.get_profile(other(side), pairs[i][other(side)]));
      }
      visit(profiles.get_profile(side, pairs[positions[0]][side]), targets, positions, *workspace);
    }
  });
}

}  // namespace cfcomm::detail
