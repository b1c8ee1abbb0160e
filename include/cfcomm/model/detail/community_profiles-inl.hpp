#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include <cfcomm/community/partition.hpp>
#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/core/graph.hpp>
#include <cfcomm/model/community_profiles.hpp>

namespace cfcomm {
namespace detail {

inline double compute_cohesion(const Graph& graph, const Partition& partition, Index community) {
  double internal_weight = 0;
  double total_weight = 0;
  for (const Index member : partition.members(community)) {
    for (const auto [neighbour, weight] : graph[member]) {
      total_weight += weight;
      if (partition[neighbour] == community) internal_weight += weight;
    }
  }
  return total_weight > 0 ? internal_weight / total_weight : 0;
}

/// Ranks columns by inside × ln(inside / outside), their term of the Kullback-Leibler divergence between the
/// community and its complement. It is large only for a column that is frequent inside and rare outside.
class TypicalFinder {
 public:
  TypicalFinder(const Training& training, Side side)
      : training_(training), side_(side), column_sums_(training.ratings().count(other(side))) {
    for (Index column = 0; column < column_sums_.size(); ++column) {
      for (const float gain : training.gains(other(side), column).values) column_sums_[column] += gain;
    }
  }

  std::vector<Typical<Index>> find(std::span<const Index> members, const ProfileOptions& options) {
    member_sums_.reset(static_cast<Index>(column_sums_.size()));
    for (const Index member : members) {
      for (const auto [column, gain] : training_.gains(side_, member)) {
        Sum& sum = member_sums_.get_or_insert(column);
        sum.gain += gain;
        sum.positive_count += Index{gain > 0};
      }
    }
    const auto member_count = static_cast<double>(members.size());
    const double node_count = training_.ratings().count(side_);
    const auto describe_column = [&](Index column) {
      const auto [gain, positive_count] = member_sums_[column];
      return Typical<Index>{
          column, positive_count, gain / member_count,
          std::max(column_sums_[column] - gain, 0.0) / std::max(node_count - member_count, 1.0)};
    };
    constexpr double pseudo_count = 0.5;  // keeps the lift finite if no other node has the column
    std::vector<Entry> ranking;
    for (const Index column : member_sums_.get_indices()) {
      const Typical<Index> candidate = describe_column(column);
      const double lift = candidate.inside / (candidate.outside + pseudo_count / node_count);
      if (candidate.fans >= options.min_fans && lift > 1) {
        ranking.push_back({column, static_cast<float>(candidate.inside * std::log(lift))});
      }
    }
    keep_top_k(ranking, options.typical);
    sort_by_value(ranking);
    std::vector<Typical<Index>> typical;
    typical.reserve(ranking.size());
    for (const Entry entry : ranking) typical.push_back(describe_column(entry.index));
    return typical;
  }

 private:
  struct Sum {
    double gain;
    Index positive_count;
  };

  const Training& training_;
  Side side_;
  std::vector<double> column_sums_;
  SparseAccumulator<Sum> member_sums_;
};

}  // namespace detail

CFCOMM_INLINE std::vector<CommunityProfile<Index>> community_profiles(const Engine& engine, Side side,
                                                                      const ProfileOptions& options) {
  const GraphTerm* const term = engine.graph_term(side);
  if (term == nullptr) return {};
  const Partition& partition = term->partition();
  detail::TypicalFinder finder(engine.training(), side);
  std::vector<CommunityProfile<Index>> profiles;
  for (Index community = 0; community < partition.communities(); ++community) {
    const std::span<const Index> members = partition.members(community);
    if (members.size() < options.min_size) continue;
    profiles.push_back({community, static_cast<Index>(members.size()),
                        detail::compute_cohesion(term->graph(), partition, community),
                        finder.find(members, options)});
  }
  std::sort(profiles.begin(), profiles.end(), [](const auto& a, const auto& b) {
    return a.size != b.size ? a.size > b.size : a.community < b.community;
  });
  return profiles;
}

}  // namespace cfcomm
