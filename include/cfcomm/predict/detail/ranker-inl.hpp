#pragma once

#include <algorithm>
#include <utility>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/scatter.hpp>
#include <cfcomm/predict/detail/ranker.hpp>

namespace cfcomm::detail {

/// Prefetches the first cache lines of `row`; the hardware prefetcher streams the rest.
[[gnu::always_inline]] inline void prefetch_row_start(Row row) {
  constexpr Index max_entries = 128;
  constexpr Index entries_per_cache_line = 16;
  for (Index i = 0; i < std::min(row.size(), max_entries); i += entries_per_cache_line) {
    __builtin_prefetch(&row.indices[i]);
    __builtin_prefetch(&row.values[i]);
  }
}

inline std::size_t count_entries(std::span<const WeightedRow> rows) {
  std::size_t count = 0;
  for (const WeightedRow& weighted : rows) count += weighted.row.size();
  return count;
}

inline constexpr std::size_t row_prefetch_distance = 3;  // rows are not contiguous in memory

template <class Visit>
[[gnu::always_inline]] inline void for_each_prefetched_row(std::span<const WeightedRow> rows, Visit visit) {
  for (std::size_t i = 0; i < std::min(row_prefetch_distance, rows.size()); ++i)
    prefetch_row_start(rows[i].row);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + row_prefetch_distance < rows.size()) prefetch_row_start(rows[i + row_prefetch_distance].row);
    visit(rows[i]);
  }
}

template <class GetFactor>
[[gnu::always_inline]] inline void scatter_add_row(const WeightedRow& weighted, float* scores,
                                                   GetFactor get_factor) {
  const float weight = weighted.weight;
  const Row row = weighted.row;
  scatter(row.size(), scores, [&](std::size_t i) {
    const auto [candidate, value] = row[i];
    return Entry{candidate, scores[candidate] + weight * value * get_factor(candidate)};
  });
}

template <class GetFactor>
void scatter_add(std::span<const WeightedRow> rows, float* scores, GetFactor get_factor) {
  for_each_prefetched_row(
      rows, [&](const WeightedRow& weighted) { scatter_add_row(weighted, scores, get_factor); });
}

/// Adds the rows of `first`, and in the same pass those of `second` that view the same indices, which halves
/// their stores. Returns the rest of `second`, which is empty if it is a subsequence of `first`.
inline std::span<const WeightedRow> scatter_add_fused(std::span<const WeightedRow> first,
                                                      const float* first_factors,
                                                      std::span<const WeightedRow> second,
                                                      const float* second_factors, float* scores) {
  for_each_prefetched_row(first, [&](const WeightedRow& weighted) {
    const Row row = weighted.row;
    const Row other = second.empty() ? Row() : second.front().row;
    if (second.empty() || other.indices.data() != row.indices.data() || other.size() != row.size())
      return scatter_add_row(weighted, scores, [=](Index candidate) { return first_factors[candidate]; });
    if (other.values.data() != row.values.data() && second.size() > row_prefetch_distance)
      prefetch_row_start(second[row_prefetch_distance].row);
    const float weight = weighted.weight;
    const float other_weight = second.front().weight;
    scatter(row.size(), scores, [&](std::size_t i) {
      const Index candidate = row.indices[i];
      const float addend = weight * row.values[i] * first_factors[candidate] +
                           other_weight * other.values[i] * second_factors[candidate];
      return Entry{candidate, scores[candidate] + addend};
    });
    second = second.subspan(1);
  });
  return second;
}

/// Whether loading a factor per entry is faster than a dense pass that applies all factors.
inline bool prefers_factor_lookup(std::span<const WeightedRow> rows, std::span<const float> factors) {
  constexpr std::size_t candidates_per_lookup = 2;  // a dense pass over this many costs one random load
  return count_entries(rows) * candidates_per_lookup < factors.size();
}

inline void scatter_add(std::span<const WeightedRow> rows, float* scores) {
  scatter_add(rows, scores, [](Index) { return 1.0F; });
}

