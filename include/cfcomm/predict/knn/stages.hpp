#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <variant>

#include <cfcomm/community/detail/preconditions.hpp>
#include <cfcomm/community/louvain.hpp>
#include <cfcomm/link/link_predictor.hpp>
#include <cfcomm/predict/any_ids.hpp>
#include <cfcomm/predict/knn/knn_predictor.hpp>
#include <cfcomm/predict/knn/known_links.hpp>
#include <cfcomm/similarity/similarity_graph.hpp>

namespace cfcomm {

/// A type-erased `CommunityDetector`.
class AnyCommunities {
 public:
  /// Stores a copy of `detector`.
  template <class Detector>
    requires(!std::same_as<Detector, AnyCommunities>) && CommunityDetector<Detector>
  AnyCommunities(Detector detector) : record_(detail::make_policy_record(detector)) {
    if constexpr (!std::same_as<Detector, NoCommunities>) {
      detect_ = [detector](const Graph& graph, const Execution& execution) {
        return detector.detect(graph, execution);
      };
    }
  }

  /// False for `NoCommunities`.
  bool is_enabled() const { return static_cast<bool>(detect_); }

  /// The communities of an undirected graph.
  /// @throws Error if the detector returns a partition of another size.
  Partition detect(const Graph& graph, const Execution& execution = {}) const {
    Partition partition = is_enabled() ? detect_(graph, execution) : Partition::whole(graph.size());
    detail::require_same_nodes(graph, partition, "communities");
    return partition;
  }

  /// The detector's name and parameters.
  const PolicyRecord& record() const { return record_; }

 private:
  PolicyRecord record_;
  std::function<Partition(const Graph&, const Execution&)> detect_;
};

/// The registry of the built-in community detectors.
template <class Any = AnyCommunities>
PolicyRegistry<Any> builtin_communities() {
  return PolicyRegistry<Any>("community method", Louvain{}, NoCommunities{});
}

/// The type-erased stages of a `Pipeline`. Each can be assigned a stage with any policy.
struct Stages {
  /// A `SimilarityGraph`, or `KnownLinks`.
  std::variant<SimilarityGraph<AnyMeasure>, KnownLinks> graph;
  /// `Louvain`, `NoCommunities`, or any `CommunityDetector`.
  AnyCommunities communities;
  /// A `LinkPredictor`; empty for `NoLinks`.
  std::optional<LinkPredictor<AnyLinkScore>> links;
  /// Computes the weights of the predicted links.
  TransitiveWeighter<AnyLinkWeight> weighter;
  /// A `UserKNNPredictor` or an `ItemKNNPredictor`, which also sets the side of all stages.
  KNNPredictor predictor;
  /// At least 1: community detection and link prediction use each node's top `backbone` edges.
  Index backbone = unlimited;

  /// The first stage if it is a `SimilarityGraph`, else null.
  const SimilarityGraph<AnyMeasure>* similarity() const {
    return std::get_if<SimilarityGraph<AnyMeasure>>(&graph);
  }

  /// Null unless `links` has a `CommunityLinkScore`; for use by the library.
  const detail::CommunityLinkMethod* community_link_method() const {
    return links ? links->score().community_method() : nullptr;
  }

  /// Converts `KnownLinks`, if they are the first stage, to the indices of `ids`.
  void resolve_ids(const AnyIds& ids) {
    if (auto* const known = std::get_if<KnownLinks>(&graph)) known->resolve_ids(ids[predictor.side]);
  }

  /// @throws OptionError if `backbone` or an option of the predictor is outside its range.
  void check() const {
    predictor.options.check();
    detail::require_option(backbone >= 1, "backbone", "pipeline: backbone must be at least 1, got {}",
                           backbone);
  }
};

}  // namespace cfcomm
