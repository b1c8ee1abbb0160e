#pragma once

// The untemplated implementation of `run_experiment`.

#include <vector>

#include <cfcomm/data/rating_matrix.hpp>
#include <cfcomm/experiment/options.hpp>
#include <cfcomm/experiment/results.hpp>

namespace cfcomm::detail {

void validate_experiment(const ExperimentOptions& options, const RatingMatrix& train);

/// `train_indices` maps each user and item of `test` to its index in `train`, or beyond them if unknown.
Experiment run_indexed_experiment(const RatingMatrix& train, const RatingMatrix& test,
                                  const BySide<std::vector<Index>>& train_indices,
                                  const ExperimentOptions& options, const Execution& execution);

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/experiment/detail/entry_points-inl.hpp>
#endif
