#pragma once

#include <utility>

#include <cfcomm/presets/tune.hpp>

namespace cfcomm {

template <class Measure>
SearchSpace default_space(Objective objective, bool vary_graph) {
  namespace s = similarity;
  const auto get_similarity = [](const Pipeline& pipeline) -> const SimilarityGraph<Measure>& {
    detail::require_option(pipeline.similarity() != nullptr, "space",
                           "tune: space varies the similarity stage, but the pipeline has KnownLinks");
    return *pipeline.similarity();
  };
  const auto set_measure = [=](Pipeline& pipeline, const Measure& measure) {
    pipeline.graph = SimilarityGraph<Measure>(measure, get_similarity(pipeline).options());
  };
  const auto make_similarity_setter = [=](auto SimilarityOptions::* field) {
    return [=](Pipeline& pipeline, auto value) {
      SimilarityOptions options = get_similarity(pipeline).options();
      options.*field = value;
      pipeline.graph = SimilarityGraph<Measure>(get_similarity(pipeline).measure(), options);
    };
  };
  const auto make_knn_setter = [](auto KNNOptions::* field) {
    return [field](Pipeline& pipeline, auto value) { pipeline.predictor.options.*field = value; };
  };
  const auto set_neighbours = make_similarity_setter(&SimilarityOptions::neighbours);
  const Dimension shrinkage =
      vary<double>("shrinkage", {0, 10, 100}, make_similarity_setter(&SimilarityOptions::shrinkage));

  SearchSpace space;
  const auto add_graph_dimension = [&](Dimension dimension) {
    if (vary_graph) space.push_back(std::move(dimension));
  };
  add_graph_dimension(vary("side", {Side::item, Side::user},
                           [](Pipeline& pipeline, Side side) { pipeline.predictor.side = side; }));
  if (objective == Objective::ndcg) {
    add_graph_dimension(vary<Measure>(
        "similarity",
        {s::GainCosine{}, s::ChosenTogether{}, s::SharedTaste{}, s::RP3beta{}, s::Jaccard{}, s::BM25{}},
        set_measure));
    add_graph_dimension(vary<Index>("neighbours", {100, 20, 50, 200, 400}, set_neighbours));
    add_graph_dimension(shrinkage);
  } else {
    space.push_back(vary<double>("bias-regularisation", {5, 2, 10, 25}, [](Pipeline& pipeline, double value) {
      pipeline.biases.user_regularisation = pipeline.biases.item_regularisation = value;
    }));
    add_graph_dimension(vary<Measure>("similarity",
                                      {s::ResidualCosine{}, s::PearsonBaseline{}, s::Pearson{},
                                       s::AdjustedCosine{}, s::Cosine{}, s::MeanSquaredDifference{}},
                                      set_measure));
    space.push_back(
        vary<double>("damping", {0.3, 0, 0.03, 0.1, 1, 3}, make_knn_setter(&KNNOptions::damping)));
    add_graph_dimension(vary<Index>("neighbours", {400, 50, 150}, set_neighbours));
    add_graph_dimension(shrinkage);
    space.push_back(vary<Index>("k", {40, 10, 20, 100}, make_knn_setter(&KNNOptions::k)));
    space.push_back(
        vary<AnyRule>("rule", {rule::Baseline{}, rule::Centred{}, rule::ZScore{}, rule::WeightedMean{}},
                      [](Pipeline& pipeline, const AnyRule& value) { pipeline.predictor.rule = value; }));
  }
  space.push_back(vary<Index>("links", {0, 10, 50}, [](Pipeline& pipeline, Index count) {
    pipeline.communities = count > 0 ? AnyCommunities(Louvain{}) : NoCommunities{};
    pipeline.links.reset();
    if (count > 0) pipeline.links.emplace(link::Jaccard{}, LinkOptions{.keep = count});
    pipeline.weighter = TransitiveWeighter{weight::RandomWalk{}};
    pipeline.backbone = 25;  // the cost of link prediction is quadratic in it
  }));
  return space;
}

#ifdef CFCOMM_COMPILED
template SearchSpace default_space<AnyMeasure>(Objective, bool);
#endif

}  // namespace cfcomm
