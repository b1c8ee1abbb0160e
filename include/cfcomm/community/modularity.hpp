#pragma once

#include <cfcomm/community/partition.hpp>

namespace cfcomm {

/// Computes Newman's modularity, Q = 1/2m Σ [A_uv − γ k_u k_v / 2m] δ(c_u, c_v), in O(nodes + edges).
/// @param graph An undirected graph. Only positive weights count, and a self-loop counts twice.
/// @param partition The community of each node of `graph`.
/// @param resolution γ; finite and above 0.
/// @return Q, or 0 if the graph has no positive weight.
/// @throws OptionError if `resolution` is out of range.
/// @throws Error if the graph is directed or its node count differs from the partition's.
double modularity(const Graph& graph, const Partition& partition, double resolution = 1);

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/community/detail/modularity-inl.hpp>
#endif
