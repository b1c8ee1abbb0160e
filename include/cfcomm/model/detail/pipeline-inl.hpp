#pragma once

#include <array>
#include <utility>

#include <cfcomm/model/pipeline.hpp>
#include <cfcomm/predict/knn/detail/knn_memory.hpp>
#include <cfcomm/predict/knn/detail/knn_term.hpp>

namespace cfcomm {

CFCOMM_INLINE Pipeline::Pipeline(GraphStage graph_stage, AnyCommunities community_stage, NoLinks link_stage,
                                 KNNPredictor predictor_stage)
    : Pipeline(std::move(graph_stage), std::move(community_stage), link_stage, TransitiveWeighter<>{},
               std::move(predictor_stage)) {}

CFCOMM_INLINE Pipeline::Pipeline(GraphStage graph_stage, KNNPredictor predictor_stage)
    : Pipeline(std::move(graph_stage), NoCommunities{}, NoLinks{}, std::move(predictor_stage)) {}

CFCOMM_INLINE Engine Pipeline::fit_engine(const RatingMatrix& ratings, const Execution& execution) const {
  const Execution planned = detail::plan_fit(ratings, std::array{estimate_memory(ratings)}, execution);
  const Training training(ratings, biases, planned);
  return {training, {{fit_term(training, detail::deduct_retained_memory(ratings, {}, planned))}}};
}

CFCOMM_INLINE MemoryEstimate Pipeline::estimate_memory(const RatingMatrix& ratings) const {
  check();
  return detail::KnnMemoryEstimator(*this, ratings).get_estimate();
}

CFCOMM_INLINE std::shared_ptr<const Term> Pipeline::fit_term(const Training& training,
                                                             const Execution& execution,
                                                             std::span<const Term* const> previous) const {
  return detail::fit_knn_term(*this, training, execution, previous);
}

CFCOMM_INLINE std::shared_ptr<const Term> Pipeline::fit_lazy_term(const Training& training,
                                                                  const Execution& execution) const {
  return detail::fit_lazy_knn_term(*this, training, execution);
}

}  // namespace cfcomm
