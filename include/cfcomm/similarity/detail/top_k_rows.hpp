#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/distributed_for.hpp>
#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/detail/summation.hpp>
#include <cfcomm/similarity/detail/duplicate_rows.hpp>
#include <cfcomm/similarity/detail/similarity_kernel.hpp>
#include <cfcomm/similarity/detail/triangular_builder.hpp>

namespace cfcomm::detail {

/// Selects the result of `SimilarityKernel::write_nonzero` in either direction, or of `write_top_k`.
enum class RowMode : std::uint8_t { outgoing, incoming, top_k };

/// Receives the similarities of the row at `position` of a list of rows.
using RowReceiver = FunctionRef<void(unsigned worker, std::size_t position, std::span<const Entry>)>;

/// Computes the similarities of a list of rows, one chunk at a time. Workers may call it concurrently.
class RowSearch {
 public:
  RowSearch(const InvertedIndex& index, const Postings& postings, std::span<const Index> rows, RowMode mode,
            const Execution& execution)
      : index_(index),
        postings_(postings),
        rows_(rows),
        mode_(mode),
        execution_(execution),
        scratch_(execution) {
    index.require_valid_rows(rows);
  }

  Loop make_loop(std::string_view stage) const {
    return {stage, rows_.size(),
            compute_query_batch_size(rows_.size() / count_ranks(execution_), execution_)};
  }

  void search_chunk(Chunk chunk, RowReceiver receive) {
    const Direction direction = mode_ == RowMode::incoming ? Direction::incoming : Direction::outgoing;
    auto& [kernel, row] = scratch_.get(chunk.worker);
    if (mode_ == RowMode::top_k) kernel.enable_pruning(index_);
    const auto queries =
        kernel.prepare_queries(index_, postings_, rows_.subspan(chunk.begin, chunk.end - chunk.begin));
    kernel.accumulate_queries(index_, postings_, queries, execution_, [&](std::size_t i) {
      if (mode_ == RowMode::top_k) {
        kernel.write_top_k(index_, queries[i], row);
      } else {
        kernel.write_nonzero(index_, queries[i], direction, row);
      }
      receive(chunk.worker, chunk.begin + i, row);
    });
  }

 private:
  const InvertedIndex& index_;
  const Postings& postings_;
  std::span<const Index> rows_;
  RowMode mode_;
  const Execution& execution_;
  PerWorker<std::pair<SimilarityKernel, std::vector<Entry>>> scratch_;
};

/// Calls `receive` for each of `rows`, in parallel.
inline void stream_rows(const InvertedIndex& index, const Postings& postings, std::span<const Index> rows,
                        RowMode mode, const Execution& execution, RowReceiver receive) {
  RowSearch search(index, postings, rows, mode, execution);
  parallel_for(execution, search.make_loop({}), [&](Chunk chunk) { search.search_chunk(chunk, receive); });
}

/// Builds rows of the similarity graph, with one search per set of duplicate rows.
class TopKRowBuilder {
 public:
  TopKRowBuilder(const InvertedIndex& index, const Execution& execution)
      : index_(index),
        execution_(execution),
        k_(std::min(index.options.neighbours, index.size())),
        canonical_rows_(find_canonical_rows(index, execution)),
        pruned_postings_(prune_duplicate_postings(index, canonical_rows_)) {}

  SparseRows build_rows(std::span<const Index> rows) const {
    index_.require_valid_rows(rows);
    check_memory_limit(rows);
    std::vector<Index> searched_rows;
    std::vector<Index> search_positions(index_.size(), no_index);  // by canonical row
    for (const Index row : rows) {
      if (search_positions[canonical_rows_[row]] != no_index) continue;
      search_positions[canonical_rows_[row]] = static_cast<Index>(searched_rows.size());
      searched_rows.push_back(canonical_rows_[row]);
    }

    if (std::ranges::equal(rows, index_.identity_indices) && should_use_triangular(searched_rows.size())) {
      return TriangularBuilder(index_, execution_).build_graph();
    }

    const std::vector<std::vector<Entry>> results = search_top_k(searched_rows, "similarity");
    return assemble_rows(rows, [&](Index row) -> std::span<const Entry> {
      return results[search_positions[canonical_rows_[row]]];
    });
  }

  /// Returns the estimated cost of each row, in CPU cycles.
  std::vector<double> estimate_row_costs() const {
    std::vector<double> costs(index_.size());
    QueryRow query;
    for (Index row = 0; row < index_.size(); ++row) costs[row] = estimate_row_cost(row, query);
    return costs;
  }

 private:
  const Postings& get_postings() const { return pruned_postings_ ? *pruned_postings_ : index_.postings; }

