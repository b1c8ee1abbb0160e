#pragma once

// Counts the paper's P: the pairs without a training entry for which some neighbour has a rating.
//
// A user's row of P is the union of the neighbours' rated items, minus the user's own items. It is built as a
// bitset, counted and discarded, so P is never stored. Each neighbour costs one OR per nonzero 64-bit word of
// its ratings.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <cfcomm/core/detail/column_ranges.hpp>
#include <cfcomm/core/detail/simd.hpp>
#include <cfcomm/data/rating_matrix.hpp>

namespace cfcomm::detail {

using Bitset = std::vector<std::uint64_t>;

inline std::size_t count_words(ColumnRange columns) { return (std::size_t{columns.size()} + 63) / 64; }

/// Calls `visit(word, mask)` with the bit position, relative to `columns.begin`, of each column of `row` in
/// range.
template <class Visit>
void for_each_bit(ColumnRange columns, Row row, Visit visit) {
  const auto [begin, end] = columns.find_entries(row);
  for (Index i = begin; i < end; ++i) {
    const Index bit = row.indices[i] - columns.begin;
    visit(bit / 64, std::uint64_t{1} << bit % 64);
  }
}

/// The sparsity pattern of a column range of a matrix, in CSR form over the nonzero words of each row.
class BitsetRows {
 public:
  BitsetRows(const SparseRows& rows, ColumnRange columns) {
    for (Index row = 0; row < rows.rows(); ++row) {
      for_each_bit(columns, rows[row], [&](Index word, std::uint64_t mask) {
        if (words_.size() == offsets_.back() || word_indices_.back() != word) {
          word_indices_.push_back(word);
          words_.push_back(0);
        }
        words_.back() |= mask;
      });
      offsets_.push_back(words_.size());
    }
  }

  void prefetch(Index row) const {
    constexpr std::size_t words_per_cache_line = 8;
    __builtin_prefetch(word_indices_.data() + offsets_[row]);
    __builtin_prefetch(words_.data() + offsets_[row]);
    __builtin_prefetch(words_.data() + std::min<Offset>(offsets_[row] + words_per_cache_line, words_.size()));
  }

  void merge_into(Bitset& bits, Index row) const {
    const Offset end = offsets_[std::size_t{row} + 1];
    for (Offset i = offsets_[row]; i < end; ++i) bits[word_indices_[i]] |= words_[i];
  }

 private:
  std::vector<Offset> offsets_{0};
  std::vector<Index> word_indices_;
  Bitset words_;
};

/// ORs `source` into `target` and returns the population count of `source`. Dispatched at run time, so that
/// it uses the CPU's popcount instruction.
struct MergeAndCount {
  template <std::size_t Bytes>
  [[gnu::always_inline]] static Offset run(std::span<const std::uint64_t> source,
                                           std::span<std::uint64_t> target) {
    Offset count = 0;
    for (std::size_t word = 0; word < source.size(); ++word) {
      count += static_cast<Offset>(std::popcount(source[word]));
      target[word] |= source[word];
    }
    return count;
  }
};

/// The size of P.
struct Reach {
  Offset pairs = 0;
  Index items = 0;  ///< The number of distinct items in P.

  friend bool operator==(const Reach&, const Reach&) = default;
};

/// Counts P one user at a time: call `start`, `add` for each neighbour, then `count`. Each thread uses its
/// own copy; copies share the index of the ratings, and `+=` merges their counts.
class ReachCounter {
 public:
  /// One user's row of P under construction.
  using Reached = Bitset;

  ReachCounter(const RatingMatrix& ratings, const Execution& execution)
      : ReachCounter(ratings, {0, ratings.items()}, execution) {}

  /// Counts only the pairs whose item is in `items`.
  ReachCounter(const RatingMatrix& ratings, ColumnRange items, const Execution& execution)
      : ratings_(ratings),
        items_(items),
        rated_items_(std::make_shared<const BitsetRows>(ratings.rated(Side::user), items)),
        reached_items_(count_words(items)),
        vector_bytes_(get_vector_bytes(execution)) {}

  /// Clears `row`.
  void start(Reached& row) const { row.assign(count_words(items_), 0); }

  /// Adds to `row` the items that `neighbour` has rated.
  void add(Reached& row, Index neighbour) const { rated_items_->merge_into(row, neighbour); }

  /// The same for several neighbours. A separate loop prefetches their items, so that the cache misses
  /// overlap.
  void add(Reached& row, std::span<const Entry> neighbours) const {
    for (const Entry neighbour : neighbours) rated_items_->prefetch(neighbour.index);
    for (const Entry neighbour : neighbours) add(row, neighbour.index);
  }

  /// Removes the items of `user` from `row`, and counts and returns the remaining pairs. Call it once per
  /// user and counter; `row` can then be extended for another counter.
  Offset count(Index user, Reached& row) {
    for_each_bit(items_, ratings_.seen(Side::user)[user],
                 [&](Index word, std::uint64_t mask) { row[word] &= ~mask; });
    const Offset pair_count = dispatch_vectorized<MergeAndCount>(vector_bytes_, row, reached_items_);
    pair_count_ += pair_count;
    return pair_count;
  }

  /// Merges the counts of `other`, which covers the same items and different users.
  ReachCounter& operator+=(const ReachCounter& other) {
    pair_count_ += other.pair_count_;
    MergeAndCount::run<0>(other.reached_items_, reached_items_);
    return *this;
  }

  Reach total() const {
    Reach reach{.pairs = pair_count_};
    for (const std::uint64_t word : reached_items_) reach.items += static_cast<Index>(std::popcount(word));
    return reach;
  }

 private:
  RatingMatrix ratings_;
  ColumnRange items_;
  std::shared_ptr<const BitsetRows> rated_items_;
  Bitset reached_items_;
  Offset pair_count_ = 0;
  std::size_t vector_bytes_;
};

}  // namespace cfcomm::detail
