#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>
#include <tuple>

#include <cfcomm/similarity/detail/measure_helpers.hpp>
#include <cfcomm/similarity/measure.hpp>

/// The built-in similarity measures. In their formulas, sums run over the n common columns of rows a and b,
/// ‖a‖ is the norm of the whole row, and |a| is its number of entries.
namespace cfcomm::similarity {

/// The Pearson correlation of the co-rated entries, centred on their means. It is 0 if a variance is 0.
struct Pearson : detail::IdentityTransform {
  static constexpr std::string_view name = "pearson";  ///< The serialized name.
  static constexpr Needs needs = Needs::moments;       ///< Reads all six sums.
  static constexpr bool symmetric = true;              ///< sim(a, b) = sim(b, a).

  /// Returns (nΣab − ΣaΣb) / √((nΣa² − (Σa)²) (nΣb² − (Σb)²)).
  double finish(const Sums& sums, const Totals&, const Totals&) const {
    const double variances = compute_scaled_variance(sums.count, sums.a, sums.aa) *
                             compute_scaled_variance(sums.count, sums.b, sums.bb);
    return 2 * (sums.count * sums.ab - sums.a * sums.b) / std::sqrt(variances);
  }

 private:
  // Returns 2n² × the variance. Subtracting the rounding-error bound makes it exactly 0 for equal values, and
  // changes other results by less than a float's precision.
  static double compute_scaled_variance(double n, double sum, double squares) {
    const double difference = n * squares * (1 - n * 0x1p-51) - sum * sum;
    return difference + std::abs(difference);  // 2 × max(difference, 0), branch-free
  }
};

/// The Pearson correlation of the co-rated entries, centred on each row's mean (Resnick et al., 1994).
struct PearsonWholeMeans : detail::CoratedNormCosine {
  static constexpr std::string_view name = "pearson-whole-means";  ///< The serialized name.
  static constexpr bool reads_biases = false;                      ///< Needs no fitted biases.

  /// Returns the rating minus the mean of its row.
  double transform(const Cell& cell) const { return cell.value - cell.row.mean; }
};

/// The cosine of the co-rated baseline residuals, shrunk towards 0 for a small overlap (Koren, 2010).
struct PearsonBaseline {
  static constexpr std::string_view name = "pearson-baseline";  ///< The serialized name.
  static constexpr Needs needs = Needs::moments;                ///< Reads all six sums.
  static constexpr bool symmetric = true;                       ///< sim(a, b) = sim(b, a).

  double shrinkage = 100;  ///< At least 0; larger values discount small overlaps more.

  /// Returns the residual.
  double transform(const Cell& cell) const { return cell.residual(); }
  /// Returns Σab / √(Σa² Σb²) × (n − 1) / (n − 1 + shrinkage).
  double finish(const Sums& sums, const Totals&, const Totals&) const {
    return sums.ab * (sums.count - 1) / (std::sqrt(sums.aa * sums.bb) * (sums.count - 1 + shrinkage));
  }
  /// Returns references to the serialized parameters.
  auto parameters() { return std::tie(shrinkage); }
  /// @throws OptionError if a parameter is outside its range.
  void check() const { detail::require_parameter(name, "shrinkage", shrinkage); }
};

/// Σab / (‖a‖ ‖b‖), with the norms of the whole rows.
struct Cosine : detail::FullNormCosine, detail::IdentityTransform {
  static constexpr std::string_view name = "cosine";  ///< The serialized name.
};

/// Σab / √(Σa² Σb²), with all sums over the co-rated entries.
struct CoratedCosine : detail::CoratedNormCosine, detail::IdentityTransform {
  static constexpr std::string_view name = "cosine-corated";  ///< The serialized name.
};

/// `Cosine` after subtracting each column's mean: between items, each user's mean (Sarwar et al., 2001).
struct AdjustedCosine : detail::FullNormCosine {
  static constexpr std::string_view name = "cosine-adjusted";  ///< The serialized name.
  static constexpr bool reads_biases = false;                  ///< Needs no fitted biases.

  /// Returns the rating minus the mean of its column.
  double transform(const Cell& cell) const { return cell.value - cell.column.mean; }
};

/// `Cosine` of the ranking gains, which makes implicit and explicit feedback comparable.
struct GainCosine : detail::FullNormCosine {
  static constexpr std::string_view name = "cosine-gain";  ///< The serialized name.
  static constexpr bool reads_biases = false;              ///< Needs no fitted biases.
  static constexpr bool covers_unrated = true;             ///< Includes unrated entries.

  /// Returns the gain.
  double transform(const Cell& cell) const { return cell.gain(); }
};

/// A cosine whose two norms have different exponents (Aiolli, 2013).
struct AsymmetricCosine {
  static constexpr std::string_view name = "cosine-asymmetric";  ///< The serialized name.
  static constexpr Needs needs = Needs::dot;                     ///< Reads Σab.
  static constexpr bool reads_biases = false;                    ///< Needs no fitted biases.

  double alpha =
      0.25;  ///< From 0 to 1; 0.5 gives `Cosine`, and lower values favour neighbours with small norms.

