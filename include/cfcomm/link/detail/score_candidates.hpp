#pragma once

#include <cfcomm/link/detail/two_hop_enumerator.hpp>

namespace cfcomm::detail {

/// Adapts a `LinkScore` and its per-path term to the `LinkWeight` interface.
template <class Score, class GetTerm>
struct TermSumAdaptor {
  using Sums = double;
  const Score& score;
  GetTerm get_term;

  void add(double& sum, const Path& path) const { sum += get_term(path); }
  double finish(double sum, Index path_count, const Node& from, const Node& to) const {
    return score.finish(sum, path_count, from, to);
  }
};

/// Sets `Link::score` of each candidate, enumerating paths only if the score needs them.
template <class Score>
void score_candidates(const Score& score, TwoHopEnumerator& enumerator) {
  [[maybe_unused]] const auto sum_terms = [&]<class GetTerm>(GetTerm get_term) {
    enumerator.fold_paths(&Link::score, TermSumAdaptor<Score, GetTerm>{score, get_term});
  };
  if constexpr (requires { requires Score::ignores_second_step; }) {
    auto* const terms = enumerator.get_node_array<double>();
    for (const Path& hop : enumerator.first_hops())
      terms[hop.via.index] = hop.via.degree > 1 ? score.term(hop) : 0;
    sum_terms([terms](const Path& path) { return terms[path.via.index]; });
  } else if constexpr (requires { score.term(Path{}); }) {
    sum_terms([&](const Path& path) { return score.term(path); });
  } else {
    static_assert(
        !requires(Score& mutable_score) { mutable_score.term(Path{}); },
        "a link score's term() must be const");
    enumerator.assign_field(&Link::score, [&](Index path_count, const Node& from, const Node& to) {
      return score.finish(path_count, path_count, from, to);
    });
  }
}

}  // namespace cfcomm::detail
