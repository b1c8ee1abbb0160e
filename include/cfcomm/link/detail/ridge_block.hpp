#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/link/community_link_score.hpp>
#include <cfcomm/link/detail/hub_products.hpp>
#include <cfcomm/link/detail/link_row_selector.hpp>
#include <cfcomm/link/detail/panel_cholesky.hpp>

namespace cfcomm::detail {

/// What all blocks of `link::LocalRidge` share.
struct RidgeProblem {
  static constexpr double normalisation_exponent = -0.35;
  static constexpr double popularity_exponent = 0.15;

  RidgeProblem(const CommunityLinkInput& link_input, double relative_ridge, Index max_block_size)
      : input(link_input),
        block_size(max_block_size),
        normalisers(compute_degree_powers(input.gains, normalisation_exponent)),
        popularities(compute_degree_powers(input.gains, popularity_exponent)) {
    double sum = 0;
    double count = 0;
    for (const float diagonal : compute_degree_powers(input.gains, 1 + 2 * normalisation_exponent)) {
      sum += diagonal;
      count += static_cast<double>(diagonal > 0);
    }
    ridge = static_cast<float>(relative_ridge * (count > 0 ? sum / count : 1));
  }

  const CommunityLinkInput& input;
  Index block_size;
  std::vector<float> normalisers;
  std::vector<float> popularities;
  float ridge = 0;   ///< λ.
  HubProducts hubs;  ///< Of the normalised gains. Without any, the results are the same.
};

/// Solves one block at a time.
class RidgeBlock {
 public:
  RidgeBlock(const RidgeProblem& problem, const Execution& execution)
      : problem_(problem), solver_(execution), selector_(execution) {}

  /// Factorises the block around `members`, of which there are at most `block_size`.
  void factorise(std::span<const Index> members) {
    select_nodes(members);
    compute_gram_matrix();
    compute_hub_products();
    solver_.factorise(problem_.ridge);
    first_member_ = nodes_.size() - members.size();
  }

  /// Sets `row` to the links of `members[position]`. Ascending positions share their triangular solves.
  void compute_links(std::size_t position, Keep keep, std::vector<Entry>& row) {
    const std::size_t column = first_member_ + position;
    const PanelRow* const inverse = solver_.solve_panel(column);
    const std::size_t lane = column % PanelRow::width;
    const auto get_weight = [&](std::size_t i) { return i != column ? inverse[i].values[lane] : 0; };
    selector_.select(nodes_, get_weight, keep, problem_.input.gains.rows(), row);
    for (Entry& link : row) {
      link.value *=
          -problem_.ridge * problem_.popularities[link.index] / problem_.popularities[nodes_[column]];
    }
  }

 private:
  /// A column of the gains, and the range of `entries_` that holds the block's entries in it.
  struct BlockColumn {
    Index column;
    Index size = 0;
    Offset begin = 0;
  };

  struct BlockHub {
    Index position;  ///< In `nodes_`.
    Index hub;
  };

  /// Sets `nodes_` to the outside nodes, followed by `members`, whose columns are then the cheapest to solve.
  void select_nodes(std::span<const Index> members) {
    const Graph& backbone = problem_.input.backbone;
    edge_weights_.reset(backbone.size());
    for (const Index member : members) edge_weights_.get_or_insert(member);
    for (const Index member : members) {
      for (const auto [neighbour, weight] : backbone[member])
        edge_weights_.get_or_insert(neighbour) += weight;
    }
    outside_.clear();
    for (const Index node : edge_weights_.get_indices().subspan(members.size())) {
      outside_.push_back({node, edge_weights_[node]});
    }
    keep_top_k(outside_, problem_.block_size - members.size());
    sort_by_index(outside_);
    nodes_.clear();
    for (const Entry entry : outside_) nodes_.push_back(entry.index);
    nodes_.insert(nodes_.end(), members.begin(), members.end());
  }

  void set_product(Index first, Index second, float product) {
    const auto [row, column] = std::minmax(first, second);
    solver_.get_panel(column)[row].values[column % PanelRow::width] = product;
  }

  bool is_hub(Index node) const { return problem_.hubs.find_hub(node) != no_index; }