  // With `IdentityTransform` as a base, `AsymmetricCosine{0.3}` would not initialise `alpha`.
  /// Returns the rating.
  double transform(const Cell& cell) const { return cell.value; }
  /// Returns the row's factors as a and as b.
  detail::RowFactors describe(const Totals& row) const {
    return {std::pow(row.squares, -alpha), std::pow(row.squares, alpha - 1)};
  }
  /// Returns Σab / ((‖a‖²)^α (‖b‖²)^(1 − α)).
  double finish(const Sums& sums, detail::RowFactors a, detail::RowFactors b) const {
    return sums.ab * (a.query * b.neighbour);
  }
  /// Returns the factor by which b scales Σab.
  double get_neighbour_factor(detail::RowFactors b) const { return b.neighbour; }
  /// Returns references to the serialized parameters.
  auto parameters() { return std::tie(alpha); }
  /// @throws OptionError if a parameter is outside its range.
  void check() const { detail::require_parameter(name, "alpha", alpha, 1); }
};

/// The inverse of 1 + the mean squared difference of the co-rated entries.
struct MeanSquaredDifference : detail::IdentityTransform {
  static constexpr std::string_view name = "msd";  ///< The serialized name.
  static constexpr Needs needs = Needs::moments;   ///< Reads all six sums.
  static constexpr bool symmetric = true;          ///< sim(a, b) = sim(b, a).

  /// Returns 1 / (Σ(a − b)² / n + 1).
  double finish(const Sums& sums, const Totals&, const Totals&) const {
    return sums.count / (sums.aa + sums.bb - 2 * sums.ab + sums.count);
  }
};

/// The Jaccard index of the two sets of columns. Values are ignored.
struct Jaccard {
  static constexpr std::string_view name = "jaccard";  ///< The serialized name.
  static constexpr Needs needs = Needs::dot;           ///< Reads Σab.
  static constexpr bool reads_biases = false;          ///< Needs no fitted biases.
  static constexpr bool symmetric = true;              ///< sim(a, b) = sim(b, a).
  static constexpr bool covers_unrated = true;         ///< Includes unrated entries.

  /// Returns 1, so that Σab is the size of the intersection.
  double transform(const Cell&) const { return 1; }
  /// Returns |row|.
  double describe(const Totals& row) const { return row.count; }
  /// Returns |a ∩ b| / |a ∪ b|.
  double finish(const Sums& sums, double a, double b) const { return sums.ab / (a + b - sums.ab); }
};

/// The transition probability of a random walk from a to b, with a popularity penalty (Paudel et al., 2017).
struct RP3beta {
  static constexpr std::string_view name = "rp3beta";  ///< The serialized name.
  static constexpr Needs needs = Needs::dot;           ///< Reads Σab.
  static constexpr bool reads_biases = false;          ///< Needs no fitted biases.
  static constexpr bool covers_unrated = true;         ///< Includes unrated entries.

  double alpha = 1;   ///< From 0 to 4: the exponent of each step's probability.
  double beta = 0.5;  ///< From 0 to 4: the exponent of the penalty.

  /// Returns (gain / √|column|)^α, so that a product of two entries is divided by |column|^α.
  double transform(const Cell& cell) const {
    const double gain = cell.gain();
    return gain > 0 ? std::pow(gain / std::sqrt(std::max<Index>(cell.column.seen, 1)), alpha) : 0;
  }
  /// Returns the row's factors as a and as b.
  detail::RowFactors describe(const Totals& row) const {
    return {std::pow(row.count, -alpha), std::pow(row.count, -beta)};
  }
  /// Returns Σab / (|a|^α |b|^β).
  double finish(const Sums& sums, detail::RowFactors a, detail::RowFactors b) const {
    return sums.ab * (a.query * b.neighbour);
  }
  /// Returns the factor by which b scales Σab.
  double get_neighbour_factor(detail::RowFactors b) const { return b.neighbour; }
  /// Returns references to the serialized parameters.
  auto parameters() { return std::tie(alpha, beta); }
  /// @throws OptionError if a parameter is outside its range.
  void check() const {
    detail::require_parameter(name, "alpha", alpha, 4);
    detail::require_parameter(name, "beta", beta, 4);
  }
};

/// The dot product of gains with Okapi BM25 weighting: inverse column frequency and row length normalisation.
struct BM25 {
  static constexpr std::string_view name = "bm25";  ///< The serialized name.
  static constexpr Needs needs = Needs::dot;        ///< Reads Σab.
  static constexpr bool reads_biases = false;       ///< Needs no fitted biases.
  static constexpr bool symmetric = true;           ///< sim(a, b) = sim(b, a).
  static constexpr bool covers_unrated = true;      ///< Includes unrated entries.

  double k1 = 1.2;  ///< At least 0; larger values make the gain saturate later.
  double b = 0.75;  ///< From 0 to 1: the strength of length normalisation.

  /// Returns idf × g (k1 + 1) / (g + k1 (1 − b + b |row| / mean |row|)), where g is the gain and
  /// idf = ln(1 + (rows − |column| + ½) / (|column| + ½)).
  double transform(const Cell& cell) const {
    const double gain = cell.gain();
    const double idf = std::log((cell.population.rows + 1.0) / (cell.column.seen + 0.5));
    const double length = 1 - b + b * cell.row.seen / cell.population.mean_seen;
    return gain > 0 ? idf * gain * (k1 + 1) / (gain + k1 * length) : 0;
  }
  /// Returns Σab.
  double finish(const Sums& sums, const Totals&, const Totals&) const { return sums.ab; }
  /// Returns 1, because b does not scale Σab.
  double get_neighbour_factor(const Totals&) const { return 1; }
  /// Returns references to the serialized parameters.
  auto parameters() { return std::tie(k1, b); }
  /// @throws OptionError if a parameter is outside its range.
  void check() const {
    detail::require_parameter(name, "k1", k1);
    detail::require_parameter(name, "b", b, 1);
  }
};

}  // namespace cfcomm::similarity
