#pragma once

#include <cfcomm/community/partition.hpp>

namespace cfcomm {

/// Builds the backbone: the undirected graph in which link prediction enumerates two-hop paths. It holds the
/// positive edges inside communities, without self-loops. Takes O(nodes + edges).
/// @param graph A similarity graph. If it is directed, the union of both directions is used.
/// @param partition The community of each node.
/// @param max_degree At least 1. An edge is kept only if it is among the `max_degree` largest at both
/// endpoints, which bounds the number of two-hop paths by nodes × `max_degree`².
/// @param execution Threads and cancellation.
/// @return The backbone, with the nodes of `graph`.
/// @throws OptionError if `max_degree` is 0.
/// @throws Error if the node counts of `graph` and `partition` differ.
Graph link_backbone(const Graph& graph, const Partition& partition, Index max_degree = unlimited,
                    const Execution& execution = {});

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/link/detail/backbone-inl.hpp>
#endif
