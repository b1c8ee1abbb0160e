#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/index_bitset.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/similarity/detail/query_row.hpp>

namespace cfcomm::detail {

/// Scatters the posting lists of a query into `slots`, then gathers the occupied slots and zeroes them.
/// Whether a slot is new is unpredictable, so neither loop branches on it. A dot product that returns to 0
/// lists its rank again; the second loop then finds the slot already zeroed and skips it.
template <Needs needs>
struct ScatterKernel {
  using T = SumType<needs>;
  static constexpr std::size_t sum_count = count_sums(needs);
  static constexpr std::size_t sentinel_index =
      needs == Needs::dot ? 0 : 1;  // this sum is 0 in an empty slot

  template <std::size_t>
  [[gnu::always_inline]] static void run(const Postings& postings, const QueryRow& query, T* slots,
                                         Index* ranks, Candidates& candidates) {
    std::size_t listed_count = 0;
    const std::span<const Entry> entries = query.get_entries();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      postings.prefetch(entries, i);
      const auto [column, a] = entries[i];
      const std::span<const Entry> posting_list = postings[column];
#pragma GCC unroll 4
      for (const Entry& posting : posting_list) {
        const Index rank = posting.index;
        const float b = posting.value;
        T* const slot = slots + rank * sum_count;
        ranks[listed_count] = rank;
        listed_count += is_zero(slot[sentinel_index]);
        accumulate_column<needs, T>(slot, 1, a, b);
      }
    }
    T* const sums = candidates.get_sums<needs>();
    const std::size_t stride = candidates.stride;
    std::size_t count = 0;

#pragma GCC unroll 4
    for (const Index rank : std::span(ranks, listed_count)) {
      T* const slot = slots + rank * sum_count;
      const std::size_t is_empty = is_zero(slot[sentinel_index]);
      ranks[count] = rank;
#pragma GCC unroll 6
      for (std::size_t sum = 0; sum < sum_count; ++sum)
        sums[sum * stride + count] = std::exchange(slot[sum], 0);
      count += 1 - is_empty;
    }
    candidates.ranks = {ranks, count};
  }

  // A sum that starts at +0 never becomes -0, so an integer comparison suffices.
  [[gnu::always_inline]] static std::size_t is_zero(T sum) {
    return std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(sum) == 0;
  }
};

/// Computes the sums of a query with the rows that have a common column, in O(co-ratings).
class SparseSums {
 public:
  /// Replaces `candidates`. `postings` is `index.postings` or a subset of it.
  void accumulate_postings(const InvertedIndex& index, const Postings& postings, const QueryRow& query,
                           Candidates& candidates) {
    dispatch_needs(index.needs, [&]<Needs needs>() {
      // All allocations come first, so that an exception cannot leave nonzero slots.
      auto* const slots =
          ensure_size(std::get<std::vector<SumType<needs>>>(slots_), index.size() * count_sums(needs));
      Index* const ranks = ensure_size(ranks_, query.co_rating_count + 1);
      candidates.reserve<needs>(std::min<Offset>(query.co_rating_count, index.size()) + 1);
      run_on_128_bits<ScatterKernel<needs>>(postings, query, slots, ranks, candidates);
    });
  }

  /// Keeps the candidates up to `last`, a rank and a similarity, in the order of `ByValueDescending`.
  void keep_candidates(const InvertedIndex& index, Entry last, Candidates& candidates) {
    const std::uint64_t min_key = make_ranking_key(last);
    Index* const positions = ensure_size(positions_, candidates.ranks.size());
    std::size_t count = 0;
    for (Index i = 0; i < candidates.ranks.size(); ++i) {
      positions[count] = i;
      count += static_cast<std::size_t>(make_ranking_key({candidates.ranks[i], candidates.similarities[i]}) >=
                                        min_key);
    }
    dispatch_needs(index.needs, [&]<Needs needs>() {
      for (std::size_t sum = 0; sum < count_sums(needs); ++sum) {
        SumType<needs>* const sums = candidates.get_sums<needs>() + sum * candidates.stride;
        for (std::size_t i = 0; i < count; ++i) sums[i] = sums[positions[i]];
      }
    });
    Index* const ranks = ensure_size(ranks_, count);
    for (std::size_t i = 0; i < count; ++i) ranks[i] = candidates.ranks[positions[i]];
    candidates.ranks = {ranks, count};
  }

  /// Adds the entries that `column_limit` truncated, which makes the candidates' sums exact.
  void add_truncated_entries(const InvertedIndex& index, const QueryRow& query, Candidates& candidates) {
    for (const Index rank : candidates.ranks) {
      __builtin_prefetch(index.truncated_entries[rank].indices.data());
      __builtin_prefetch(index.truncated_entries[rank].values.data());
    }
    add_rows(index, query, candidates, [&](Index rank) { return index.truncated_entries[rank]; });
  }

  /// Replaces `candidates` with `rows` and their exact sums, without using the posting lists.
  void accumulate_rows(const InvertedIndex& index, const QueryRow& query, std::span<const Index> rows,
                       Candidates& candidates) {
    Index* const ranks = ensure_size(ranks_, rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) ranks[i] = index.rank_by_row[rows[i]];
    candidates.ranks = {ranks, rows.size()};
    dispatch_needs(index.needs, [&]<Needs needs>() {
      SumType<needs>* const sums = candidates.reserve<needs>(rows.size());
      std::fill_n(sums, candidates.stride * count_sums(needs), SumType<needs>{0});
    });
    add_rows(index, query, candidates,
             [&](Index rank) { return index.get_transformed_row(index.row_by_rank[rank]); });
  }

 private:
  // Adds to each candidate's sums the columns that `get_row(rank)` has in common with the query. They are
  // usually few, so a bitset, which stays in cache, finds them first.
  template <class GetRow>
  void add_rows(const InvertedIndex& index, const QueryRow& query, Candidates& candidates, GetRow get_row) {
    // All allocations come first, so that an exception cannot leave columns in the set.
    float* const query_values = ensure_size(query_values_, index.postings.get_column_count());
    Index* const positions = ensure_size(positions_, query.get_entries().size() + 1);
    query_columns_.reserve(index.postings.get_column_count());
    for (const auto [column, value] : query.get_entries()) {
      query_values[column] = value;
      query_columns_.insert(column);
    }
    dispatch_needs(index.needs, [&]<Needs needs>() {
      SumType<needs>* sums = candidates.get_sums<needs>();
      const std::size_t stride = candidates.stride;
      for (const Index rank : candidates.ranks) {
        const Row row = get_row(rank);
        std::size_t common_count = 0;
#pragma GCC unroll 4
        for (Index i = 0; i < row.size(); ++i) {
          positions[common_count] = i;
          common_count += query_columns_.count(row.indices[i]);
        }
        std::array<SumType<needs>, count_sums(needs)> row_sums{};
        for (const Index i : std::span(positions, common_count)) {
          accumulate_column<needs, SumType<needs>>(row_sums.data(), 1, query_values[row.indices[i]],
                                                   row.values[i]);
        }
        for (std::size_t sum = 0; sum < row_sums.size(); ++sum) sums[sum * stride] += row_sums[sum];
        ++sums;
      }
    });
    for (const Entry entry : query.get_entries()) query_columns_.erase(entry.index);
  }

  std::tuple<std::vector<float>, std::vector<double>> slots_;  // by rank; all 0 between calls
  std::vector<Index> ranks_;
  IndexBitset query_columns_;        // empty between calls
  std::vector<float> query_values_;  // by column; valid for `query_columns_`
  std::vector<Index> positions_;
};

}  // namespace cfcomm::detail
