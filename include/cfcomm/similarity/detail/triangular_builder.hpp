#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/similarity/detail/similarity_kernel.hpp>

namespace cfcomm::detail {

/// Sets bit i of `masks[r]` if the entry `{rows[i], block[i * stride + r]}` precedes the threshold of rank r.
struct CompareWithThresholds {
  template <std::size_t Bytes>
  [[gnu::always_inline]] static void run(std::span<const Index> rows, const float* block, std::size_t stride,
                                         const float* threshold_values, const Index* threshold_indices,
                                         std::span<std::uint32_t> masks) {
    using Keys = Vector<SortKey32, Bytes>;
    using Words = Vector<std::uint32_t, Bytes>;
    for (std::size_t rank = 0; rank < masks.size(); rank += Bytes / sizeof(SortKey32)) {
      Keys threshold;
      Words threshold_index;
      Words mask{};
      load(threshold, threshold_values + rank);
      load(threshold_index, threshold_indices + rank);
      for (std::size_t i = rows.size(); i-- > 0;) {
        Keys key;
        load(key, block + i * stride + rank);
        const Keys bound = threshold + (rows[i] < threshold_index);  // true is -1: ties go to the lower index
        mask += mask - reinterpret_cast<Words>(key > bound);
      }
      store(masks.data() + rank, mask);
    }
  }
};

/// Builds a whole graph from one triangle of the similarity matrix, for data in which most pairs overlap.
///
/// Each row is compared only with the longer rows. The dense kernel's cost per pair is proportional to the
/// query's length, so on long-tailed data this saves far more than half. Each pair is inserted into the
/// top-k buffer of both rows if it exceeds that row's k-th largest similarity so far. A top-k set does not
/// depend on the order of insertion, so the result does not depend on scheduling.
class TriangularBuilder {
 public:
  TriangularBuilder(const InvertedIndex& index, const Execution& execution)
      : index_(index),
        execution_(execution),
        k_(std::min(index.options.neighbours, index.size())),
        capacity_(round_up(k_ + k_ / 2 + 1, lane_padding)),
        padded_size_(round_up(index.size(), shard_size)),
        sizes_(index.size()),
        threshold_values_(padded_size_),
        threshold_indices_(padded_size_),
        mutexes_(padded_size_ / shard_size) {
    allocate_entries(indices_, values_, index.size() * capacity_, execution);
  }

  SparseRows build_graph() {
    PerWorker<Scratch> scratch(execution_);
    parallel_for(execution_,
                 {"similarity", index_.size(), compute_query_batch_size(index_.size(), execution_)},
                 [&](Chunk ranks) { compare_rows(ranks, scratch.get(ranks.worker)); });
    return build_rows(execution_, {.count = index_.size(), .grain = shard_size}, index_.size(),
                      [&](unsigned worker, Index row, std::vector<Entry>& out) {
                        TopKSelector& selector = scratch.get(worker).selector;
                        select_top_k(index_.rank_by_row[row], selector);
                        selector.write_sorted(index_.size(), out);
                      });
  }

 private:
  static constexpr std::size_t shard_size = 256;  // the number of ranks per mutex
  static constexpr std::size_t block_size = 32;   // the number of queries inserted together: one per mask bit

  struct Scratch {
    SimilarityKernel kernel;
    TopKSelector selector;
    std::vector<float> block;  // the incoming similarities of `block_size` queries, by rank
  };

  // A stride that is a multiple of the page size would map all rows of a block to one cache set.
  std::size_t get_block_stride() const { return padded_size_ + lane_padding; }