  double estimate_row_cost(Index row, QueryRow& query) const {
    constexpr double copy_cost_per_edge = 8;
    constexpr double selection_cost_per_edge = 32;
    execution_.check_stop();
    query.assign(index_, get_postings(), row);
    const auto edge_count = static_cast<double>(std::min<Offset>(query.co_rating_count, k_));
    const double search_cost =
        canonical_rows_[row] == row ? query.cost + selection_cost_per_edge * edge_count : 0;
    return 1 + copy_cost_per_edge * edge_count + search_cost;
  }

  // Returns the result of `SimilarityKernel::write_top_k` for each of `rows`.
  std::vector<std::vector<Entry>> search_top_k(std::span<const Index> rows, std::string_view stage) const {
    std::vector<std::vector<Entry>> results(rows.size());
    const auto store_result = [&](unsigned, std::size_t position, std::span<const Entry> top_k) {
      results[position].assign(top_k.begin(), top_k.end());
    };
    RowSearch search(index_, get_postings(), rows, RowMode::top_k, execution_);
    QueryRow query;
    distributed_for(
        execution_, search.make_loop(stage), [&](Chunk chunk) { search.search_chunk(chunk, store_result); },
        make_element_transfer(results), [&](std::size_t i) { return estimate_row_cost(rows[i], query); });
    return results;
  }

  // `TriangularBuilder` accumulates fewer sums, but visits every pair, searches duplicate rows separately,
  // and runs several selections per row. Its buffers are shared, so ranks cannot divide it. Costs are in
  // units of one co-rating of a dot product.
  bool should_use_triangular(std::size_t distinct_row_count) const {
    constexpr double moments_cost_per_co_rating = 4;
    constexpr double overhead_per_pair = 2;
    constexpr double overhead_per_neighbour = 200;
    constexpr double min_distinct_fraction = 2.0 / 3;
    constexpr double stored_entries_per_neighbour = 3;  // the top-k buffers and the result
    const double row_count = index_.size();
    const double cost_per_row = get_postings().count_co_ratings() / row_count *
                                (index_.needs == Needs::moments ? moments_cost_per_co_rating : 1);
    const double bytes = row_count * (stored_entries_per_neighbour * k_ + lane_padding) * sizeof(Entry);
    return !index_.is_truncated() && count_ranks(execution_) == 1 &&
           static_cast<double>(distinct_row_count) > min_distinct_fraction * row_count &&
           cost_per_row > overhead_per_pair * row_count + overhead_per_neighbour * k_ &&
           bytes <= get_memory_budget(execution_);
  }

  // If full rows could exceed the limit, estimates their actual size from a stratified sample.
  void check_memory_limit(std::span<const Index> rows) const {
    constexpr std::size_t max_sample_size = 256;
    const auto estimate_bytes = [&](double entries_per_row) {  // `assemble_rows` holds each entry twice
      return static_cast<double>(rows.size()) * entries_per_row * 2 * sizeof(Entry);
    };
    if (estimate_bytes(k_) <= get_memory_budget(execution_)) return;
    Random random(0);
    std::vector<Index> sample(std::min(max_sample_size, rows.size()));
    for (std::size_t i = 0; i < sample.size(); ++i) {
      sample[i] = rows[(i * rows.size() + random.draw_below(rows.size())) / sample.size()];
    }
    std::vector<double> sizes(sample.size());
    stream_rows(index_, get_postings(), sample, RowMode::top_k, execution_,
                [&](unsigned, std::size_t position, std::span<const Entry> top_k) {
                  sizes[position] = static_cast<double>(top_k.size());
                });
    require_memory(execution_, estimate_bytes(compute_mean(sizes)), "the similarity graph",
                   "keep fewer neighbours");
  }

  // Copies `get_top_k(row)` of each of `rows` into a CSR matrix, without its dropped entry.
  template <class GetTopK>
  SparseRows assemble_rows(std::span<const Index> rows, GetTopK get_top_k) const {
    std::vector<std::size_t> dropped_positions(rows.size());
    const auto count_entries = [&](Index i) {
      const std::span<const Entry> top_k = get_top_k(rows[i]);
      dropped_positions[i] = find_dropped_position(top_k, rows[i], index_.options.neighbours);
      return top_k.size() - (dropped_positions[i] < top_k.size() ? 1 : 0);
    };
    const auto write_row = [&](unsigned, Index i, RowWriter write) {
      const std::span<const Entry> top_k = get_top_k(rows[i]);
      for (std::size_t j = 0; j < top_k.size(); ++j) {
        if (j != dropped_positions[i]) write(top_k[j]);
      }
    };
    return build_sized_rows(execution_, {.count = rows.size(), .grain = 1024}, index_.size(), count_entries,
                            write_row);
  }

  const InvertedIndex& index_;
  const Execution& execution_;
  Index k_;
  std::vector<Index> canonical_rows_;
  std::optional<Postings> pruned_postings_;
};

}  // namespace cfcomm::detail
