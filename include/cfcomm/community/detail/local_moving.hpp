#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/community/detail/community_state.hpp>
#include <cfcomm/community/detail/community_weights.hpp>
#include <cfcomm/community/detail/level.hpp>
#include <cfcomm/core/detail/parallel.hpp>

namespace cfcomm::detail {

struct LocalMovingOptions {
  double resolution = 1;
  Index max_community_size = unlimited;
  int max_sweeps = 100;
  Offset entries_per_batch = 1U << 19U;  ///< Enough work to amortise starting the threads.
};

/// The first phase of the Louvain method: nodes move, one at a time, to the community with the largest
/// modularity gain. A large sweep runs in batches, whose moves are chosen in parallel and applied in order.
class LocalMoving {
 public:
  /// `labels` holds each node's initial community, below `level.size()`.
  LocalMoving(const Level& level, std::vector<Index> labels, const LocalMovingOptions& options,
              const Execution& execution)
      : level_(level),
        options_(options),
        execution_(execution),
        state_(level, std::move(labels), options.resolution, options.max_community_size),
        accumulators_(execution) {}

  /// Sweeps over the nodes in `order` until convergence.
  Partition run(const std::vector<Index>& order) && {
    std::vector<Index> active_nodes = order;
    for (int sweep = 0; sweep < options_.max_sweeps; ++sweep) {
      if (Offset{state_.community_count()} * level_.size() <= level_.edges().entries()) {
        run_with_weight_table(order);
        break;
      }
      run_sweep(active_nodes);
      if (finish_sweep(convergence_ratio)) break;
      active_nodes = find_active_nodes(order);
      state_.compact_labels();
    }
    return std::move(state_).to_partition();
  }

  /// The greedy form of the Leiden refinement (Traag, Waltman and van Eck, 2019). Starting from singletons,
  /// each node that is still a singleton joins the best group within its community of `parent`.
  Partition refine(const Partition& parent, const std::vector<Index>& order) && {
    for (const Index node : order) {
      execution_.check_stop();
      if (!state_.is_singleton(node)) continue;
      // A group's label is the index of its first node, which never leaves it.
      apply_move(node, find_move(node, 0, [&](Index group) { return parent[group] == parent[node]; }));
    }
    return std::move(state_).to_partition();
  }

 private:
  static constexpr double min_sweep_gain = 1e-6;
  // Local moving has converged when the total gain is at least this multiple of the last sweep's gain.
  static constexpr double convergence_ratio = 100;
  static constexpr double table_convergence_ratio = 1000;  // sweeps over the weight table are cheaper
  static constexpr Offset chunks_per_batch = 32;
  // Moves within a batch are chosen from stale labels, so a batch must be a small part of the sweep.
  static constexpr Offset min_batches_per_sweep = 8;
  // With more edges of moved nodes per node, the active set would hold nearly all nodes.
  static constexpr Offset max_moved_entries_per_node = 4;
  static constexpr std::size_t columns_per_empty_column = 4;  // compacts the table when a quarter is empty

  template <class IsAllowed>
  Move find_move(Index node, unsigned worker, IsAllowed is_allowed) {
    CommunityWeights& weights = accumulators_.get(worker);
    weights.add_row(level_.edges()[node], state_.labels().data(), state_.community_count());
    return state_.choose_move(node, weights[state_.labels()[node]], [&](auto consider) {
      weights.drain([&](Index community, double weight) {
        if (is_allowed(community)) consider(community, weight);
      });
    });
  }

  /// Returns whether the node moved.
  bool apply_move(Index node, Move move) {
    if (move.target == state_.labels()[node]) return false;
    moved_nodes_.push_back(node);
    const double gain = state_.try_move(node, move);
    sweep_gain_ += gain;
    return gain > 0;
  }

  /// Adds the sweep's gain to the total, and returns whether local moving has converged.
  bool finish_sweep(double ratio) {
    total_gain_ += sweep_gain_;
    return std::exchange(sweep_gain_, 0) <= std::max(min_sweep_gain, total_gain_ / ratio);
  }

