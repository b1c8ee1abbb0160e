#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/top_k_selector.hpp>
#include <cfcomm/similarity/detail/candidate_pruner.hpp>
#include <cfcomm/similarity/detail/dense_sums.hpp>
#include <cfcomm/similarity/detail/finish_candidates.hpp>
#include <cfcomm/similarity/detail/sparse_sums.hpp>

namespace cfcomm::detail {

/// Returns the position in the result of `write_top_k` that is not in the graph row of `node`: the node
/// itself, else the last entry in ranking order if there are too many, else `top_k.size()`. Dropping it
/// afterwards lets identical rows share one search.
inline std::size_t find_dropped_position(std::span<const Entry> top_k, Index node, Index neighbours) {
  std::size_t last = 0;
  for (std::size_t i = 0; i < top_k.size(); ++i) {
    if (top_k[i].index == node) return i;
    if (top_k[i].value <= top_k[last].value) last = i;
  }
  return top_k.size() > neighbours ? last : top_k.size();
}

/// Computes similarities, for whole graphs and single queries alike, and holds the scratch memory for it.
/// Call `prepare_queries`, then `accumulate_queries`, whose callback may call the members that take a query.
class SimilarityKernel {
 public:
  /// Restricts this kernel to the outgoing `write_top_k` on `index`, which is then faster. The first call
  /// takes O(rows).
  void enable_pruning(const InvertedIndex& index) {
    if (!pruner_ && !index.neighbour_factors.empty()) pruner_.emplace(index);
  }

  /// Returns a query for each of `inputs`, which are `Profile`s or row indices.
  template <class T>
  std::span<QueryRow> prepare_queries(const InvertedIndex& index, const Postings& postings,
                                      std::span<const T> inputs) {
    const std::span<QueryRow> queries(ensure_size(queries_, inputs.size()), inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) queries[i].assign(index, postings, inputs[i]);
    return queries;
  }

  /// Computes the sums of each query, in unspecified order, and calls `on_query(position)`. `postings` is
  /// `index.postings`, or a subset of it that gives the same top-k lists.
  void accumulate_queries(const InvertedIndex& index, const Postings& postings,
                          std::span<const QueryRow> queries, const Execution& execution,
                          FunctionRef<void(std::size_t)> on_query) {
    const auto complete_query = [&](std::size_t position) {
      execution.check_stop();
      on_query(position);
    };
    for (std::size_t i = 0; i < queries.size(); ++i) {
      if (queries[i].is_dense) continue;
      if (pruner_) {
        pruner_->accumulate_postings(postings, queries[i]);
      } else {
        sparse_sums_.accumulate_postings(index, postings, queries[i], candidates_);
      }
      complete_query(i);
    }
    dense_sums_.accumulate_queries(index, queries, candidates_, execution, complete_query);
  }

  /// Both steps for one profile. Its sums remain valid until the next query.
  const QueryRow& accumulate_profile(const InvertedIndex& index, const Profile& profile) {
    const auto queries = prepare_queries(index, index.postings, std::span(&profile, 1));
    accumulate_queries(index, index.postings, queries, {}, [](std::size_t) {});
    return queries[0];
  }

  /// Returns sim(row, profile) for each of `rows`. It needs no other call first.
  std::span<const float> compute_incoming(const InvertedIndex& index, const Profile& profile,
                                          std::span<const Index> rows) {
    const QueryRow& query = prepare_queries(index, index.postings, std::span(&profile, 1))[0];
    sparse_sums_.accumulate_rows(index, query, rows, candidates_);
    return compute_similarities(index, query, Direction::incoming);
  }

  /// Replaces `out` with the query's nonzero similarities to other rows, in unspecified order.
  void write_nonzero(const InvertedIndex& index, const QueryRow& query, Direction direction,
                     std::vector<Entry>& out) {
    if (index.is_truncated()) sparse_sums_.add_truncated_entries(index, query, candidates_);
    const float* value = compute_similarities(index, query, direction).data();
    out.resize(candidates_.ranks.size());
    std::size_t size = 0;
    for (const Index rank : candidates_.ranks) {
      const Entry entry{index.row_by_rank[rank], *value++};
      out[size] = entry;
      size += static_cast<std::size_t>(entry.value != 0) & static_cast<std::size_t>(entry.index != query.row);
    }
    out.resize(size);
  }

