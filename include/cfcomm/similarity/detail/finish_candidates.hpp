#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <limits>
#include <span>

#include <cfcomm/core/detail/top_k_kernels.hpp>
#include <cfcomm/similarity/detail/candidates.hpp>
#include <cfcomm/similarity/detail/transformed_rows.hpp>

namespace cfcomm::detail {

/// Applies the shrinkage, and zeroes the similarities that are not finite or have too small an overlap.
struct ShrinkAndFilter {
  /// `overlaps` holds the counts of common columns, or the dot products if the options need no counts.
  template <std::size_t Bytes, class T>
  [[gnu::always_inline]] static void run(std::span<float> values, const T* overlaps,
                                         const SimilarityOptions& options) {
    constexpr std::size_t lane_count = Bytes / sizeof(T);
    using V = Vector<float, lane_count * sizeof(float)>;
    using Keys = Vector<SortKey32, sizeof(V)>;
    constexpr SortKey32 magnitude_mask = std::numeric_limits<SortKey32>::max();
    constexpr auto infinity = std::bit_cast<SortKey32>(std::numeric_limits<float>::infinity());
    const auto shrinkage = static_cast<float>(options.shrinkage);
    const SortKey32 max_rejected_overlap =
        options.min_overlap > 1 ? std::bit_cast<SortKey32>(static_cast<float>(options.min_overlap)) - 1 : 0;
    for (std::size_t i = 0; i < values.size(); i += lane_count) {
      V value;
      Vector<T, Bytes> wide_overlap;
      load(value, values.data() + i);
      load(wide_overlap, overlaps + i);
      const V overlap = __builtin_convertvector(wide_overlap, V);
      if (shrinkage > 0) value *= overlap / (overlap + shrinkage);
      // Both tests use the sign of a difference, because g++ combines 512-bit comparisons lane by lane.
      const Keys key = reinterpret_cast<Keys>(value);
      const Keys has_overlap = max_rejected_overlap - (reinterpret_cast<Keys>(overlap) & magnitude_mask);
      const Keys is_finite = (key & magnitude_mask) - infinity;
      const Keys result = key & ((has_overlap & is_finite) >> 31);
      store(values.data() + i, result);
    }
  }
};

/// Converts the sums of `candidates` to their similarities with the query, zero-padded for `TopKSelector`.
inline std::span<float> finish_candidates(const TransformedRows& rows, const std::byte* query_description,
                                          Direction direction, Candidates& candidates) {
  const std::span<float> values(candidates.similarities.data(), candidates.ranks.size());
  const auto finish_row = [&](const auto* sums) {
    rows.measure.get_row_measure().finish_row({candidates.ranks, sums, candidates.stride}, query_description,
                                              rows.descriptions.data(), direction, values.data());
    const auto* const overlaps = rows.needs == Needs::dot ? sums : sums + candidates.stride;
    dispatch_vectorized<ShrinkAndFilter>(rows.vector_bytes, values, overlaps, rows.options);
  };
  if (rows.needs == Needs::moments) {
    finish_row(candidates.get_sums<Needs::moments>());
  } else {
    finish_row(candidates.get_sums<Needs::dot>());
  }
  std::fill(values.data() + values.size(), values.data() + round_up(values.size(), lane_padding), 0.0F);
  return values;
}

}  // namespace cfcomm::detail