/// scores += sums × factors, then sums = 0.
struct AddScaledAndClear {
  template <std::size_t Bytes>
  [[gnu::always_inline]] static void run(float* scores, float* sums, std::span<const float> factors) {
    using Floats = Vector<float, Bytes>;
    for (std::size_t i = 0; i < factors.size(); i += Bytes / sizeof(float)) {
      Floats score;
      Floats sum;
      Floats factor;
      load(score, scores + i);
      load(sum, sums + i);
      load(factor, &factors[i]);
      sum *= factor;
      score += sum;
      store(scores + i, score);
      store(sums + i, Floats{});
    }
  }
};

/// Returns the first position of `candidates` from `i` on whose score plus `prior_bound` reaches `threshold`,
/// and optionally clears the earlier scores. It is a separate function so that the loop contains no call.
template <bool Clears>
Index skip_below_threshold(float* scores, std::span<const Index> candidates, Index i, float prior_bound,
                           float threshold) {
#pragma GCC unroll 4
  for (; i < candidates.size(); ++i) {
    float& score = scores[candidates[i]];
    if (score + prior_bound >= threshold) break;
    if constexpr (Clears) score = 0;
  }
  return i;
}

/// The same for all scores, in blocks of `lane_padding`; it returns the start of a block.
template <bool Clears>
struct SkipBlocksBelowThreshold {
  template <std::size_t Bytes>
  [[gnu::always_inline]] static std::size_t run(std::span<float> scores, std::size_t i, float prior_bound,
                                                float threshold) {
    using Floats = Vector<float, Bytes>;
    constexpr std::size_t lanes = Bytes / sizeof(float);
    for (; i < scores.size(); i += lane_padding) {
      Floats max{};
#pragma GCC unroll 4
      for (std::size_t lane = 0; lane < lane_padding; lane += lanes) {
        Floats score;
        load(score, &scores[i + lane]);
        max = score > max ? score : max;
      }
      if (fold<Fold::max>(max) + prior_bound >= threshold) break;
      if constexpr (Clears) {
#pragma GCC unroll 4
        for (std::size_t lane = 0; lane < lane_padding; lane += lanes) store(&scores[i + lane], Floats{});
      }
    }
    return i;
  }
};

CFCOMM_INLINE const std::vector<Entry>& Ranker::rank(const RankingRequest& request,
                                                     const CandidateFilter& filter, Index count) {
  compute_sums(request, filter);
  top_k_.reset(count, std::numeric_limits<float>::min());
  const bool sums_are_final = request.prior == nullptr && request.multipliers.empty() && !filter.allow &&
                              !filter.accept && filter.popularity_penalty == 0 && filter.boosts.empty();
  sums_are_final ? select_largest_sums(request, count) : select_with_bounds<Sums::clear>(request, filter);
  set_scores(request.excluded, 0);
  set_scores(filter.deny, 0);
  is_dirty_ = false;
  return top_k_.sorted();
}

CFCOMM_INLINE void Ranker::begin_batches(const RankingRequest& request, const CandidateFilter& filter) {
  compute_sums(request, filter);
  exclusions_ = {request.excluded, filter.deny};
  returned_.clear();
}

CFCOMM_INLINE const std::vector<Entry>& Ranker::select_batch(const RankingRequest& request,
                                                             const CandidateFilter& filter,
                                                             std::size_t count) {
  top_k_.reset(count, std::numeric_limits<float>::min());
  taken_sums_.clear();
  select_with_bounds<Sums::keep>(request, filter);
  for (const auto [candidate, sum] : taken_sums_) scores_[candidate] = sum;
  const std::vector<Entry>& batch = top_k_.sorted();
  for (const Entry entry : batch) {
    scores_[entry.index] = excluded_score;
    returned_.push_back(entry.index);
  }
  return batch;
}

CFCOMM_INLINE void Ranker::exclude(std::span<const Index> candidates) {
  if (candidates.empty()) return;
  exclusions_.push_back(candidates);
  set_scores(candidates, excluded_score);
}

CFCOMM_INLINE void Ranker::end_batches(const RankingRequest& request) {
  clear_sums(request);
  if (!prefers_simd_pass(request)) {
    for (const std::span<const Index> candidates : exclusions_) set_scores(candidates, 0);
    set_scores(returned_, 0);
  }
  is_dirty_ = false;
}

