#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <cfcomm/core/workspace.hpp>
#include <cfcomm/link/detail/backbone_index.hpp>
#include <cfcomm/link/links.hpp>

namespace cfcomm::detail {

/// Enumerates the two-hop paths from one source node, and holds the candidate links to their targets. It is
/// reused for successive sources, and remains usable after a policy throws. Only the loops that call a policy
/// are templates.
class TwoHopEnumerator {
 public:
  /// Finds the candidates of a backbone node among the targets with an index of at least `min_target`.
  void start_at_node(const BackboneIndex& index, Index node, Index min_target = 0);
  /// Finds the candidates of a node whose `neighbours` may differ from its row in the backbone.
  void start_at_row(const BackboneIndex& index, Index node, Row neighbours, Index community);
  /// Makes `target` the only candidate of `node`, adjacent or not, if they have a common neighbour.
  void start_at_pair(const BackboneIndex& index, Index node, Index target);

  const Node& source() const { return source_; }
  /// The first hop of each path; `Path::second` is 0.
  std::span<const Path> first_hops() const { return first_hops_; }
  /// The targets other than the source and its neighbours, in unspecified order.
  std::span<Link> candidates() { return {candidates_.data(), candidate_count_}; }

  void truncate_candidates(std::size_t count) { candidate_count_ = count; }
  void exclude_candidates(std::span<const Index> nodes);
  /// Sorts the candidates by `Link::to`.
  void sort_candidates();

  template <class Predicate>
  void filter_candidates(Predicate should_keep) {
    Link* next = candidates_.data();
    for (const Link link : candidates()) {
      *next = link;
      next += static_cast<std::size_t>(should_keep(link));
    }
    candidate_count_ = static_cast<std::size_t>(next - candidates_.data());
  }

  /// Sets `field` of each candidate to `finish(path_count, source, target)`.
  /// @throws Error if a value is not a finite float.
  template <class Finish>
  void assign_field(float Link::* field, Finish finish) {
    const Node source = source_;
    const Node* const nodes = index_->nodes.data();
    for (Link& link : candidates()) {
      const double value = finish(link.shared, source, nodes[link.to]);
      if (!(std::abs(value) <= std::numeric_limits<float>::max())) throw_not_finite(field, link.to, value);
      link.*field = static_cast<float>(value);
    }
  }

  /// Sets `field` of each candidate by folding its paths with `rule`, a `LinkWeight`. Paths are enumerated
  /// forwards from the source or backwards from each candidate, whichever reads fewer entries. Both visit a
  /// pair's paths in the same order, so the results are bit-identical.
  template <class Rule>
  void fold_paths(float Link::* field, const Rule& rule) {
    using Sums = typename Rule::Sums;
    if (should_enumerate_backwards()) {
      assign_field(field, [&](Index path_count, const Node& source, const Node& target) {
        Sums sums{};
        for_each_path_to(target.index, [&](const Path& path) { rule.add(sums, path); });
        return rule.finish(sums, path_count, source, target);
      });
      return;
    }
    struct Slot {  // a distinct type per rule, so that the array is not one that the rule reads
      Sums sums{};
    };
    Slot* const slots = get_node_array<Slot>();
    for (const Index target : targets_) slots[target] = Slot{};
    for_each_path([&](Index target, const Path& path) { rule.add(slots[target].sums, path); });
    assign_field(field, [&](Index path_count, const Node& source, const Node& target) {
      return rule.finish(slots[target.index].sums, path_count, source, target);
    });
  }

  /// Visits the paths to `target` in ascending order of the common neighbour.
  template <class Visit>
  void for_each_path_to(Index target, Visit visit) {
    if (!has_hop_numbers_) number_first_hops();
    // The membership test is unpredictable, so the common neighbours are collected without a branch.
    Entry* next = common_neighbours_.data();
    const Index* const hop_numbers = hop_numbers_.data();
    for (const auto [neighbour, weight] : index_->graph[target]) {
      const Index hop_number = hop_numbers[neighbour];
      *next = {hop_number, weight};
      next += static_cast<std::size_t>(hop_number != 0);
    }
    for (const auto [hop_number, weight] : std::span(common_neighbours_.data(), next)) {
      visit(Path{first_hops_[hop_number - 1].first, weight, first_hops_[hop_number - 1].via});
    }
  }

  /// Returns a scratch array with one `Slot` per node. Its content is unspecified.
  template <class Slot>
  Slot* get_node_array() {
    auto& slots = node_arrays_.scratch<std::vector<Slot>>();
    slots.resize(path_counts_.size());
    return slots.data();
  }

 private:
  // Rows are read in descending order, so that stopping at `min_target_` needs no binary search.
  template <class Visit>
  void for_each_path(Visit visit) const {
    const Index min_target = min_target_;
    for (std::size_t hop = 0; hop < first_hops_.size(); ++hop) {
      if (hop + 2 < first_hops_.size()) prefetch_row_end(index_->graph[first_hops_[hop + 2].via.index]);
      Path path = first_hops_[hop];
      const Row row = index_->graph[path.via.index];
      for (std::size_t i = row.size(); i > 0 && row.indices[i - 1] >= min_target; --i) {
        path.second = row.values[i - 1];
        visit(row.indices[i - 1], path);
      }
    }
  }

  [[gnu::always_inline]] static void prefetch_row_end(Row row) {
    constexpr Index indices_per_cache_line = 16;
    constexpr Index cache_line_count = 4;
#pragma GCC unroll 4
    for (Index line = 0; line < cache_line_count; ++line)
      __builtin_prefetch(row.indices.data() + row.size() -
                         std::min(1 + line * indices_per_cache_line, row.size()));
  }

  void reset(const BackboneIndex& index, const Node& source, Index min_target);
  void load_first_hops(const BackboneIndex& index, Index node, Index min_target);
  void number_first_hops();
  void find_candidates(Index community, Row neighbours);
  void count_paths(Index community);
  void set_path_counts(std::span<const Index> nodes, Index value);
  bool should_enumerate_backwards();
  [[noreturn]] void throw_not_finite(float Link::* field, Index target, double value) const;

  const BackboneIndex* index_ = nullptr;
  Node source_;
  Index min_target_ = 0;
  std::vector<Path> first_hops_;
  Offset forward_cost_ = 0;         // the estimated number of paths to targets from `min_target_` up
  std::span<const Index> targets_;  // a superset of the targets of all paths
  std::vector<Link> candidates_;    // only the first `candidate_count_` are valid
  std::size_t candidate_count_ = 0;
  std::vector<Index> path_counts_;  // by node; all 0 between calls
  std::vector<Index> touched_;
  std::vector<std::uint64_t> neighbour_bits_;
  std::vector<Index> hop_numbers_;  // by node: 1 + its index in `first_hops_`, or 0
  bool has_hop_numbers_ = false;
  std::vector<Entry> common_neighbours_;  // {hop number, weight of the second hop}
  Workspace node_arrays_;
};

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/link/detail/two_hop_enumerator-inl.hpp>
#endif
