#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string_view>

#include <cfcomm/core/error.hpp>
#include <cfcomm/similarity/measure_inputs.hpp>

// Code that several built-in measures share.

namespace cfcomm::detail {

/// The base of the cosine measures whose norms cover whole rows.
struct FullNormCosine {
  static constexpr Needs needs = Needs::dot;
  static constexpr bool symmetric = true;
  double describe(const Totals& row) const { return 1 / std::sqrt(row.squares); }
  double finish(const Sums& sums, double a, double b) const { return sums.ab * (a * b); }
  double get_neighbour_factor(double b) const { return b; }
};

/// The base of the cosine measures whose norms cover only the common columns.
struct CoratedNormCosine {
  static constexpr Needs needs = Needs::moments;
  static constexpr bool symmetric = true;
  double finish(const Sums& sums, const Totals&, const Totals&) const {
    return sums.ab / std::sqrt(sums.aa * sums.bb);
  }
};

/// The factors that a row contributes to an asymmetric sim(a, b).
struct RowFactors {
  double query = 0;      ///< When the row is a.
  double neighbour = 0;  ///< When the row is b.
};

/// Returns `column_size` to the power −`M::rarity` / 2. Both rows of a pair apply this inverse-frequency
/// weight, so their product has the exponent −`M::rarity`. A lookup table covers most columns.
template <class M>
float get_column_weight(Index column_size) {
  constexpr auto compute_weight = [](Index size) {
    return std::pow(static_cast<float>(std::max(size, Index{1})), -M::rarity / 2);
  };
  static const auto table = [&] {
    std::array<float, 4096> weights{};
    for (Index size = 0; size < weights.size(); ++size) weights[size] = compute_weight(size);
    return weights;
  }();
  return column_size < table.size() ? table[column_size] : compute_weight(column_size);
}

/// Throws `OptionError` unless the parameter `name` of `measure` is finite and in [0, max].
inline void require_parameter(std::string_view measure, std::string_view name, double value,
                              double max = std::numeric_limits<double>::infinity()) {
  require_option(std::isfinite(value) && value >= 0, name, "{}: {} must be finite and at least 0, got {}",
                 measure, name, value);
  require_option(value <= max, name, "{}: {} must be at most {}, got {}", measure, name, max, value);
}

}  // namespace cfcomm::detail