  void compare_rows(Chunk ranks, Scratch& scratch) {
    SimilarityKernel& kernel = scratch.kernel;
    const auto rows = std::span(index_.row_by_rank).subspan(ranks.begin, ranks.end - ranks.begin);
    const std::span<QueryRow> queries = kernel.prepare_queries(index_, index_.postings, rows);
    for (QueryRow& query : queries) {
      query.rank_limit = index_.rank_by_row[query.row];
      query.is_dense = true;
    }
    float* const block = ensure_size(scratch.block, block_size * get_block_stride());
    kernel.accumulate_queries(index_, index_.postings, queries, execution_, [&](std::size_t i) {
      const std::size_t rank = ranks.begin + i;
      std::span<const float> values = kernel.compute_similarities(index_, queries[i], Direction::outgoing);
      insert_outgoing(rank, kernel.select_top_k(index_, values, k_), scratch.selector);

      if (!index_.measure.symmetric())
        values = kernel.compute_similarities(index_, queries[i], Direction::incoming);
      float* const block_row = block + i % block_size * get_block_stride();
      std::fill(std::copy(values.begin(), values.end(), block_row),
                block_row + round_up(ranks.end, shard_size), 0.0F);
      if (i % block_size + 1 == block_size || i + 1 == queries.size()) {
        insert_incoming(rank - i % block_size, rank + 1, scratch);
      }
    });
  }

  void insert_outgoing(std::size_t rank, const TopKSelector& outgoing, TopKSelector& selector) {
    const std::scoped_lock lock(mutexes_[rank / shard_size]);
    for (std::size_t i = 0; i < outgoing.size(); ++i) push(rank, outgoing[i], selector);
    if (sizes_[rank] >= k_) prune_to_top_k(rank, selector);
  }

  // Inserts the block of the ranks [begin, end) into the buffers of all lower ranks.
  void insert_incoming(std::size_t begin, std::size_t end, Scratch& scratch) {
    const auto rows = std::span(index_.row_by_rank).subspan(begin, end - begin);
    const std::size_t stride = get_block_stride();
    std::array<std::uint32_t, shard_size> masks{};
    for (std::size_t first = 0; first < end; first += shard_size) {
      const std::scoped_lock lock(mutexes_[first / shard_size]);
      dispatch_vectorized<CompareWithThresholds>(index_.vector_bytes, rows, scratch.block.data() + first,
                                                 stride, &threshold_values_[first],
                                                 &threshold_indices_[first], std::span<std::uint32_t>(masks));
      for (std::size_t rank = first; rank < first + shard_size; ++rank) {
        for (std::uint32_t mask = masks[rank - first]; mask != 0; mask &= mask - 1) {
          const auto i = static_cast<std::size_t>(std::countr_zero(mask));
          push(rank, {rows[i], scratch.block[i * stride + rank]}, scratch.selector);
        }
      }
    }
  }

  void push(std::size_t rank, Entry entry, TopKSelector& selector) {
    indices_[rank * capacity_ + sizes_[rank]] = entry.index;
    values_[rank * capacity_ + sizes_[rank]] = entry.value;
    if (++sizes_[rank] == capacity_) prune_to_top_k(rank, selector);
  }

  void select_top_k(std::size_t rank, TopKSelector& selector) const {
    const Index* const indices = &indices_[rank * capacity_];
    selector.select_top_k(index_.vector_bytes, {&values_[rank * capacity_], sizes_[rank]}, k_,
                          [&](std::size_t position) { return indices[position]; });
  }

  // Truncates a buffer of at least k entries to its top-k, whose last entry becomes the threshold.
  void prune_to_top_k(std::size_t rank, TopKSelector& selector) {
    select_top_k(rank, selector);
    for (std::size_t i = 0; i < k_; ++i) {
      indices_[rank * capacity_ + i] = selector[i].index;
      values_[rank * capacity_ + i] = selector[i].value;
    }
    sizes_[rank] = k_;
    const Entry last = selector.find_last();
    threshold_values_[rank] = last.value;
    threshold_indices_[rank] = last.index;
  }

  const InvertedIndex& index_;
  const Execution& execution_;
  Index k_;
  std::size_t capacity_;
  std::size_t padded_size_;
  // For each rank, a buffer of up to `capacity_` entries that contains its top-k so far.
  std::vector<Index> indices_;
  std::vector<float> values_;
  std::vector<Index> sizes_;
  // For each rank, the k-th entry at the last pruning.
  std::vector<float> threshold_values_;
  std::vector<Index> threshold_indices_;
  std::vector<std::mutex> mutexes_;
};

}  // namespace cfcomm::detail
