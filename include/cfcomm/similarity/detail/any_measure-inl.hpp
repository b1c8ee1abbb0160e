#pragma once

#include <memory>
#include <utility>

#include <cfcomm/similarity/any_measure.hpp>

namespace cfcomm {

CFCOMM_INLINE AnyMeasure::AnyMeasure() : AnyMeasure(similarity::Pearson{}) {}

// Not inlined, so that it is compiled once rather than once per measure.
[[gnu::noinline]] CFCOMM_INLINE AnyMeasure::AnyMeasure(std::unique_ptr<const detail::RowMeasure> row_measure,
                                                       PolicyRecord record, detail::MeasureTraits traits)
    : row_measure_(std::move(row_measure)), record_(std::move(record)), traits_(traits) {}

#ifdef CFCOMM_COMPILED
template PolicyRegistry<AnyMeasure> builtin_measures();
#endif

}  // namespace cfcomm
