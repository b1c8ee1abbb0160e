#pragma once

#include <cfcomm/presets/pipelines.hpp>

namespace cfcomm::presets {

CFCOMM_INLINE Pipeline paper() {
  return {SimilarityGraph{similarity::Pearson{}, {.neighbours = unlimited}}, Louvain{{.seed = 1}},
          LinkPredictor{link::Jaccard{}, {.keep = Fraction{0.2}}},
          TransitiveWeighter{weight::ProductOfMeans{}},
          UserKNNPredictor{rule::WeightedMean{}, {.k = unlimited}}};
}

CFCOMM_INLINE Pipeline textbook(Side side) {
  return {SimilarityGraph{similarity::Pearson{}},
          KNNPredictor{side, rule::Centred{}, {.among = Among::everyone}}};
}

}  // namespace cfcomm::presets
