#pragma once

#include <concepts>

#include <cfcomm/similarity/detail/measure_traits.hpp>
#include <cfcomm/similarity/measure_inputs.hpp>

namespace cfcomm {

class AnyMeasure;

/// A similarity measure: `AnyMeasure`, or a copyable type with these members:
///
/// - `static constexpr Needs needs`: the fields of `Sums` that `finish` reads.
/// - `double transform(const Cell&) const`: returns the finite value that represents an entry.
/// - `double finish(const Sums&, const Totals& a, const Totals& b) const`: returns sim(a, b). A result that
///   is not finite, such as 0 / 0, is replaced by 0.
///
/// These members are optional:
///
/// - `static constexpr bool covers_unrated = true`: includes the entries that are seen but unrated.
/// - `static constexpr bool symmetric = true`: promises that sim(a, b) and sim(b, a) are bit-identical.
/// - `static constexpr bool reads_biases = false`: skips fitting biases for a `RatingMatrix` argument.
/// - `describe(const Totals&) const`: precomputes a trivially copyable value per row, such as a norm, which
///   `finish` receives instead of the `Totals`.
/// - `double get_neighbour_factor(b) const`, for `Needs::dot`: returns f(b) >= 0, and promises that sim(a, b)
///   is c(a) (Σab f(b))^p with p >= 1 if Σab > 0, and otherwise not positive. A build then calls `finish`
///   only for the candidates with the largest Σab f(b).
/// - `void check() const`: throws `OptionError` for an invalid parameter.
/// - `name` and `parameters()`, as in `NamedPolicy`: allow a model that uses the measure to be saved.
template <class M>
concept Measure = std::same_as<M, AnyMeasure> || detail::StaticMeasure<M>;

}  // namespace cfcomm
