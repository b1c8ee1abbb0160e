#pragma once

#include <cmath>
#include <string_view>
#include <tuple>

#include <cfcomm/similarity/measures.hpp>

// The three measures of `cfcomm::fit`. Each needs only a dot product, and gives a pair with a single common
// column a nonzero but discounted similarity.

namespace cfcomm::similarity {

/// For users: the squared asymmetric cosine of their squared gains. Squaring concentrates the weight on the
/// nearest neighbours.
struct SharedTaste {
  static constexpr std::string_view name = "shared-taste";  ///< The serialized name.
  static constexpr Needs needs = Needs::dot;                ///< Reads Σab.
  static constexpr bool covers_unrated = true;              ///< Includes unrated entries.
  static constexpr bool reads_biases = false;               ///< Needs no fitted biases.
  static constexpr float rarity = 0.25F;  ///< A common column has the weight |column|^−rarity.

  double asymmetry = 0.7;  ///< From 0 to 1: the exponent of b's squared norm; 0.5 gives a cosine.
  double padding = 4;      ///< At least 0: a pseudo-count of entries per row, which discounts short rows.

  /// Returns references to the serialized parameters.
  auto parameters() { return std::tie(asymmetry, padding); }
  /// @throws OptionError if a parameter is outside its range.
  void check() const {
    detail::require_parameter(name, "asymmetry", asymmetry, 1);
    detail::require_parameter(name, "padding", padding);
  }
  /// Returns the squared gain, times the square root of the column's weight.
  double transform(const Cell& cell) const {
    return cell.population.gain.squared_gain(cell.value) *
           detail::get_column_weight<SharedTaste>(cell.column.seen);
  }
  /// Returns the row's factors as a and as b. A row with one entry is never a neighbour: it has no other
  /// entry to recommend.
  detail::RowFactors describe(const Totals& row) const {
    if (row.squares <= 0) return {};
    const double squares = row.squares * (1 + padding / row.count);
    const double neighbour = std::pow(squares, -asymmetry);
    return {1 / (squares * neighbour), row.count > 1 ? neighbour : 0};
  }
  /// Returns the square of the asymmetric cosine.
  double finish(const Sums& sums, const detail::RowFactors& a, const detail::RowFactors& b) const {
    const double cosine = sums.ab * (a.query * b.neighbour);
    return cosine * cosine;
  }
  /// Returns the factor by which b scales Σab.
  double get_neighbour_factor(const detail::RowFactors& b) const { return b.neighbour; }
};

/// For items: the fraction of a's users with a positive gain for both items, to the power 1.5. It is RP3beta
/// (Paudel, Christoffel, Newell and Bernstein, 2017) with additive smoothing of the counts.
struct ChosenTogether {
  static constexpr std::string_view name = "chosen-together";  ///< The serialized name.
  static constexpr Needs needs = Needs::dot;                   ///< Reads Σab.
  static constexpr bool covers_unrated = true;                 ///< Includes unrated entries.
  static constexpr bool reads_biases = false;                  ///< Needs no fitted biases.
  static constexpr float rarity = 0.4F;  ///< A common column has the weight |column|^−rarity.

  double discount = 0.4;  ///< From 0 to 1: the exponent of the popularity penalty of b.
  double padding = 20;    ///< At least 0: a pseudo-count per row, which discounts rare co-occurrences.

  /// Returns references to the serialized parameters.
  auto parameters() { return std::tie(discount, padding); }
  /// @throws OptionError if a parameter is outside its range.
  void check() const {
    detail::require_parameter(name, "discount", discount, 1);
    detail::require_parameter(name, "padding", padding);
  }
  /// Returns the square root of the column's weight if the gain is positive, and 0 otherwise.
  double transform(const Cell& cell) const {
    return cell.population.gain.is_positive(cell.value)
               ? detail::get_column_weight<ChosenTogether>(cell.column.seen)
               : 0;
  }
  /// Returns the row's factors as a and as b.
  detail::RowFactors describe(const Totals& row) const {
    return {1 / (row.count + padding), std::pow(row.count + padding, -discount)};
  }
  /// Returns (Σab / ((|a| + padding) (|b| + padding)^discount))^1.5.
  double finish(const Sums& sums, const detail::RowFactors& a, const detail::RowFactors& b) const {
    const double fraction = sums.ab * (a.query * b.neighbour);
    return fraction * std::sqrt(fraction);
  }
  /// Returns the factor by which b scales Σab.
  double get_neighbour_factor(const detail::RowFactors& b) const { return b.neighbour; }
};

/// The cosine of the baseline residuals, with regularised norms of the whole rows.
struct ResidualCosine {
  static constexpr std::string_view name = "residual-cosine";  ///< The serialized name.
  static constexpr Needs needs = Needs::dot;                   ///< Reads Σab.
  static constexpr bool symmetric = true;                      ///< sim(a, b) = sim(b, a).

  double padding = 1;  ///< At least 0: added to each squared norm, in units of the squared rating range.

  /// Returns references to the serialized parameters.
  auto parameters() { return std::tie(padding); }
  /// @throws OptionError if a parameter is outside its range.
  void check() const { detail::require_parameter(name, "padding", padding); }
  /// Returns the residual divided by the width of the rating scale.
  double transform(const Cell& cell) const {
    const Scale& scale = cell.population.gain.scale;
    return scale.high > scale.low ? cell.residual() / (static_cast<double>(scale.high) - scale.low) : 0;
  }
  /// Returns 1 / √(‖row‖² + padding).
  double describe(const Totals& row) const { return 1 / std::sqrt(row.squares + padding); }
  /// Returns Σab divided by both regularised norms.
  double finish(const Sums& sums, double a, double b) const { return sums.ab * (a * b); }
  /// Returns the factor by which b scales Σab.
  double get_neighbour_factor(double b) const { return b; }
};

}  // namespace cfcomm::similarity
