#pragma once

#include <cfcomm/data/biases.hpp>

namespace cfcomm {

/// Estimates the bias regularisation by empirical Bayes: on each side, the noise variance divided by the
/// variance of the biases. Uses MacKay's (1992) fixed-point iteration, needs no validation set, and takes
/// O(ratings) time. Above 10 million ratings, it uses a random sample of the users that has about as many.
///
/// @param ratings The training ratings.
/// @param execution Threads and cancellation.
/// @return Regularisation strengths of at least 0.1, which tend to 5 when there are few ratings.
BiasOptions estimate_bias_options(const RatingMatrix& ratings, const Execution& execution = {});

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/estimate/detail/estimate_biases-inl.hpp>
#endif