  /// Sets the rows and columns of the hubs in the Gram matrix.
  void compute_hub_products() {
    const HubProducts& hubs = problem_.hubs;
    block_hubs_.clear();
    for (Index position = 0; position < nodes_.size(); ++position) {
      if (is_hub(nodes_[position])) block_hubs_.push_back({position, hubs.find_hub(nodes_[position])});
    }
    if (block_hubs_.empty()) return;
    products_.assign(hubs.get_hub_count(), 0);  // the sums of hubs outside the block are never read
    for (Index position = 0; position < nodes_.size(); ++position) {
      const Index node = nodes_[position];
      const Index own_hub = hubs.find_hub(node);
      if (own_hub == no_index)
        hubs.add_products(problem_.input.gains[node], problem_.normalisers[node], products_.data());
      for (const auto [hub_position, hub] : block_hubs_) {
        set_product(
            position, hub_position,
            own_hub == no_index ? std::exchange(products_[hub], 0.0F) : hubs.get_product(own_hub, hub));
      }
    }
  }

  /// Numbers the columns of the block without its hubs, and sets `local_columns_` to the number of each
  /// entry's column. Only this pass reads an array over all columns, which misses the cache in a large
  /// matrix.
  void number_columns() {
    constexpr std::size_t prefetch_distance = 16;
    const SparseRows& gains = problem_.input.gains;
    Index* const numbers = ensure_size(column_numbers_, gains.columns());
    columns_.clear();
    local_columns_.clear();
    for (const Index node : nodes_) {
      if (!is_hub(node)) local_columns_.append_range(gains[node].indices);
    }
    for (std::size_t i = 0; i < local_columns_.size(); ++i) {
      __builtin_prefetch(
          &numbers[local_columns_[std::min(i + prefetch_distance, local_columns_.size() - 1)]]);
      const Index column = local_columns_[i];
      Index& number = numbers[column];
      // A sparse set (Briggs and Torczon, 1993): a stale number fails this test, so none is ever cleared.
      if (number >= columns_.size() || columns_[number].column != column) {
        number = static_cast<Index>(columns_.size());
        columns_.push_back({column});
      }
      ++columns_[number].size;
      local_columns_[i] = number;
    }
  }

  /// Builds an inverted index of the block without its hubs, and multiplies each entry with the earlier ones
  /// of its column.
  void compute_gram_matrix() {
    number_columns();
    Offset entry_count = 0;
    for (BlockColumn& column : columns_)
      column.begin = std::exchange(entry_count, entry_count + std::exchange(column.size, 0));
    Entry* const entries = ensure_size(entries_, entry_count);

    solver_.reset(nodes_.size());
    const Index* local_column = local_columns_.data();
    for (Index position = 0; position < nodes_.size(); ++position) {
      if (is_hub(nodes_[position])) continue;
      products_.assign(std::size_t{position} + 1, 0);
      float* const products = products_.data();
      const float normaliser = problem_.normalisers[nodes_[position]];
      for (const float gain : problem_.input.gains[nodes_[position]].values) {
        BlockColumn& column = columns_[*local_column++];
        const float value = gain * normaliser;
        entries[column.begin + column.size++] = {position, value};
        for (const Entry earlier : std::span(entries + column.begin, column.size)) {
          products[earlier.index] += value * earlier.value;
        }
      }
      PanelRow* const panel = solver_.get_panel(position);
      for (Index i = 0; i <= position; ++i) panel[i].values[position % PanelRow::width] = products[i];
    }
  }

  const RidgeProblem& problem_;
  RidgeSolver solver_;
  LinkRowSelector selector_;
  std::vector<Index> nodes_;
  std::size_t first_member_ = 0;  // in `nodes_`
  SparseAccumulator<float> edge_weights_;
  std::vector<Entry> outside_;
  std::vector<Index> column_numbers_;  // by column of the gains: a position in `columns_`
  std::vector<BlockColumn> columns_;
  std::vector<Index> local_columns_;
  std::vector<Entry> entries_;
  std::vector<float> products_;
  std::vector<BlockHub> block_hubs_;
};

}  // namespace cfcomm::detail
