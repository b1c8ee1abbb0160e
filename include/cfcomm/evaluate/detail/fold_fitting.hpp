#pragma once

#include <concepts>

#include <cfcomm/model/blend.hpp>

namespace cfcomm::detail {

/// Fits an estimator or a function to `train`. Returns a `Model` for `Ratings`, an `Engine` for a matrix.
template <class Fit, class Data>
auto fit_fold(const Fit& fit, const Data& train, const Execution& execution) {
  if constexpr (Estimator<Fit> && std::same_as<Data, RatingMatrix>) {
    return fit.fit_engine(train, execution);
  } else if constexpr (std::derived_from<Fit, FitMixin>) {
    return fit.fit(train, execution);
  } else if constexpr (Estimator<Fit>) {
    return Model(train.users(), train.items(),
                 with_resolved_ids(fit, make_any_ids(train)).fit_engine(train.matrix(), execution));
  } else if constexpr (std::invocable<const Fit&, const Data&, const Execution&>) {
    return fit(train, execution);
  } else {
    return fit(train);
  }
}

/// `fitted` is an `Engine` or a `Model`.
template <class Fitted>
const Engine& get_engine(Fitted& fitted) {
  if constexpr (std::same_as<std::remove_const_t<Fitted>, Engine>) {
    return fitted;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass a named model
  } else {
    return fitted.engine();
  }
}

}  // namespace cfcomm::detail
