#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/similarity/detail/inverted_index.hpp>

namespace cfcomm::detail {

/// A transformed profile, with the choice of kernel for comparing it with the indexed rows.
class QueryRow {
 public:
  Index row = no_index;  ///< Its index, or `no_index` for a fold-in profile.
  Index rank_limit = 0;  ///< The dense kernel compares it with the ranks below this.
  const std::byte* description = nullptr;
  Offset co_rating_count = 0;  ///< The total length of its columns' posting lists.
  bool is_dense = false;       ///< Whether it uses the dense kernel.
  double cost = 0;             ///< The estimated cost of its kernel, in CPU cycles.

  /// Assigns any profile. `postings` is `index.postings` or a subset of it.
  void assign(const InvertedIndex& index, const Postings& postings, const Profile& profile) {
    const Row entries = index.measure.covers_unrated() ? profile.seen : profile.rated;
    require(entries.empty() || entries.indices.back() < postings.get_column_count(),
            "similarity: a profile's indices must be below {}, got {}", postings.get_column_count(),
            entries.empty() ? 0 : entries.indices.back());
    const std::span values(ensure_size(values_, entries.size()), entries.size());
    const Totals totals = index.transform_row(entries, profile.summary, values.data());
    const RowMeasure& measure = index.measure.get_row_measure();
    measure.describe_rows({&totals, 1}, ensure_size(description_, measure.get_description_size()));
    row = profile.index;
    description = description_.data();
    assign_entries(index, postings, {entries.indices, values});
    is_dense = is_dense && index.dense_columns.can_represent(values, index.needs, totals.squares);
  }

  /// Assigns an indexed row, which is already transformed and described.
  void assign(const InvertedIndex& index, const Postings& postings, Index indexed_row) {
    row = indexed_row;
    description = index.get_description(index.rank_by_row[row]);
    assign_entries(index, postings, index.get_transformed_row(row));
  }

  /// Returns the entries in the order in which every kernel adds them: dense columns first.
  std::span<const Entry> get_entries() const { return {entries_.data(), size_}; }
  std::span<const Entry> get_dense_entries() const { return get_entries().first(dense_count_); }
  std::span<const Entry> get_sparse_entries() const { return get_entries().subspan(dense_count_); }

 private:
  // The cost model, in CPU cycles.
  static constexpr double sparse_cost_per_posting = 8;
  static constexpr double dense_cost_per_row = 3;
  static constexpr double dense_cost_per_lane = 1.0 / 16;
  static constexpr double dense_cost_per_posting = 2;  // no list of occupied slots is maintained

  void assign_entries(const InvertedIndex& index, const Postings& postings, Row entries) {
    size_ = entries.size();
    Entry* const first = ensure_size(entries_, 2 * size_ + 1);
    Entry* dense_end = first;
    Entry* sparse_end = first + size_ + 1;
    Offset posting_count = 0;
    Offset sparse_posting_count = 0;
    for (const Entry entry : entries) {  // a stable partition; a branch would be unpredictable
      const auto is_sparse = static_cast<std::size_t>(index.dense_columns.get_slot(entry.index) == no_index);
      const std::size_t length = postings[entry.index].size();
      *dense_end = *sparse_end = entry;
      dense_end += 1 - is_sparse;
      sparse_end += is_sparse;
      posting_count += length;
      sparse_posting_count += length * is_sparse;
    }
    dense_count_ = static_cast<std::size_t>(dense_end - first);
    std::copy(first + size_ + 1, sparse_end, dense_end);

    const double sparse_cost = sparse_cost_per_posting * static_cast<double>(posting_count);
    const double dense_cost =
        index.size() * (dense_cost_per_row + dense_cost_per_lane * static_cast<double>(dense_count_)) +
        dense_cost_per_posting * static_cast<double>(sparse_posting_count);
    rank_limit = index.size();
    co_rating_count = posting_count;
    is_dense = dense_cost < sparse_cost && !index.is_truncated();
    cost = is_dense ? dense_cost : sparse_cost;
  }

  std::vector<Entry> entries_;
  std::size_t size_ = 0;
  std::size_t dense_count_ = 0;
  std::vector<float> values_;
  std::vector<std::byte> description_;
};

}  // namespace cfcomm::detail
