#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/core/detail/top_k_selector.hpp>
#include <cfcomm/predict/candidate_filter.hpp>
#include <cfcomm/predict/term.hpp>

// Top-k of a sparse weighted sum of rows, in O(entries of the rows) for any catalogue size.
//
// 1. The rows are scatter-added into a dense score array. There is no list of touched indices: a second pass
//    that reads and clears the scores costs less than maintaining one.
// 2. Excluded candidates are set to -infinity.
// 3. The second pass runs over the rows again, or over the whole array if that is faster. If the sums are
//    the final scores, it feeds the vectorized selector. Otherwise a sum plus the largest remaining prior is
//    an upper bound, and only candidates whose bound reaches the top-k threshold are scored and filtered.
//
// For a caller that cannot tell how many candidates it needs, step 3 can be repeated without clearing.
namespace cfcomm::detail {

inline float compute_penalty_factor(Index entry_count, double penalty) {
  return penalty > 0 ? static_cast<float>(std::pow(std::max(entry_count, Index{1}), -penalty)) : 1;
}

/// The rows [`begin`, `end`) of a request, whose contribution to a candidate is multiplied by its factor.
struct ScaledRows {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::span<const float> factors{};  ///< Padded to a multiple of `lane_padding`.
  /// Whether they directly follow the previous `ScaledRows`, and are the same term's under another decay.
  bool repeats_term = false;
};

/// A candidate's score is its prior plus its multiplier times its weighted sum over `rows`.
struct RankingRequest {
  std::span<const Summary> candidates{};
  std::span<const WeightedRow> rows{};
  const Popularity* prior = nullptr;  ///< 0 for the candidates beyond its values.
  std::span<const Index> excluded{};
  std::span<const float> multipliers{};  ///< At most 1, so that a sum is an upper bound; empty for all 1.
  std::span<const ScaledRows> scaled_rows{};  ///< Disjoint, in ascending order.
};

class Ranker {
 public:
  /// The `count` largest positive scores in descending order; valid until the next call.
  const std::vector<Entry>& rank(const RankingRequest& request, const CandidateFilter& filter, Index count);

  /// Computes the sums for any number of calls of `select_batch`, which `end_batches` must follow.
  void begin_batches(const RankingRequest& request, const CandidateFilter& filter);
  /// As `rank`, among the candidates that no earlier batch has returned.
  const std::vector<Entry>& select_batch(const RankingRequest& request, const CandidateFilter& filter,
                                         std::size_t count);
  /// Removes `candidates`, which must stay valid until `end_batches`. `filter.accept` may call it.
  void exclude(std::span<const Index> candidates);
  void end_batches(const RankingRequest& request);

 private:
  /// What a selection pass does with the sums.
  enum class Sums : bool { clear, keep };

  static constexpr float excluded_score = -std::numeric_limits<float>::infinity();

  /// Whether a SIMD pass over all candidates is faster than a second pass over the rows.
  bool prefers_simd_pass(const RankingRequest& request) const {
    constexpr std::size_t candidates_per_entry = 6;  // a SIMD pass over this many costs one random access
    return entry_count_ * candidates_per_entry >= request.candidates.size();
  }

  void set_scores(std::span<const Index> candidates, float score) {
    for (const Index candidate : candidates) scores_[candidate] = score;
  }

  void compute_sums(const RankingRequest& request, const CandidateFilter& filter);
  void accumulate_rows(const RankingRequest& request);
  void add_scaled_rows(std::span<const WeightedRow> rows, std::span<const float> factors);
  void clear_sums(const RankingRequest& request);
  void gather_and_clear(std::span<const WeightedRow> rows);
  void select_largest_sums(const RankingRequest& request, Index count);
  template <Sums Mode>
  void select_with_bounds(const RankingRequest& request, const CandidateFilter& filter);
  template <Sums Mode>
  void scan_sums(const RankingRequest& request, const CandidateFilter& filter, float prior_bound);
  template <Sums Mode>
  float take_sum(Index candidate, float replacement);
  void push_candidate(const RankingRequest& request, const CandidateFilter& filter, Index candidate,
                      float sum, float boost = 1);

  std::vector<float> scores_;  // all 0 between calls, unless is_dirty_
  bool is_dirty_ = false;
  std::size_t entry_count_ = 0;       // of the current request's rows
  std::vector<float> unscaled_sums_;  // all 0 between calls
  std::vector<float> gathered_scores_;
  std::vector<Index> gathered_candidates_;
  std::vector<Entry> taken_sums_;  // those that the current batch has replaced in `scores_`
  std::vector<Index> returned_;    // by the batches
  std::vector<std::span<const Index>> exclusions_;
  std::size_t vector_bytes_ = get_cpu_vector_bytes();
  TopKSelector selector_;
  TopK top_k_;
};

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/detail/ranker-inl.hpp>
#endif
