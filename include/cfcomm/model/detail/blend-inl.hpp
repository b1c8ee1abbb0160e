#pragma once

#include <cfcomm/core/detail/resources.hpp>
#include <cfcomm/model/blend.hpp>
#include <cfcomm/predict/detail/memory_plan.hpp>

namespace cfcomm {

CFCOMM_INLINE Engine Blend::fit_engine(const RatingMatrix& ratings, const Execution& execution) const {
  // Engine checks these too, but only after the expensive work.
  prior.check();
  for (const BlendTerm& part : parts) part.weights.check();
  std::vector<MemoryEstimate> estimates;
  estimates.reserve(parts.size());
  for (const BlendTerm& part : parts) estimates.push_back(part.estimate_memory(ratings));
  const Execution planned = detail::plan_fit(ratings, estimates, execution);

  const Training training(Profiles(ratings, biases, planned), attributes, planned);
  std::vector<WeightedTerm> terms;
  terms.reserve(parts.size());
  std::vector<const Term*> previous;
  for (const BlendTerm& part : parts) {
    const auto fitted = std::span(estimates).first(terms.size());
    terms.push_back(part.fit(training, detail::deduct_retained_memory(ratings, fitted, planned), previous));
    if (execution.memory_limit != 0) detail::release_free_memory();
    previous.push_back(terms.back().term.get());
  }
  return {training, std::move(terms), prior, item_similarity, tasks, planned};
}

}  // namespace cfcomm
