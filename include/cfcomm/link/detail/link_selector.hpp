#pragma once

#include <span>

#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/link/any_policy.hpp>
#include <cfcomm/link/detail/cutoffs.hpp>

namespace cfcomm::detail {

/// Selects the links among one node's candidates. The secondary sort key is computed only for candidates
/// whose primary key can enter the top-k or pass the cutoff.
struct LinkSelector {
  AnyLinkScore score;
  AnyLinkWeight weight;
  LinkOptions options;

  /// Reduces the enumerator's candidates to the links, sorted by index. `top_k` is scratch memory.
  void select_links(TwoHopEnumerator& enumerator, const LinkCutoff& cutoff, TopK& top_k) const {
    if (enumerator.candidates().empty()) return;
    const LinkOrder order = options.order;
    const bool by_score = order == LinkOrder::score;
    const auto primary_key = by_score ? &Link::score : &Link::weight;
    const Index count = options.keep.count();
    const Index source = enumerator.source().index;
    const bool has_cutoff = cutoff != LinkCutoff{};
    const auto remove_below = [&](float threshold) {
      enumerator.filter_candidates([=](const Link& link) { return link.*primary_key >= threshold; });
    };

    by_score ? score(enumerator) : weight(enumerator);
    if (enumerator.candidates().size() > count) {
      top_k.reset(count);
      for (const Link& link : enumerator.candidates()) top_k.push({link.to, link.*primary_key});
      remove_below(top_k.sorted().back().value);
    }
    if (has_cutoff) remove_below(by_score ? cutoff.score : cutoff.weight);
    by_score ? weight(enumerator) : score(enumerator);

    if (has_cutoff) {
      enumerator.filter_candidates(
          [&](const Link& link) { return passes_cutoff(make_sort_key(source, link), cutoff, order); });
    }
    if (const std::span<Link> links = enumerator.candidates();
        links.size() > count) {  // ties in the primary key
      partition_top_k(links, count, [&](const Link& a, const Link& b) {
        return LinkComparator{order}(make_sort_key(source, a), make_sort_key(source, b));
      });
      enumerator.truncate_candidates(count);
    }
    enumerator.sort_candidates();
  }
};

}  // namespace cfcomm::detail
