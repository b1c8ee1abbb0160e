#pragma once

#include <span>

#include <cfcomm/data/rating_matrix.hpp>
#include <cfcomm/predict/memory_estimate.hpp>

// Bounds the peak memory of a whole fit before it starts.
//
// Terms are fitted in turn, so the peak is the largest sum of the input, the terms so far, and the temporary
// memory of the current one. Sizes follow from the data structures; a coefficient is bytes per element.
namespace cfcomm::detail {

/// The largest share of the memory limit that a fitted term spends on its inverted index.
inline constexpr double max_cache_share = 1.0 / 16;

/// The dimensions of a `RatingMatrix` as seen from one side, as factors of sizes in bytes.
struct MatrixShape {
  MatrixShape(const RatingMatrix& ratings, Side side)
      : rows(ratings.count(side)),
        columns(ratings.count(other(side))),
        entries(static_cast<double>(ratings.size())) {}

  double rows;
  double columns;
  double entries;
};

/// The size of `ratings` and a `Training` on it, without ids.
double estimate_training_bytes(const RatingMatrix& ratings);

/// An upper bound of the edges of a top-k graph, in O(entries). 0 for `unlimited` neighbours, where a bound
/// says little; the similarity stage then checks a sample of the rows.
double estimate_edge_count(const RatingMatrix& ratings, Side side, Index neighbours);

/// The size of the inverted index of one side.
double estimate_index_bytes(const MatrixShape& shape);

/// The memory of a similarity graph with `edge_count` edges and of its inverted index.
MemoryEstimate estimate_graph_memory(const MatrixShape& shape, double edge_count);

/// Returns `execution` for fitting `terms` to `ratings`, with as many of its threads as fit the limit.
/// @param preceding_terms Terms that the same call fits to `ratings`, but frees before it fits `terms`.
/// @throws Error with `ErrorCode::memory_limit` if one thread does not fit.
Execution plan_fit(const RatingMatrix& ratings, std::span<const MemoryEstimate> terms, Execution execution,
                   std::span<const MemoryEstimate> preceding_terms = {});

/// Returns `execution` with the memory limit that the input and `fitted_terms` leave for the next term. The
/// default limit stays: it is half of the memory, which leaves the other half for those.
Execution deduct_retained_memory(const RatingMatrix& ratings, std::span<const MemoryEstimate> fitted_terms,
                                 Execution execution);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/detail/memory_plan-inl.hpp>
#endif
