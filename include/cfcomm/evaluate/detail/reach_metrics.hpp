#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/evaluate/detail/evaluation_context.hpp>
#include <cfcomm/evaluate/detail/reach_counter.hpp>

namespace cfcomm::detail {

/// Applies `ReachCounter` to a model, whose P is the union of the P of its terms.
///
/// A user-based term reaches the items that the user's neighbours have rated. An item-based term reaches the
/// items that have one of the user's items as a neighbour, which needs the transposed neighbour lists. These
/// can be dense, so items are processed in blocks of about `edges_per_block` neighbours.
class ReachEvaluator {
 public:
  explicit ReachEvaluator(const EvaluationContext& context, Offset edges_per_block = 8'000'000)
      : context_(context), ratings_(context.engine.ratings()), edges_per_block_(edges_per_block) {
    for (const auto& [term, weights] : context.engine.terms()) {
      if ((ratings_.feedback() == Feedback::clicks ? weights.ranking : weights.rating) == 0) continue;
      if (const auto* const graph_term = dynamic_cast<const GraphTerm*>(term.get())) {
        terms_[graph_term->side()].push_back(graph_term);
      } else {
        is_defined_ = false;
      }
    }
  }

  /// Adds the reach counters to `users`, and returns the coverage of P. Does nothing if a term has no graph.
  ItemCoverage run(std::span<UserMetrics> users) const {
    if (!is_defined_) return {};
    ItemCoverage coverage{std::vector<std::optional<Index>>(context_.group_count())};
    for (Index user = 0; user < ratings_.users(); ++user) {
      if (!context_.get_history(Side::user, user).empty()) coverage.by_group[users[user].group] = 0;
    }
    const Index block_size = estimate_block_size();
    for (ColumnRange block; block.end < ratings_.items();) {
      block = {block.end, block.end + std::min(block_size, ratings_.items() - block.end)};
      count_block(block, users, coverage);
    }
    for (Index user = 0; user < users.size(); ++user) {
      MetricSums& sums = users[user].sums;
      sums[Counter::training_ratings] = get_row_or_empty(ratings_.rated(Side::user), user).size();
      sums[Counter::test_ratings] = get_row_or_empty(context_.test.rated(Side::user), user).size();
      sums[Counter::training_or_reached] = sums[Counter::training_ratings] + sums[Counter::reached_pairs];
    }
    return coverage;
  }

 private:
  static constexpr Offset max_sample_count = 256;  // items whose neighbour counts set the block size

  struct WorkerState {
    WorkerState(std::size_t group_count, const ReachCounter& empty_counter)
        : counters(group_count, empty_counter) {}
    std::vector<ReachCounter> counters;  // one per history group
    ReachCounter::Reached row;
    std::vector<Entry> neighbours;
  };

  /// Sets `neighbours` to those of `node` in all terms on `side`: unsorted, and possibly with duplicates.
  void collect_neighbours(Side side, Index node, std::vector<Entry>& neighbours) const {
    struct TermNeighbours : std::vector<Entry> {};  // a distinct type, for a scratch buffer of its own
    const WorkspaceGuard workspace;
    std::vector<Entry>& row = (*workspace).scratch<TermNeighbours>();
    neighbours.clear();
    for (const GraphTerm* const term : terms_[side]) {
      term->get_neighbours(context_.engine.profiles().get_profile(side, node), *workspace, row);
      neighbours.insert(neighbours.end(), row.begin(), row.end());
    }
  }

  Index estimate_block_size() const {
    const Offset item_count = ratings_.items();
    const Offset sample_count = std::min(item_count, max_sample_count);
    Offset edge_count = 1;
    std::vector<Entry> neighbours;
    for (Offset sample = 0; sample < sample_count; ++sample) {
      collect_neighbours(Side::item, static_cast<Index>(sample * item_count / sample_count), neighbours);
      edge_count += neighbours.size();
    }
    const Offset word_count = edges_per_block_ * sample_count / edge_count / 64 + 1;
    return static_cast<Index>(std::min(item_count, word_count * 64));
  }

  /// Row `j` holds the items of `block` that have item `j` as a neighbour.
  BitsetRows build_reverse_neighbours(ColumnRange block) const {
    const auto fill_row = [&](unsigned /*worker*/, Index index, std::vector<Entry>& row) {
      collect_neighbours(Side::item, block.begin + index, row);
    };
    // The rows need no sorting, because those of the transpose are sorted regardless.
    const SparseRows rows =
        build_rows(context_.execution, {"", block.size(), 256}, ratings_.items(), fill_row);
    return {rows.transposed({.threads = 1}), {0, block.size()}};
  }

  void count_block(ColumnRange block, std::span<UserMetrics> users, ItemCoverage& coverage) const {
    const ReachCounter empty_counter(ratings_, block, context_.execution);
    const BitsetRows reverse_neighbours = build_reverse_neighbours(block);
    PerWorker<WorkerState> workers(context_.execution);
    parallel_for(context_.execution, {"reach", ratings_.users(), 32}, [&](Chunk chunk) {
      auto& [counters, row, neighbours] = workers.get(chunk.worker, context_.group_count(), empty_counter);
      for (auto user = static_cast<Index>(chunk.begin); user < chunk.end; ++user) {
        if (context_.get_history(Side::user, user).empty()) continue;
        MetricSums& sums = users[user].sums;
        ReachCounter& counter = counters[users[user].group];
        counter.start(row);
        collect_neighbours(Side::user, user, neighbours);
        const std::span<const Index> items = ratings_.rated(Side::user)[user].indices;
        for (const Index item : items) reverse_neighbours.prefetch(item);
        counter.add(row, neighbours);
        for (const Index item : items) reverse_neighbours.merge_into(row, item);
        sums[Counter::reached_pairs] += static_cast<double>(counter.count(user, row));
        for_each_bit(block, get_row_or_empty(context_.test.rated(Side::user), user),
                     [&](Index word, std::uint64_t mask) {
                       if ((row[word] & mask) != 0) ++sums[Counter::test_and_reached];
                     });
      }
    });

    // Blocks are disjoint, so their item counts add up.
    ReachCounter all_users = empty_counter;
    for (std::size_t group = 0; group < context_.group_count(); ++group) {
      ReachCounter group_users = empty_counter;
      workers.for_each([&](const WorkerState& worker) { group_users += worker.counters[group]; });
      if (std::optional<Index>& item_count = coverage.by_group[group])
        *item_count += group_users.total().items;
      all_users += group_users;
    }
    coverage.overall += all_users.total().items;
  }

  EvaluationContext context_;
  RatingMatrix ratings_;
  Offset edges_per_block_;
  BySide<std::vector<const GraphTerm*>> terms_;
  bool is_defined_ = true;
};

}  // namespace cfcomm::detail
