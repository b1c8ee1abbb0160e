#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <cfcomm/similarity/measure_inputs.hpp>

// The required members of a measure, and the defaults of its optional members.

namespace cfcomm::detail {

/// Returns the per-row argument of `measure.finish`.
template <class M>
auto describe_row([[maybe_unused]] const M& measure, const Totals& totals) {
  if constexpr (requires { measure.describe(totals); }) {
    return measure.describe(totals);
  } else {
    return totals;
  }
}

template <class M>
using RowDescription = decltype(describe_row(std::declval<const M&>(), Totals{}));

/// A measure that is not type-erased.
template <class M>
concept StaticMeasure =
    requires(const M& measure, const Cell& cell, const Sums& sums, const RowDescription<M>& row) {
      { M::needs } -> std::convertible_to<Needs>;
      { measure.transform(cell) } -> std::convertible_to<double>;
      { measure.finish(sums, row, row) } -> std::convertible_to<double>;
    } && std::is_trivially_copyable_v<RowDescription<M>> && std::copyable<M>;

template <class Member, class Class>
Class* get_declaring_class(Member Class::*);

/// `get_neighbour_factor` describes `finish`, so it is ignored if a derived measure replaces only the latter.
template <class M>
concept HasNeighbourFactor = std::same_as<decltype(get_declaring_class(&M::get_neighbour_factor)),
                                          decltype(get_declaring_class(&M::finish))>;

/// The base of the measures that compare the ratings themselves, and so need no copy or statistics of them.
struct IdentityTransform {
  double transform(const Cell& cell) const { return cell.value; }
};

/// False if a derived measure replaces `transform`.
template <class M>
concept HasIdentityTransform = std::same_as<decltype(&M::transform), decltype(&IdentityTransform::transform)>;

struct MeasureTraits {
  Needs needs;
  bool is_symmetric;
  bool covers_unrated;
  bool reads_biases;
  bool has_identity_transform;
};

template <class M>
inline constexpr MeasureTraits measure_traits{
    .needs = M::needs,
    .is_symmetric = requires { requires M::symmetric; },
    .covers_unrated = requires { requires M::covers_unrated; },
    .reads_biases = !HasIdentityTransform<M> && !requires { requires !M::reads_biases; },
    .has_identity_transform = HasIdentityTransform<M>,
};

/// The type in which sums are accumulated. Variances suffer from cancellation, so they need doubles.
template <Needs needs>
using SumType = std::conditional_t<needs == Needs::moments, double, float>;

}  // namespace cfcomm::detail
