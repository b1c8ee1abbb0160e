#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/data/attribute_table.hpp>
#include <cfcomm/predict/attribute_filter.hpp>
#include <cfcomm/predict/candidate_filter.hpp>

namespace reference {

inline double compute_set_cosine(std::span<const cfcomm::Index> a, std::span<const cfcomm::Index> b) {
  std::vector<cfcomm::Index> common;
  std::ranges::set_intersection(a, b, std::back_inserter(common));
  return common.empty()
             ? 0
             : static_cast<double>(common.size()) / std::sqrt(static_cast<double>(a.size() * b.size()));
}

inline bool matches_filter(const cfcomm::AttributeFilter& filter, const cfcomm::AttributeTable& table,
                           cfcomm::Index node) {
  const auto has_name = [&](const std::string& name) {
    return std::ranges::contains(table.get_attributes(node), table.names().find(name));
  };
  return std::ranges::all_of(filter.all_of, has_name) && std::ranges::none_of(filter.none_of, has_name) &&
         (filter.any_of.empty() || std::ranges::any_of(filter.any_of, has_name));
}

/// Extends `list` from `candidates`, which hold final scores, and examines all of them at every step. It
/// applies the count, the attribute filter, the cap and the diversity of `filter`.
inline void extend_greedily(std::vector<cfcomm::Entry> candidates, const cfcomm::CandidateFilter& filter,
                            const cfcomm::AttributeTable& attributes, const cfcomm::SparseRows& features,
                            std::vector<cfcomm::Entry>& list) {
  using cfcomm::Entry;
  const cfcomm::AttributeTable& groups = filter.groups != nullptr ? *filter.groups : attributes;
  const auto is_ineligible = [&](Entry candidate) {
    for (const cfcomm::Index group : groups.get_attributes(candidate.index)) {
      if (!filter.group_by.empty() && cfcomm::get_attribute_kind(groups.names()[group]) != filter.group_by)
        continue;
      const auto is_member = [&](Entry entry) {
        return groups.by_node()[entry.index].find(group).has_value();
      };
      if (std::ranges::count_if(list, is_member) >= filter.max_per_group) return true;
    }
    return std::ranges::contains(list, candidate.index, &Entry::index) ||
           (filter.attributes != nullptr && !matches_filter(*filter.attributes, attributes, candidate.index));
  };
  std::erase_if(candidates, is_ineligible);
  cfcomm::detail::sort_by_value(candidates);
  const double top_score = candidates.empty() ? 0 : candidates.front().value;
  const auto compute_marginal_relevance = [&](Entry candidate) {
    double similarity = 0;
    for (const Entry entry : filter.diversity > 0 ? std::span(list) : std::span<Entry>())
      similarity = std::max(
          similarity, compute_set_cosine(features[candidate.index].indices, features[entry.index].indices));
    const double relevance = (1 - filter.diversity) * candidate.value / top_score;
    return relevance - filter.diversity * similarity;
  };
  while (list.size() < filter.count && !candidates.empty()) {
    list.push_back(*std::ranges::max_element(candidates, {}, compute_marginal_relevance));
    std::erase_if(candidates, is_ineligible);
  }
}

}  // namespace reference
