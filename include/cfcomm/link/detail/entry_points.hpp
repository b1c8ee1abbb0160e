#pragma once

// The untemplated implementations of the members of `LinkPredictor` and `TransitiveWeighter`.

#include <span>
#include <utility>
#include <vector>

#include <cfcomm/link/any_policy.hpp>
#include <cfcomm/link/links.hpp>

namespace cfcomm::detail {

Links predict_links(const Graph& graph, const Partition& partition, const AnyLinkScore& score,
                    const AnyLinkWeight& weight, const LinkOptions& options, const ExclusionCallback& exclude,
                    std::span<const Index> degrees, const Execution& execution);

Graph score_all_candidates(const Graph& graph, const Partition& partition, const AnyLinkScore& score,
                           const Execution& execution);

std::vector<float> compute_pair_weights(const Graph& graph, const Partition& partition,
                                        const AnyLinkWeight& weight,
                                        std::span<const std::pair<Index, Index>> pairs,
                                        const Execution& execution);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/link/detail/entry_points-inl.hpp>
#endif
