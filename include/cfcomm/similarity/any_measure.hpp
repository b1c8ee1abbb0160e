#pragma once

#include <concepts>
#include <memory>

#include <cfcomm/core/policy.hpp>
#include <cfcomm/similarity/default_measures.hpp>
#include <cfcomm/similarity/detail/row_measure.hpp>
#include <cfcomm/similarity/measures.hpp>

namespace cfcomm {

/// A type-erased, immutable `Measure`, for selection at run time. It is as fast as the measure that it holds.
class AnyMeasure {
 public:
  /// Holds `similarity::Pearson`.
  AnyMeasure();

  /// Holds a copy of `measure`.
  /// @throws OptionError if `measure.check()` does.
  template <class M>
    requires(!std::same_as<M, AnyMeasure> && Measure<M>)
  AnyMeasure(const M& measure)
      : AnyMeasure(std::make_unique<detail::RowMeasureAdaptor<M>>(measure),
                   detail::make_policy_record(measure), detail::measure_traits<M>) {
    if constexpr (requires { measure.check(); }) measure.check();
  }

  /// Returns the measure's name and parameters.
  const PolicyRecord& record() const { return record_; }
  /// Returns the sums that the measure reads.
  Needs needs() const { return traits_.needs; }
  /// Returns whether the measure promises that sim(a, b) = sim(b, a).
  bool symmetric() const { return traits_.is_symmetric; }
  /// Returns whether the measure includes the entries that are seen but unrated.
  bool covers_unrated() const { return traits_.covers_unrated; }
  /// Returns whether the measure may read residuals or biases.
  bool reads_biases() const { return traits_.reads_biases; }
  /// Returns whether the measure compares the ratings themselves, and so reads no statistics.
  bool has_identity_transform() const { return traits_.has_identity_transform; }
  /// Returns the internal interface that the kernels call.
  const detail::RowMeasure& get_row_measure() const { return *row_measure_; }

 private:
  AnyMeasure(std::unique_ptr<const detail::RowMeasure> row_measure, PolicyRecord record,
             detail::MeasureTraits traits);

  std::shared_ptr<const detail::RowMeasure> row_measure_;
  PolicyRecord record_;
  detail::MeasureTraits traits_;
};

/// Returns a registry of the built-in measures. It is a template so that only its callers compile them all.
template <class Any = AnyMeasure>
PolicyRegistry<Any> builtin_measures() {
  using namespace similarity;
  return PolicyRegistry<Any>("similarity measure", Pearson{}, PearsonWholeMeans{}, PearsonBaseline{},
                             Cosine{}, CoratedCosine{}, AdjustedCosine{}, GainCosine{}, AsymmetricCosine{},
                             MeanSquaredDifference{}, Jaccard{}, RP3beta{}, BM25{}, SharedTaste{},
                             ChosenTogether{}, ResidualCosine{});
}

#ifdef CFCOMM_COMPILED
/// @cond
extern template PolicyRegistry<AnyMeasure> builtin_measures();
/// @endcond
#endif

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/similarity/detail/any_measure-inl.hpp>
#endif
