#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/predict/training.hpp>

// The similarity by which lists are diversified and their diversity is measured: the binary cosine of two
// feature sets.
namespace cfcomm::detail {

/// A row of features per user or item: its attributes if that side has any, and otherwise its entries.
inline const SparseRows& get_diversity_features(const Training& training, Side side) {
  const AttributeTable& attributes = training.attributes(side);
  return attributes.empty() ? training.ratings().seen(side) : attributes.by_node();
}

inline double compute_binary_cosine(std::size_t common_count, std::size_t first_size,
                                    std::size_t second_size) {
  if (common_count == 0) return 0;
  return static_cast<double>(common_count) /
         std::sqrt(static_cast<double>(first_size) * static_cast<double>(second_size));
}

/// An inverted index of the features of a growing list.
class ListSimilarity {
 public:
  /// Starts an empty list. `features` must outlive it.
  void reset(const SparseRows& features) {
    features_ = &features;
    heads_.reset(features.columns());
    postings_.assign(1, {});
    sizes_.clear();
  }

  Index size() const { return static_cast<Index>(sizes_.size()); }

  void add(Index node) {
    for (const Index feature : (*features_)[node].indices) {
      std::size_t& head = heads_.get_or_insert(feature);
      postings_.push_back({head, size() + 1});
      head = postings_.size() - 1;
    }
    sizes_.push_back((*features_)[node].size());
  }

  /// The largest similarity of `node` to the entries from position `first` on, in O(its features + matches).
  double find_max_similarity(Index node, Index first) {
    const std::span<const Index> features = (*features_)[node].indices;
    common_counts_.assign(size() - first, 0);
    for (const Index feature : features) {
      for (std::size_t i = heads_[feature]; postings_[i].rank > first; i = postings_[i].next)
        ++common_counts_[postings_[i].rank - first - 1];
    }
    double max = 0;
    for (Index i = first; i < size(); ++i)
      max = std::max(max, compute_binary_cosine(common_counts_[i - first], features.size(), sizes_[i]));
    return max;
  }

 private:
  /// A node of a feature's linked list, which is in descending order of rank and ends at `postings_[0]`.
  struct Posting {
    std::size_t next = 0;
    Index rank = 0;  // the position in the list, from 1
  };

  const SparseRows* features_ = nullptr;
  SparseAccumulator<std::size_t> heads_;  // by feature
  std::vector<Posting> postings_;
  std::vector<Index> sizes_;  // the feature count of each entry
  std::vector<Index> common_counts_;
};

}  // namespace cfcomm::detail