CFCOMM_INLINE void Ranker::compute_sums(const RankingRequest& request, const CandidateFilter& filter) {
  if (is_dirty_) std::fill(scores_.begin(), scores_.end(), 0.0F);
  ensure_size(scores_, round_up(request.candidates.size(), lane_padding));
  is_dirty_ = true;  // remains set if filter.accept throws
  accumulate_rows(request);
  set_scores(request.excluded, excluded_score);
  set_scores(filter.deny, excluded_score);
}

CFCOMM_INLINE void Ranker::accumulate_rows(const RankingRequest& request) {
  entry_count_ = count_entries(request.rows);
  const auto get_rows = [&](const ScaledRows& scaled) {
    return request.rows.subspan(scaled.begin, scaled.end - scaled.begin);
  };
  std::size_t next = 0;
  for (std::size_t i = 0; i < request.scaled_rows.size(); ++i) {
    const ScaledRows& scaled = request.scaled_rows[i];
    scatter_add(request.rows.subspan(next, scaled.begin - next), scores_.data());
    if (i + 1 < request.scaled_rows.size() && request.scaled_rows[i + 1].repeats_term &&
        prefers_factor_lookup(get_rows(scaled), scaled.factors)) {
      const ScaledRows& second = request.scaled_rows[++i];
      add_scaled_rows(scatter_add_fused(get_rows(scaled), scaled.factors.data(), get_rows(second),
                                        second.factors.data(), scores_.data()),
                      second.factors);
    } else {
      add_scaled_rows(get_rows(scaled), scaled.factors);
    }
    next = request.scaled_rows[i].end;
  }
  scatter_add(request.rows.subspan(next), scores_.data());
}

CFCOMM_INLINE void Ranker::add_scaled_rows(std::span<const WeightedRow> rows,
                                           std::span<const float> factors) {
  if (prefers_factor_lookup(rows, factors)) {
    scatter_add(rows, scores_.data(), [data = factors.data()](Index candidate) { return data[candidate]; });
    return;
  }
  float* const sums = ensure_size(unscaled_sums_, factors.size());
  scatter_add(rows, sums);
  dispatch_vectorized<AddScaledAndClear>(vector_bytes_, scores_.data(), sums, factors);
}

// A candidate that occurs in several rows gets its score at the first occurrence, and 0 at the others.
CFCOMM_INLINE void Ranker::gather_and_clear(std::span<const WeightedRow> rows) {
  float* const scores = scores_.data();
  float* gathered = ensure_size(gathered_scores_, entry_count_ + lane_padding);
  Index* candidates = ensure_size(gathered_candidates_, entry_count_);
  for (const WeightedRow& weighted : rows) {
    candidates = std::copy(weighted.row.indices.begin(), weighted.row.indices.end(), candidates);
    const std::span<const Index> indices = weighted.row.indices;
    scatter(indices.size(), scores, [&](std::size_t i) {
      const Index candidate = indices[i];
      gathered[i] = scores[candidate];
      return Entry{candidate, 0};
    });
    gathered += indices.size();
  }
  std::fill_n(gathered, lane_padding, 0.0F);
}

CFCOMM_INLINE void Ranker::select_largest_sums(const RankingRequest& request, Index count) {
  if (prefers_simd_pass(request)) {
    const std::span<float> scores(scores_.data(), request.candidates.size());
    selector_.select_top_k(vector_bytes_, scores, count, [](Index i) { return i; });
    std::fill(scores.begin(), scores.end(), 0.0F);
  } else {
    gather_and_clear(request.rows);
    selector_.select_top_k(vector_bytes_, {gathered_scores_.data(), entry_count_}, count,
                           [&](Index i) { return gathered_candidates_[i]; });
  }
  for (std::size_t i = 0; i < selector_.size(); ++i) top_k_.push(selector_[i]);
}

/// Reads a sum and replaces it, so that a candidate that occurs again is skipped.
template <Ranker::Sums Mode>
float Ranker::take_sum(Index candidate, float replacement) {
  if constexpr (Mode == Sums::keep) {
    if (scores_[candidate] != excluded_score) taken_sums_.push_back({candidate, scores_[candidate]});
    replacement = excluded_score;
  }
  return std::exchange(scores_[candidate], replacement);
}

