#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/predict/interpolation/detail/profile_sum.hpp>

namespace cfcomm::detail {

/// An inverted index of some query profiles. It gives their dot products with another profile in time
/// proportional to that profile's length plus the number of shared entries.
class QueryIndex {
 public:
  struct Query {
    Row residuals;
    Lanes scale;
  };

  /// Indexes `queries`, in O(their entries), whose number must fit an `Index`.
  void assign(std::span<const Query> queries, Index column_count) {
    ranges_.reset(column_count);
    dot_products_.reset(static_cast<Index>(queries.size()));
    for (const Query& query : queries) {
      for (const Index column : query.residuals.indices) ++ranges_.get_or_insert(column).end;
    }
    Index posting_count = 0;
    for (const Index column : ranges_.get_indices()) {
      Range& range = ranges_.get_or_insert(column);
      range.begin = posting_count;
      posting_count += std::exchange(range.end, posting_count);
    }
    Posting* const postings = ensure_size(postings_, posting_count);
    for (Index query = 0; query < queries.size(); ++query) {
      for (const auto [column, residual] : queries[query].residuals) {
        postings[ranges_.get_or_insert(column).end++] = {queries[query].scale * Lanes{residual, 1}, query};
      }
    }
  }

  /// Returns the scaled dot product of `profile` with each query that shares a column with it. The addends
  /// are summed by ascending column. The result is valid until the next call.
  const SparseAccumulator<Lanes>& multiply(Row profile) {
    // Most columns are in no query, and a branch on that is unpredictable.
    Index* const shared_positions = ensure_size(shared_positions_, profile.size());
    Index shared_count = 0;
    for (Index position = 0; position < profile.size(); ++position) {
      shared_positions[shared_count] = position;
      shared_count += Index{ranges_.contains(profile.indices[position])};
    }
    dot_products_.clear();
    for (const Index position : std::span(shared_positions, shared_count)) {
      const auto [column, residual] = profile[position];
      const auto [begin, end] = ranges_[column];
      for (const Posting& posting : std::span(postings_).subspan(begin, end - begin)) {
        dot_products_.get_or_insert(posting.query) += posting.weight * Lanes{residual, 1};
      }
    }
    return dot_products_;
  }

 private:
  struct Range {
    Index begin = 0;
    Index end = 0;
  };

  struct Posting {
    Lanes weight;
    Index query;
  };

  SparseAccumulator<Range> ranges_;  // of `postings_`, by column
  std::vector<Posting> postings_;
  SparseAccumulator<Lanes> dot_products_;  // by query
  std::vector<Index> shared_positions_;
};

}  // namespace cfcomm::detail
