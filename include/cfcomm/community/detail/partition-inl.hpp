#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <cfcomm/community/partition.hpp>
#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/large_vector.hpp>

namespace cfcomm {

CFCOMM_INLINE Partition::Partition(std::vector<Index> labels) : labels_(std::move(labels)), members_(size()) {
  if (std::any_of(labels_.begin(), labels_.end(), [&](Index label) { return label >= size(); })) {
    labels_ = compute_ranks(labels_);
  }
  Index community_count = 0;
  std::vector<Index> new_labels(size(), no_index);
  for (Index& label : labels_) {
    if (new_labels[label] == no_index) new_labels[label] = community_count++;
    label = new_labels[label];
  }
  offsets_.resize(std::size_t{community_count} + 1);
  detail::counting_sort(
      offsets_,
      [&](auto emit) {
        for (Index node = 0; node < size(); ++node) emit(labels_[node], node);
      },
      [&](Index position, Index node) { members_[position] = node; });
}

CFCOMM_INLINE Partition Partition::append(std::span<const Index> labels) const {
  Partition result;
  detail::reserve_large(result.labels_, size() + labels.size());
  detail::reserve_large(result.members_, size() + labels.size());
  result.labels_.assign(labels_.begin(), labels_.end());
  std::vector<std::pair<Index, Index>> appended_members;  // community and node
  Index community_count = communities();
  for (const Index label : labels) {
    appended_members.emplace_back(label != no_index ? label : community_count++, result.size());
    result.labels_.push_back(appended_members.back().first);
  }
  std::ranges::sort(appended_members);
  auto next = appended_members.begin();
  for (Index community = 0; community < community_count; ++community) {
    if (community < communities()) result.members_.append_range(members(community));
    for (; next != appended_members.end() && next->first == community; ++next)
      result.members_.push_back(next->second);
    result.offsets_.push_back(static_cast<Index>(result.members_.size()));
  }
  return result;
}

CFCOMM_INLINE Index assign_community(Row neighbours, const Partition& partition,
                                     CommunityWorkspace& workspace) {
  workspace.reset(partition.communities());
  for (const auto [node, weight] : neighbours) {
    if (weight > 0 && node < partition.size()) workspace.get_or_insert(partition[node]) += weight;
  }
  Index best = no_index;
  for (const Index community : workspace.get_indices()) {
    if (best == no_index || std::pair(workspace[community], best) > std::pair(workspace[best], community))
      best = community;
  }
  return best;
}

}  // namespace cfcomm