template <Ranker::Sums Mode>
void Ranker::select_with_bounds(const RankingRequest& request, const CandidateFilter& filter) {
  if (filter.allow) {
    for (const Index candidate : *filter.allow)
      push_candidate(request, filter, candidate, scores_[candidate], filter.get_boost(candidate));
    if constexpr (Mode == Sums::clear) clear_sums(request);
    return;
  }
  // The bounds below do not hold for a boosted candidate.
  for (const auto [candidate, boost] : filter.boosts)
    push_candidate(request, filter, candidate, take_sum<Mode>(candidate, excluded_score), boost);

  float prior_bound = 0;  // the largest prior of any candidate that has not been pushed
  std::span<const Index> pushed;
  if (request.prior != nullptr) {
    // Only a prefix of the popularity order can enter the top-k on its prior alone.
    const auto& [priors, order] = *request.prior;
    std::size_t i = 0;
    for (; i < order.size() && priors[order[i]] >= top_k_.threshold(); ++i) {
      if (scores_[order[i]] == excluded_score) continue;
      push_candidate(request, filter, order[i], take_sum<Mode>(order[i], excluded_score));
    }
    pushed = std::span(order).first(i);
    prior_bound = i < order.size() ? priors[order[i]] : 0;
  }
  scan_sums<Mode>(request, filter, prior_bound);
  if constexpr (Mode == Sums::clear) {
    set_scores(pushed, 0);
    set_scores(filter.boosts.indices, 0);
  }
}

template <Ranker::Sums Mode>
void Ranker::scan_sums(const RankingRequest& request, const CandidateFilter& filter, float prior_bound) {
  constexpr bool clears = Mode == Sums::clear;
  const auto collect_candidate = [&](Index candidate) {
    if (scores_[candidate] + prior_bound >= top_k_.threshold()) {
      push_candidate(request, filter, candidate, take_sum<Mode>(candidate, 0));
    } else if constexpr (clears) {
      scores_[candidate] = 0;
    }
  };
  if (prefers_simd_pass(request)) {
    const std::span<float> scores(scores_.data(), round_up(request.candidates.size(), lane_padding));
    for (std::size_t i = 0; i < scores.size();) {
      i = dispatch_vectorized<SkipBlocksBelowThreshold<clears>>(vector_bytes_, scores, i, prior_bound,
                                                                top_k_.threshold());
      const std::size_t end = std::min(i + lane_padding, request.candidates.size());
      for (std::size_t candidate = i; candidate < end; ++candidate)
        collect_candidate(static_cast<Index>(candidate));
      i += lane_padding;
    }
    return;
  }
  for (const WeightedRow& weighted : request.rows) {
    const std::span<const Index> candidates = weighted.row.indices;
    for (Index i = 0; (i = skip_below_threshold<clears>(scores_.data(), candidates, i, prior_bound,
                                                        top_k_.threshold())) < candidates.size();) {
      collect_candidate(candidates[i++]);
    }
  }
}

CFCOMM_INLINE void Ranker::clear_sums(const RankingRequest& request) {
  if (prefers_simd_pass(request)) {
    std::fill_n(scores_.data(), request.candidates.size(), 0.0F);
  } else {
    for (const WeightedRow& weighted : request.rows) set_scores(weighted.row.indices, 0);
  }
}

// Plain `inline` in both modes: only this file calls it, in its innermost loop.
inline void Ranker::push_candidate(const RankingRequest& request, const CandidateFilter& filter,
                                   Index candidate, float sum, float boost) {
  float score = sum;
  if (!request.multipliers.empty()) score *= request.multipliers[candidate];
  if (request.prior != nullptr && candidate < request.prior->values.size())
    score += request.prior->values[candidate];
  score *= boost;
  if (!(score >= top_k_.threshold())) return;
  // The factor is at most 1, so the unpenalised score is an upper bound.
  if (filter.popularity_penalty > 0) {
    score *= compute_penalty_factor(request.candidates[candidate].seen, filter.popularity_penalty);
  }
  if (score >= top_k_.threshold() && (!filter.accept || filter.accept(candidate))) {
    top_k_.push({candidate, score});
  }
}

}  // namespace cfcomm::detail
