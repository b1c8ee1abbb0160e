#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/core/execution.hpp>
#include <cfcomm/link/links.hpp>

namespace cfcomm::detail {

/// A cutoff is the sort key of the last link that is kept.
using LinkSortKey = LinkCutoff;

inline LinkSortKey make_sort_key(Index source, const Link& link) {
  return {link.score, link.weight, std::min(source, link.to), std::max(source, link.to)};
}

/// The strict total order of `LinkOrder`: true if `a` ranks before `b`.
struct LinkComparator {
  LinkOrder order;

  bool operator()(const LinkSortKey& a, const LinkSortKey& b) const {
    if (a.score != b.score && (order == LinkOrder::score || a.weight == b.weight)) return a.score > b.score;
    if (a.weight != b.weight) return a.weight > b.weight;
    return a.low != b.low ? a.low < b.low : a.high < b.high;
  }
};

inline bool passes_cutoff(const LinkSortKey& key, const LinkCutoff& cutoff, LinkOrder order) {
  return !LinkComparator{order}(cutoff, key);
}

/// Moves the best `count` keys to the front and returns the cutoff that keeps them. 1 ≤ count ≤ keys.size().
inline LinkCutoff find_kth_best(std::span<LinkSortKey> keys, Offset count, LinkOrder order,
                                const Execution& execution) {
  std::uint16_t comparison_count = 0;  // checks for cancellation whenever it wraps around
  const auto compare = [&](const LinkSortKey& a, const LinkSortKey& b) {
    if (++comparison_count == 0) execution.check_stop();
    return LinkComparator{order}(a, b);
  };
  return partition_top_k(keys, count, compare).back();
}

}  // namespace cfcomm::detail