  void run_sweep(std::span<const Index> nodes) {
    moved_nodes_.clear();
    const auto find_nth_move = [&](std::size_t i, unsigned worker) {
      level_.prefetch_rows(nodes, i);
      return find_move(nodes[i], worker, [](Index) { return true; });
    };
    const std::size_t grain =
        compute_rows_per_chunk(level_.edges(), options_.entries_per_batch / chunks_per_batch);
    const std::size_t batch_size = grain * chunks_per_batch;
    if (nodes.size() < min_batches_per_sweep * batch_size) {
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        execution_.check_stop();
        apply_move(nodes[i], find_nth_move(i, 0));
      }
      return;
    }
    std::vector<Move> moves;
    for (std::size_t first = 0; first < nodes.size(); first += batch_size) {
      moves.resize(std::min(batch_size, nodes.size() - first));
      parallel_for(execution_, {.count = moves.size(), .grain = grain}, [&](Chunk chunk) {
        for (std::size_t i = chunk.begin; i < chunk.end; ++i)
          moves[i] = find_nth_move(first + i, chunk.worker);
      });
      for (std::size_t i = 0; i < moves.size(); ++i) apply_move(nodes[first + i], moves[i]);
    }
  }

  /// With fewer communities than the mean degree, a dense node-by-community weight table is smaller than the
  /// graph. A sweep then reads only the table, and the rows of the nodes that move.
  void run_with_weight_table(const std::vector<Index>& order) {
    std::size_t column_count = state_.community_count();
    std::vector<double> table(level_.size() * column_count);
    for_each_row(level_.edges(), execution_, [&](Index node) {
      sum_by_community(level_.edges()[node], state_.labels().data(),
                       {&table[node * column_count], column_count});
    });
    for (int sweep = 0; sweep < options_.max_sweeps; ++sweep) {
      moved_nodes_.clear();
      for (const Index node : order) {
        const Index source = state_.labels()[node];
        const double* const weights = &table[node * column_count];
        const Move move = state_.choose_move(node, weights[source], [&](auto consider) {
          for (Index community = 0; community < column_count; ++community) {
            if (!state_.is_empty(community)) consider(community, weights[community]);
          }
        });
        if (!apply_move(node, move)) continue;
        execution_.check_stop();
        for (const auto [neighbour, weight] : level_.edges()[node]) {
          table[neighbour * column_count + source] -= weight;
          table[neighbour * column_count + move.target] += weight;
        }
      }
      if (finish_sweep(table_convergence_ratio)) return;
      if (columns_per_empty_column * state_.count_empty_communities() >= column_count) compact_table(table);
      column_count = state_.community_count();
    }
  }

  /// Removes the empty communities and their columns.
  void compact_table(std::vector<double>& table) {
    const std::size_t old_column_count = state_.community_count();
    const std::vector<Index> old_labels = state_.labels();
    state_.compact_labels();
    std::vector<Index> old_columns(state_.community_count());
    for (Index node = 0; node < level_.size(); ++node) old_columns[state_.labels()[node]] = old_labels[node];
    std::vector<double> compacted(level_.size() * old_columns.size());
    double* next = compacted.data();
    for (std::size_t node = 0; node < level_.size(); ++node) {
      for (const Index column : old_columns) *next++ = table[node * old_column_count + column];
    }
    table = std::move(compacted);
  }

  /// Returns, in `order`, the moved nodes and their neighbours in other communities.
  std::vector<Index> find_active_nodes(const std::vector<Index>& order) const {
    Offset moved_entries = 0;
    for (const Index node : moved_nodes_) moved_entries += level_.edges()[node].size();
    if (moved_entries > max_moved_entries_per_node * level_.size()) return order;
    const std::vector<Index>& labels = state_.labels();
    std::vector<bool> is_active(level_.size());
    for (const Index node : moved_nodes_) {
      is_active[node] = true;
      for (const Index neighbour : level_.edges()[node].indices) {
        if (labels[neighbour] != labels[node]) is_active[neighbour] = true;
      }
    }
    std::vector<Index> active_nodes;
    std::copy_if(order.begin(), order.end(), std::back_inserter(active_nodes),
                 [&](Index node) { return is_active[node]; });
    return active_nodes;
  }

  const Level& level_;
  LocalMovingOptions options_;
  const Execution& execution_;
  CommunityState state_;
  PerWorker<CommunityWeights> accumulators_;
  std::vector<Index> moved_nodes_;  // of this sweep, including those whose move was rejected as stale
  double sweep_gain_ = 0;
  double total_gain_ = 0;
};

}  // namespace cfcomm::detail
