#pragma once

#include <algorithm>
#include <cmath>

#include <cfcomm/predict/detail/list_builder.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE void ListBuilder::begin_list(const Training& training, Side side,
                                           const CandidateFilter& filter) {
  const AttributeTable& attributes = training.attributes(side);
  const Index candidate_count = training.ratings().count(side);
  require_option(filter.groups == nullptr || filter.groups->node_count() == candidate_count, "groups",
                 "groups must have one node for each of the {} {}s", candidate_count, name_of(side));
  groups_.reset(filter.groups != nullptr ? *filter.groups : attributes, filter.group_by,
                filter.max_per_group);
  if (filter.diversity > 0) similarity_.reset(get_diversity_features(training, side));
  has_superset_ = false;
  if (filter.attributes == nullptr) return;

  has_attributes_.reset(*filter.attributes, attributes);
  // With m matches among n candidates, a predicate is tested about count × n / m times, and an allow list
  // takes m steps.
  constexpr double steps_per_test = 32;
  const double max_size = std::sqrt(steps_per_test * filter.count * candidate_count);
  has_superset_ =
      !filter.allow && has_attributes_.collect_superset(static_cast<std::size_t>(max_size), superset_);
}

CFCOMM_INLINE const std::vector<Entry>& ListBuilder::rank(const RankingRequest& request,
                                                          const CandidateFilter& filter, Index count) {
  const bool is_greedy = filter.max_per_group != unlimited || filter.diversity > 0;
  if (!is_greedy && filter.attributes == nullptr) return ranker_.rank(request, filter, count);

  if (has_superset_ && superset_.empty()) {
    groups_.require_known_kind();
    entries_.clear();
    return entries_;
  }
  CandidateFilter narrowed = filter;
  if (has_superset_) narrowed.allow = superset_;
  narrowed.accept = [this, &filter](Index candidate) {
    if (const Index group = groups_.find_full_group(candidate); group != no_index) {
      ranker_.exclude(groups_.count_rejection(group));
      return false;
    }
    return (filter.attributes == nullptr || has_attributes_(candidate)) &&
           (!filter.accept || filter.accept(candidate));
  };
  if (!is_greedy) return ranker_.rank(request, narrowed, count);

  ranker_.begin_batches(request, narrowed);
  select_greedily(request, narrowed, count);
  ranker_.end_batches(request);
  groups_.require_known_kind();
  return entries_;
}

CFCOMM_INLINE void ListBuilder::select_greedily(const RankingRequest& request, CandidateFilter& filter,
                                                Index count) {
  // A batch costs a pass over the scores. It omits the full groups, so a cap needs no larger later batches.
  const std::size_t growth = filter.diversity > 0 ? 8 : 1;
  std::size_t batch_size = std::size_t{count} * std::max<std::size_t>(growth, 3);
  bool has_more_batches = true;
  std::span<const Entry> batch;
  double top_score = 0;
  double last_relevance = 0;  // bounds every candidate that has not entered the heap
  heap_.clear();
  entries_.clear();
  while (entries_.size() < count) {
    const bool has_input = !batch.empty() || has_more_batches;
    if (!heap_.empty() && (!has_input || heap_.front().bound >= last_relevance)) {
      process_top_candidate(filter.diversity);
    } else if (!batch.empty()) {
      top_score = std::max<double>(top_score, batch.front().value);
      last_relevance = (1 - filter.diversity) * batch.front().value / top_score;
      push_candidate({batch.front(), last_relevance, last_relevance, 0});
      batch = batch.subspan(1);
    } else if (has_more_batches) {
      restrict_if_mostly_full(request, filter);
      batch = ranker_.select_batch(request, filter, batch_size);
      has_more_batches = batch.size() == batch_size;
      batch_size *= growth;
    } else {
      break;
    }
  }
}

// If few candidates are outside the full groups, each batch and each padding would reject all the others.
CFCOMM_INLINE void ListBuilder::restrict_if_mostly_full(const RankingRequest& request,
                                                        CandidateFilter& filter) {
  constexpr Offset max_eligible_per_entry = 16;
  const Offset full_count = groups_.full_member_count();
  if (filter.allow || full_count == 0 ||
      full_count + max_eligible_per_entry * filter.count < request.candidates.size())
    return;
  groups_.collect_eligible_nodes(superset_);
  has_superset_ = true;
  filter.allow = superset_;
}

CFCOMM_INLINE void ListBuilder::process_top_candidate(double diversity) {
  std::pop_heap(heap_.begin(), heap_.end(), has_lower_priority);
  Candidate top = heap_.back();
  heap_.pop_back();
  const Index index = top.entry.index;
  if (groups_.find_full_group(index) != no_index) return;
  if (diversity > 0 && top.compared_count < similarity_.size()) {
    const double similarity = similarity_.find_max_similarity(index, top.compared_count);
    top.bound = std::min(top.bound, top.relevance - diversity * similarity);
    top.compared_count = similarity_.size();
    return push_candidate(top);
  }
  entries_.push_back(top.entry);
  groups_.add(index);
  if (diversity > 0) similarity_.add(index);
}

CFCOMM_INLINE void ListBuilder::push_candidate(const Candidate& candidate) {
  heap_.push_back(candidate);
  std::push_heap(heap_.begin(), heap_.end(), has_lower_priority);
}

CFCOMM_INLINE bool ListBuilder::has_lower_priority(const Candidate& a, const Candidate& b) {
  return a.bound != b.bound ? a.bound < b.bound : ByValueDescending{}(b.entry, a.entry);
}

}  // namespace cfcomm::detail
