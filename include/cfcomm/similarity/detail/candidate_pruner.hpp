#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/factored_slot.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/scatter.hpp>
#include <cfcomm/core/detail/top_k_selector.hpp>
#include <cfcomm/similarity/detail/query_row.hpp>

// Top-k pruning for a measure with `get_neighbour_factor`. A candidate's key is its dot product times its
// neighbour factor, in single precision. Up to rounding, the keys have the order of the similarities, so only
// the candidates with the largest keys need the measure's `finish`, which reads one more array at random.

namespace cfcomm::detail {

/// Scatters the posting lists of a query into `slots`, then gathers a sum and a key for each posting. A rank
/// that occurs again has a sum of 0, which costs less than detecting the duplicate. If `ListsRanks` is false,
/// it gathers every row instead.
template <bool ListsRanks>
struct KeyedScatterKernel {
  template <std::size_t Bytes>
  [[gnu::always_inline]] static void run(const Postings& postings, const QueryRow& query,
                                         std::span<FactoredSlot> slots, Index* ranks,
                                         Candidates& candidates) {
    static_assert(Bytes == 2 * sizeof(FactoredSlot));
    const std::size_t count = scatter_postings(postings, query, slots, ranks);
    float* const sums = candidates.get_sums<Needs::dot>();
    float* const keys = candidates.similarities.data();
    const auto take_pair = [&, data = slots.data()](std::size_t i) {
      Vector<double, Bytes> pair{};  // one load per slot
#pragma GCC unroll 2
      for (std::size_t lane = 0; lane < 2; ++lane) {
        FactoredSlot& slot = data[ListsRanks ? ranks[i + lane] : i + lane];
        pair[lane] = std::bit_cast<double>(slot);
        slot.sum = 0;
      }
      return std::bit_cast<Vector<float, Bytes>>(pair);
    };
    for (std::size_t i = 0; i < count; i += 4) {
      const auto first = take_pair(i);
      const auto second = take_pair(i + 2);
      const auto sum = __builtin_shufflevector(first, second, 0, 2, 4, 6);
      store(sums + i, sum);
      store(keys + i, sum * __builtin_shufflevector(first, second, 1, 3, 5, 7));
    }
  }

  /// Returns the number of slots to gather.
  [[gnu::always_inline]] static std::size_t scatter_postings(const Postings& postings, const QueryRow& query,
                                                             std::span<FactoredSlot> slots, Index* ranks) {
    std::size_t count = 0;
    const std::span<const Entry> entries = query.get_entries();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      postings.prefetch(entries, i);
      const float a = entries[i].value;
      const std::span<const Entry> posting_list = postings[entries[i].index];
      scatter(
          posting_list.size(), [slots](Index rank) -> float& { return slots[rank].sum; },
          [&](std::size_t j) {
            const auto [rank, b] = posting_list[j];
            float sum = slots[rank].sum;
            accumulate_column<Needs::dot>(&sum, 1, a, b);
            if constexpr (ListsRanks) ranks[count + j] = rank;
            return Entry{rank, sum};
          });
      count += posting_list.size();
    }
    if constexpr (!ListsRanks) return slots.size();
    std::fill_n(ranks + count, 4, 0);  // read after all others, so their sums are 0
    return count;
  }
};

/// Computes `keys = sums * factors`.
struct MultiplyKernel {
  template <std::size_t Bytes>
  [[gnu::always_inline]] static void run(const float* sums, std::span<const float> factors, float* keys) {
    for (std::size_t i = 0; i < factors.size(); i += Bytes / sizeof(float)) {
      Vector<float, Bytes> key;
      Vector<float, Bytes> factor;
      load(key, sums + i);
      load(factor, &factors[i]);
      key *= factor;
      store(keys + i, key);
    }
  }
};

/// The scratch memory of one worker for one index, which must have `neighbour_factors`.
class CandidatePruner {
 public:
  explicit CandidatePruner(const InvertedIndex& index)
      : index_(index), slots_(make_factored_slots(index.neighbour_factors)) {}

  /// Computes the sums and keys of a sparse query.
  void accumulate_postings(const Postings& postings, const QueryRow& query) {
    const std::span<FactoredSlot> slots = slots_;
    if (query.co_rating_count > index_.size() / slots_per_random_access) {
      unpruned_.reserve<Needs::dot>(index_.size());
      unpruned_.ranks = index_.identity_indices;
      return run_on_128_bits<KeyedScatterKernel<false>>(postings, query, slots, nullptr, unpruned_);
    }
    Index* const ranks = ensure_size(unpruned_ranks_, query.co_rating_count + lane_padding);
    unpruned_.reserve<Needs::dot>(query.co_rating_count);
    unpruned_.ranks = {ranks, query.co_rating_count};
    run_on_128_bits<KeyedScatterKernel<true>>(postings, query, slots, ranks, unpruned_);
  }

  /// Takes the sums of a dense query from `candidates`, and computes their keys.
  void take_dense_sums(Candidates& candidates) {
    std::swap(unpruned_, candidates);
    dispatch_vectorized<MultiplyKernel>(index_.vector_bytes, unpruned_.get_sums<Needs::dot>(),
                                        std::span(index_.neighbour_factors), unpruned_.similarities.data());
  }

  /// Replaces `out` with a superset of the `count` candidates with the largest similarities, provided that
  /// theirs are normal floats. Returns false, and leaves `out` unchanged, if the keys give no such bound.
  bool write_top_candidates(std::size_t count, TopKSelector& selector, Candidates& out) {
    const std::span<float> keys(unpruned_.similarities.data(), unpruned_.ranks.size());
    std::fill(keys.data() + keys.size(), keys.data() + round_up(keys.size(), lane_padding), 0.0F);
    const std::span<const SortKey32> positions =
        selector.find_near_top_k(index_.vector_bytes, keys, count, key_tolerance_ulps);
    if (positions.empty()) return false;
    const float* const unpruned_sums = unpruned_.get_sums<Needs::dot>();
    float* const sums = out.reserve<Needs::dot>(positions.size());
    Index* const ranks = ensure_size(ranks_, positions.size());
    for (std::size_t i = 0; i < positions.size(); ++i) {
      ranks[i] = unpruned_.ranks[static_cast<Index>(positions[i])];
      sums[i] = unpruned_sums[positions[i]];
    }
    out.ranks = {ranks, positions.size()};
    return true;
  }

  /// Replaces `out` with the candidates whose dot product is not 0.
  void write_all_candidates(Candidates& out) {
    const float* const unpruned_sums = unpruned_.get_sums<Needs::dot>();
    float* const sums = out.reserve<Needs::dot>(unpruned_.ranks.size());
    Index* const ranks = ensure_size(ranks_, unpruned_.ranks.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < unpruned_.ranks.size(); ++i) {
      ranks[count] = unpruned_.ranks[i];
      sums[count] = unpruned_sums[i];
      count += static_cast<std::size_t>(std::abs(unpruned_sums[i]) > 0);
    }
    out.ranks = {ranks, count};
  }

 private:
  // Two keys have four rounding errors, and their similarities two, each of at most one unit in the last
  // place.
  static constexpr SortKey32 key_tolerance_ulps = 16;
  static constexpr Index slots_per_random_access = 3;  // a sequential pass over this many costs as much

  const InvertedIndex& index_;
  std::vector<FactoredSlot> slots_;  // by rank; all sums are 0 between calls
  Candidates unpruned_;              // its similarities are the keys
  std::vector<Index> unpruned_ranks_;
  std::vector<Index> ranks_;
};

}  // namespace cfcomm::detail
