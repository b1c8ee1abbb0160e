#pragma once

#include <span>
#include <vector>

#include <cfcomm/core/detail/row_truncator.hpp>
#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/core/workspace.hpp>
#include <cfcomm/predict/attributes/options.hpp>
#include <cfcomm/predict/training.hpp>

namespace cfcomm::detail {

/// An inverted index for the TF-IDF cosine between sets of attributes.
///
/// Each posting list is ordered by descending entry count, and a search reads only its start. Candidates
/// found there are scored exactly, so a frequent attribute costs a bounded time and still counts.
class AttributeIndex {
 public:
  /// The number of nodes that a search reads per attribute, at least.
  static constexpr Index min_posting_limit = 1024;

  AttributeIndex(const Training& training, const AttributeOptions& options);

  /// Sets `row` to the `count` nodes with entries that are most similar to `attributes`, sorted by index.
  /// Ties go to the node with more entries. `self` is excluded. The values are the cosines after
  /// `similarity_exponent` and `rank_exponent`, and `count` is at most `neighbours`.
  void find_neighbours(std::span<const Index> attributes, Index self, Index count, Workspace& workspace,
                       std::vector<Entry>& row) const;

  /// Sets `row` to the similarities of all candidates, with or without entries, in any order.
  void find_similar(std::span<const Index> attributes, Workspace& workspace, std::vector<Entry>& row) const;

  /// The attributes of `node` that are among the ascending `attributes`, with their shares of the cosine.
  std::vector<Entry> find_shared(std::span<const Index> attributes, Index node) const;

 private:
  struct Scratch {
    SparseAccumulator<float> sums;     // by rank
    SparseAccumulator<float> squares;  // of the query, by attribute
    RowTruncator truncator;
  };

  float compute_inverse_norm(std::span<const Index> attributes) const;
  void search(std::span<const Index> attributes, Index self, Index rank_limit, Index count,
              Index posting_limit, Workspace& workspace, std::vector<Entry>& row) const;

  AttributeTable table_;
  float exponent_;
  std::vector<float> position_factors_;  // by position among the neighbours
  std::vector<float> squares_;           // of each attribute's weight
  std::vector<Index> nodes_;             // by rank: by descending entry count
  std::vector<float> inverse_norms_;     // by rank
  SparseRows postings_;                  // the ranks of each attribute's nodes
  Index rated_count_ = 0;                // the nodes with entries, whose ranks come first
};

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/attributes/detail/attribute_index-inl.hpp>
#endif
