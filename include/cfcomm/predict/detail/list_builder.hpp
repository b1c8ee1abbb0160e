#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/predict/detail/attribute_predicate.hpp>
#include <cfcomm/predict/detail/group_counter.hpp>
#include <cfcomm/predict/detail/list_similarity.hpp>
#include <cfcomm/predict/detail/ranker.hpp>

// The conditions on a list that `Ranker` does not apply: attribute filters, caps per group and diversity.
//
// Caps and diversity are defined by a greedy selection over all candidates. Each step takes, of those without
// a full group, the one with the largest maximal marginal relevance (MMR):
//
//   (1 - diversity) × score / top score - diversity × largest similarity to a listed candidate
//
// That value only falls as the list grows, so lazy evaluation is exact: a max-heap holds upper bounds, and
// only its top is brought up to date. Candidates enter the heap in descending order of score, and only while
// their relevance alone could beat its top. They come from `Ranker` in batches, for which the
// rows are summed once.
namespace cfcomm::detail {

/// Builds one list from one or more requests, such as the scores of a model and then its padding.
class ListBuilder {
 public:
  /// Starts a list of users or items. `training` and the referents of `filter` must outlive it.
  /// @throws OptionError If `filter` names an unknown attribute.
  void begin_list(const Training& training, Side side, const CandidateFilter& filter);

  /// The next at most `count` entries of the list, which are valid until the next call. `request` must
  /// exclude the earlier entries.
  /// @throws OptionError If `filter.group_by` is an unknown kind.
  const std::vector<Entry>& rank(const RankingRequest& request, const CandidateFilter& filter, Index count);

 private:
  struct Candidate {
    Entry entry;
    double relevance;
    double bound;          // of its marginal relevance; exact if `compared_count` is the length of the list
    Index compared_count;  // the listed candidates that `bound` accounts for
  };

  void select_greedily(const RankingRequest& request, CandidateFilter& filter, Index count);
  void restrict_if_mostly_full(const RankingRequest& request, CandidateFilter& filter);
  void process_top_candidate(double diversity);
  void push_candidate(const Candidate& candidate);
  static bool has_lower_priority(const Candidate& a, const Candidate& b);

  Ranker ranker_;
  AttributePredicate has_attributes_;
  bool has_superset_ = false;
  std::vector<Index> superset_;  // of the eligible candidates
  GroupCounter groups_;
  ListSimilarity similarity_;
  std::vector<Candidate> heap_;
  std::vector<Entry> entries_;
};

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/detail/list_builder-inl.hpp>
#endif
