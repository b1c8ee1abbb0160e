#pragma once

#include <cfcomm/similarity/detail/measure_helpers.hpp>

namespace cfcomm::detail {

/// The cosine of the gains, with an inverse-frequency weight on each column.
struct WeightedGainCosine : FullNormCosine {
  static constexpr bool reads_biases = false;
  static constexpr bool covers_unrated = true;
  static constexpr float rarity = 0.4F;

  double transform(const Cell& cell) const {
    return cell.gain() * get_column_weight<WeightedGainCosine>(cell.column.seen);
  }
};

}  // namespace cfcomm::detail
