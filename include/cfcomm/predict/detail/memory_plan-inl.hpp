#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include <cfcomm/core/detail/resources.hpp>
#include <cfcomm/predict/detail/memory_plan.hpp>

namespace cfcomm::detail {

inline double estimate_input_bytes(const RatingMatrix& ratings) {
  constexpr double bytes_per_id = 64;  // a short string and its slots in a hash table
  return estimate_training_bytes(ratings) + bytes_per_id * ratings.users() + bytes_per_id * ratings.items();
}

inline double estimate_retained_bytes(const MemoryEstimate& term, const Execution& execution) {
  return term.retained + std::min(term.cached, max_cache_share * get_memory_budget(execution));
}

CFCOMM_INLINE double estimate_training_bytes(const RatingMatrix& ratings) {
  const Offset rated_count = ratings.rated(Side::user).entries();
  const Offset copied_count = rated_count != ratings.size() ? rated_count : 0;
  const Offset entry_bytes =
      2 * (sizeof(Entry) * (ratings.size() + copied_count) + sizeof(float) * ratings.size());
  const Offset event_bytes =
      ratings.times().size_bytes() +
      (sizeof(Triplet) + sizeof(double)) * ratings.input_record().retained_rows.triplets.size();
  constexpr Offset bytes_per_node = 56;  // an offset, a bias, a summary and a popularity
  return static_cast<double>(entry_bytes + event_bytes +
                             bytes_per_node * (Offset{ratings.users()} + ratings.items()));
}

CFCOMM_INLINE double estimate_edge_count(const RatingMatrix& ratings, Side side, Index neighbours) {
  if (neighbours == unlimited) return 0;
  const SparseRows& columns = ratings.seen(other(side));
  const Offset max_degree = std::min(neighbours, ratings.count(side));
  Offset edge_count = 0;
  for (Index row = 0; row < ratings.count(side); ++row) {
    Offset co_rating_count = 0;
    for (const Index column : ratings.seen(side)[row].indices) {
      co_rating_count += columns[column].size() - 1;
      if (co_rating_count >= max_degree) break;
    }
    edge_count += std::min(co_rating_count, max_degree);
  }
  return static_cast<double>(edge_count);
}

CFCOMM_INLINE double estimate_index_bytes(const MatrixShape& shape) {
  return 13 * shape.entries + 48 * shape.rows + 8 * shape.columns;
}

CFCOMM_INLINE MemoryEstimate estimate_graph_memory(const MatrixShape& shape, double edge_count) {
  // The rows are held once more, each in a vector of its own, until they are concatenated.
  const double row_bytes = 8 * edge_count + 56 * shape.rows;
  return {.retained = 8 * edge_count + 8 * shape.rows,
          .temporary = estimate_index_bytes(shape) + std::max(row_bytes, 8 * shape.entries),
          .per_thread = 32 * shape.rows + 8 * shape.columns,
          .cached = estimate_index_bytes(shape)};
}

CFCOMM_INLINE Execution plan_fit(const RatingMatrix& ratings, std::span<const MemoryEstimate> terms,
                                 Execution execution, std::span<const MemoryEstimate> preceding_terms) {
  const auto estimate_peak = [&](unsigned thread_count) {
    double peak = 0;
    for (const std::span<const MemoryEstimate> phase : {preceding_terms, terms}) {
      double retained = 0;
      for (const MemoryEstimate& term : phase) {
        peak = std::max(peak, retained + term.retained + term.temporary + thread_count * term.per_thread);
        retained += estimate_retained_bytes(term, execution);
      }
      peak = std::max(peak, retained);
    }
    return estimate_input_bytes(ratings) + peak;
  };
  const Execution whole_call{.memory_limit = get_peak_memory_budget(execution)};
  require_memory(whole_call, estimate_peak(1), "the fit", "use fewer terms, neighbours or links");
  unsigned thread_count = execution.workers();
  while (estimate_peak(thread_count) > get_memory_budget(whole_call)) --thread_count;
  execution.threads = thread_count;
  return execution;
}

CFCOMM_INLINE Execution deduct_retained_memory(const RatingMatrix& ratings,
                                               std::span<const MemoryEstimate> fitted_terms,
                                               Execution execution) {
  if (execution.memory_limit == 0) return execution;
  double retained = estimate_input_bytes(ratings);
  for (const MemoryEstimate& term : fitted_terms) retained += estimate_retained_bytes(term, execution);
  execution.memory_limit -= std::min(static_cast<std::uint64_t>(retained), execution.memory_limit - 1);
  return execution;
}

}  // namespace cfcomm::detail