  /// Replaces `out` with the `neighbours + 1` largest positive similarities, sorted by index. They may
  /// include the query's own row; `find_dropped_position` gives the entry to remove.
  void write_top_k(const InvertedIndex& index, const QueryRow& query, std::vector<Entry>& out,
                   Direction direction = Direction::outgoing) {
    const std::size_t count = std::size_t{index.options.neighbours} + 1;
    std::span<float> values = compute_top_similarities(
        index, query, direction, index.is_truncated() ? preselection_factor * count : count);
    if (index.is_truncated()) {
      preselect_candidates(index, values, preselection_factor * count);
      sparse_sums_.add_truncated_entries(index, query, candidates_);
      values = compute_similarities(index, query, direction);
    }
    select_top_k(index, values, count).write_sorted(index.size(), out);
  }

  /// Replaces `out` with the `neighbours` largest positive similarities of `profile`, sorted by index. It
  /// needs no other call first.
  void find_neighbours(const InvertedIndex& index, const Profile& profile, Direction direction,
                       std::vector<Entry>& out) {
    write_top_k(index, accumulate_profile(index, profile), out, direction);
    const std::size_t dropped = find_dropped_position(out, profile.index, index.options.neighbours);
    if (dropped < out.size()) out.erase(out.begin() + static_cast<std::ptrdiff_t>(dropped));
  }

  /// Returns the similarity of each candidate. Those of a dense query are the ranks below its rank limit.
  std::span<float> compute_similarities(const InvertedIndex& index, const QueryRow& query,
                                        Direction direction) {
    return finish_candidates(index, query.description, direction, candidates_);
  }

  /// Selects the `count` largest of the `values` that `compute_similarities` returned.
  TopKSelector& select_top_k(const InvertedIndex& index, std::span<const float> values, std::size_t count) {
    selector_.select_top_k(index.vector_bytes, values, count,
                           [&](Index position) { return index.row_by_rank[candidates_.ranks[position]]; });
    return selector_;
  }

 private:
  static constexpr std::size_t preselection_factor = 2;

  // Like `compute_similarities`, but may first remove candidates that are not among the `count` most similar.
  std::span<float> compute_top_similarities(const InvertedIndex& index, const QueryRow& query,
                                            Direction direction, std::size_t count) {
    if (pruner_) {
      CandidatePruner& pruner = *pruner_;
      if (query.is_dense) pruner.take_dense_sums(candidates_);
      if (pruner.write_top_candidates(count, selector_, candidates_)) {
        const std::span<float> values = compute_similarities(index, query, Direction::outgoing);
        // After an underflow or overflow, a pruned candidate could tie with these or exceed them.
        if (std::ranges::min(values) >= std::numeric_limits<float>::min()) return values;
      }
      pruner.write_all_candidates(candidates_);
    }
    return compute_similarities(index, query, direction);
  }

  // Adding a pair's truncated entries costs more than finding it, so only the `count` candidates with the
  // largest similarities on partial sums are kept. Ties go to the lower rank, so that the result does not
  // depend on the order in which a kernel lists the candidates.
  void preselect_candidates(const InvertedIndex& index, std::span<float> values, std::size_t count) {
    if (values.size() <= count) return;
    // The selector ignores values that are not positive, but their exact similarities may be.
    for (float& value : values) value = std::max(value, std::numeric_limits<float>::min());
    selector_.select_top_k(index.vector_bytes, values, count,
                           [&](Index position) { return candidates_.ranks[position]; });
    sparse_sums_.keep_candidates(index, selector_.find_last(), candidates_);
  }

  std::vector<QueryRow> queries_;
  SparseSums sparse_sums_;
  DenseSums dense_sums_;
  std::optional<CandidatePruner> pruner_;
  Candidates candidates_;
  TopKSelector selector_;
};

/// Returns the number of queries per chunk: enough to reuse a panel, and few enough to balance the load.
inline std::size_t compute_query_batch_size(std::size_t row_count, const Execution& execution) {
  constexpr std::size_t chunks_per_worker = 8;
  constexpr std::size_t min_size = 16;
  constexpr std::size_t max_size = 128;
  return std::clamp(row_count / (chunks_per_worker * execution.workers()), min_size, max_size);
}

}  // namespace cfcomm::detail
