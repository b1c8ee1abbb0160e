#pragma once

#include <any>
#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include <cfcomm/core/graph.hpp>
#include <cfcomm/data/ids.hpp>

namespace cfcomm {

/// A first stage that supplies a given directed graph, such as a trust network, instead of measuring one.
class KnownLinks {
 public:
  /// @param graph Row `u` lists the neighbours of `u`, by the indices of the ratings to be fitted.
  /// @throws Error unless every weight is finite and positive.
  explicit KnownLinks(Graph graph);

  /// As above, but shares `graph`.
  /// @throws Error also if `graph` is null.
  explicit KnownLinks(std::shared_ptr<const Graph> graph);

  /// Links by id. A fit to a `Ratings` matches them to its own ids, which may differ from `ids`.
  /// @param ids The nodes. Links with an end outside them, and self-loops, are dropped.
  /// @param links A range of (from, to) or (from, to, weight), which makes `to` a neighbour of `from`. A
  /// duplicate link keeps its largest weight.
  /// @throws Error unless every weight is finite and positive.
  template <class Id, class Range>
  KnownLinks(const IdMap<Id>& ids, Range&& links)
      : KnownLinks(build_graph(ids.size(), find_edges(ids, links))) {
    find_new_indices_ = [ids](const std::any& any_ids, std::vector<Index>& new_index) {
      const auto* const fitted_ids = std::any_cast<IdMap<Id>>(&any_ids);
      detail::require(fitted_ids != nullptr, {.code = ErrorCode::id_mismatch},
                      "KnownLinks has ids of type {}, but the ratings have another id type",
                      IdTraits<Id>::name());
      for (const Id& id : ids.ids()) new_index.push_back(fitted_ids->find(id));
      return fitted_ids->size();
    };
  }

  /// Converts the links to the indices of `ids`, which holds an `IdMap`. It has no effect if `ids` is empty
  /// or the links were given by index.
  /// @throws Error with `ErrorCode::id_mismatch` if the id types differ.
  void resolve_ids(const std::any& ids);

  /// The links by index.
  const std::shared_ptr<const Graph>& graph() const { return graph_; }

 private:
  template <class Id, class Range>
  static std::vector<Edge> find_edges(const IdMap<Id>& ids, Range& links) {
    std::vector<Edge> edges;
    const auto add_edge = [&](const auto& from, const auto& to, double weight = 1) {
      edges.push_back({ids.find(from), ids.find(to), static_cast<float>(weight)});
    };
    for (const auto& link : links) std::apply(add_edge, link);
    return edges;
  }

  static Graph build_graph(Index node_count, std::span<const Edge> edges);
  static void check_weight(float weight);

  std::shared_ptr<const Graph> graph_;
  // Appends each node's index in the given IdMap, and returns the size of that map.
  std::function<Index(const std::any&, std::vector<Index>&)> find_new_indices_;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/knn/detail/known_links-inl.hpp>
#endif
