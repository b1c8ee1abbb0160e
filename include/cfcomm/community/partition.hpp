#pragma once

#include <algorithm>
#include <concepts>
#include <initializer_list>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/core/execution.hpp>
#include <cfcomm/core/graph.hpp>

namespace cfcomm {

/// An assignment of each node to one community. Communities are numbered from 0 in order of their first
/// member, so two partitions compare equal exactly when they have the same communities.
class Partition {
 public:
  /// Constructs a partition of zero nodes.
  Partition() = default;

  /// Groups the nodes that have equal labels, in O(n) if all labels are below n and O(n log n) otherwise.
  /// @param labels An arbitrary number for each of the n nodes.
  explicit Partition(std::vector<Index> labels);

  /// Groups the nodes that have equal `labels`, given as a braced list.
  explicit Partition(std::initializer_list<Index> labels) : Partition(std::vector<Index>(labels)) {}

  /// Groups the nodes that have equal labels, in O(n log n).
  /// @param labels A container with a value of any ordered type, such as a string, for each node.
  template <class Labels>
    requires requires(const Labels& labels) { *std::begin(labels) < *std::begin(labels); }
  explicit Partition(const Labels& labels) : Partition(compute_ranks(labels)) {}

  /// Returns the partition in which all `node_count` nodes form one community.
  static Partition whole(Index node_count) { return Partition(std::vector<Index>(node_count)); }

  /// Returns this partition with a node appended for each of `labels`, in O(nodes). A label is an existing
  /// community, or `no_index` for a new one. No community is renumbered.
  Partition append(std::span<const Index> labels) const;

  /// The number of nodes.
  Index size() const { return static_cast<Index>(labels_.size()); }
  /// The number of communities.
  Index communities() const { return static_cast<Index>(offsets_.size() - 1); }
  /// The community of `node`, which must be below `size()`.
  Index operator[](Index node) const { return labels_[node]; }
  /// The community of each node.
  std::span<const Index> labels() const { return labels_; }
  /// The nodes of `community`, which must be below `communities()`, in ascending order.
  std::span<const Index> members(Index community) const {
    return {members_.data() + offsets_[community], members_.data() + offsets_[community + 1]};
  }

  /// Whether both have the same communities.
  friend bool operator==(const Partition& a, const Partition& b) { return a.labels_ == b.labels_; }

 private:
  template <class Labels>
  static std::vector<Index> compute_ranks(const Labels& labels) {
    std::vector sorted(std::begin(labels), std::end(labels));
    std::sort(sorted.begin(), sorted.end());
    std::vector<Index> ranks;
    ranks.reserve(sorted.size());
    for (const auto& label : labels) {
      ranks.push_back(
          static_cast<Index>(std::lower_bound(sorted.begin(), sorted.end(), label) - sorted.begin()));
    }
    return ranks;
  }

  std::vector<Index> labels_;
  std::vector<Index> offsets_{0};  // CSR offsets into `members_`, by community
  std::vector<Index> members_;
};

/// A pipeline stage that partitions the nodes of an undirected graph.
template <class Detector>
concept CommunityDetector =
    requires(const Detector& detector, const Graph& graph, const Execution& execution) {
      { detector.detect(graph, execution) } -> std::same_as<Partition>;
    };

/// Disables community detection, so that a predicted link may join any two nodes.
struct NoCommunities {
  static constexpr std::string_view name = "none";  ///< The name in the program and in model files.

  /// Returns one community of all nodes of `graph`.
  Partition detect(const Graph& graph, const Execution& /*execution*/ = {}) const {
    return Partition::whole(graph.size());
  }
};

/// Reusable scratch memory for `assign_community`.
using CommunityWorkspace = detail::SparseAccumulator<double>;

/// Chooses a community for a node that is not in the partition (fold-in), in O(neighbours).
/// @param neighbours The node's edges. Non-positive weights and nodes outside `partition` are ignored.
/// @param partition The existing communities.
/// @param workspace Scratch memory; its content is overwritten.
/// @return The community with the largest total edge weight (the lower number on a tie), or `no_index` if no
/// edge counts.
Index assign_community(Row neighbours, const Partition& partition, CommunityWorkspace& workspace);

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/community/detail/partition-inl.hpp>
#endif
