#pragma once

#include <concepts>

#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// The statistics of a node that a link policy receives. Only edges inside the node's community count.
struct Node {
  Index index = no_index;  ///< `no_index` for a fold-in node.
  Index degree = 0;        ///< The number of neighbours.
  double strength = 0;     ///< The sum of the edge weights.
};

/// A two-hop path u - y - v.
struct Path {
  float first = 0;   ///< The weight of the edge u - y; above 0.
  float second = 0;  ///< The weight of the edge y - v; above 0.
  Node via{};        ///< The common neighbour y; its degree is at least 2.
};

/// A policy that scores a candidate link; a higher score ranks first.
///
/// - `finish(sum, path_count, from, to)` returns the score, which must be finite.
/// - `double term(const Path&) const` is optional; `sum` is its sum over the paths between the two nodes.
///   Without it, `sum` equals `path_count` and the paths are not enumerated a second time.
/// - `static constexpr bool ignores_second_step = true` is optional and declares that `term` does not read
///   `Path::second`. `term` is then called once per neighbour instead of once per path.
template <class Score>
concept LinkScore = requires(const Score& score, double sum, Index path_count, const Node& node) {
  { score.finish(sum, path_count, node, node) } -> std::convertible_to<double>;
} && std::copyable<Score>;

/// A policy that computes the similarity that a predicted link represents.
///
/// - `Sums` is an accumulator type, value-initialised for each pair of nodes.
/// - `add(sums, path)` is called for each path between them, in ascending order of the common neighbour.
/// - `finish(sums, path_count, from, to)` returns the weight, which must be finite.
template <class Rule>
concept LinkWeight = std::semiregular<typename Rule::Sums> && std::copyable<Rule> &&
                     requires(const Rule& rule, typename Rule::Sums& sums, const Path& path, Index path_count,
                              const Node& node) {
                       rule.add(sums, path);
                       { rule.finish(sums, path_count, node, node) } -> std::convertible_to<double>;
                     };

}  // namespace cfcomm
