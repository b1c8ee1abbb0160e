#pragma once

#include <memory>
#include <optional>
#include <utility>

#include <cfcomm/model/blend.hpp>
#include <cfcomm/predict/knn/stages.hpp>

namespace cfcomm {

/// An estimator of one kNN term on one side: a similarity graph, communities, predicted links, and a
/// predictor over the result. It estimates no settings. Its stages are public, so a preset can be changed
/// before a fit.
class Pipeline : public Stages, public FitMixin {
 public:
  /// A `SimilarityGraph` with any measure, or `KnownLinks`.
  using GraphStage = decltype(Stages::graph);

  /// All five stages, in the order in which they run.
  template <class Score, class Rule>
  Pipeline(GraphStage graph_stage, AnyCommunities community_stage, const LinkPredictor<Score>& link_stage,
           const TransitiveWeighter<Rule>& weight_stage, KNNPredictor predictor_stage)
      : Stages{std::move(graph_stage), std::move(community_stage), LinkPredictor<AnyLinkScore>(link_stage),
               weight_stage, std::move(predictor_stage)} {}

  /// Without link prediction. The weighter is stored, and is used only if `links` is assigned later.
  template <class Rule>
  Pipeline(GraphStage graph_stage, AnyCommunities community_stage, NoLinks /*link_stage*/,
           const TransitiveWeighter<Rule>& weight_stage, KNNPredictor predictor_stage)
      : Stages{std::move(graph_stage), std::move(community_stage), std::nullopt, weight_stage,
               std::move(predictor_stage)} {}

  /// With communities, but without link prediction.
  Pipeline(GraphStage graph_stage, AnyCommunities community_stage, NoLinks link_stage,
           KNNPredictor predictor_stage);

  /// Plain kNN.
  Pipeline(GraphStage graph_stage, KNNPredictor predictor_stage);

  /// Fits the model by index: the biases, then the term.
  Engine fit_engine(const RatingMatrix& ratings, const Execution& execution = {}) const;

  /// Fits the term, for a `Blend` or an `Engine`.
  /// @param training The ratings.
  /// @param execution The resources to use.
  /// @param previous Terms that were fitted on the same `training` object. The outputs of a
  /// pipeline's leading stages are reused where those equal this pipeline's.
  /// @throws Error if an option is invalid, or `execution.memory_limit` would be exceeded.
  std::shared_ptr<const Term> fit_term(const Training& training, const Execution& execution = {},
                                       std::span<const Term* const> previous = {}) const;

  /// Fits, in O(ratings), a term that stores no graph and searches for a node's neighbours in each query. It
  /// has no communities or links. Saving it, updating it, or ranking for a query on the other side throws
  /// `ErrorCode::unsupported`, as does this function for `KnownLinks`.
  std::shared_ptr<const Term> fit_lazy_term(const Training& training, const Execution& execution = {}) const;

  /// Returns the approximate memory that `fit_term` takes for `ratings`.
  MemoryEstimate estimate_memory(const RatingMatrix& ratings) const;

  BiasOptions biases{};  ///< The regularisation of the biases, unless the pipeline is part of a `Blend`.
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/model/detail/pipeline-inl.hpp>
#endif
