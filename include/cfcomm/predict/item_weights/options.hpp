#pragma once

#include <cfcomm/core/error.hpp>
#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// The options of `ItemWeights`.
struct ItemWeightOptions {
  double ridge = 200;  ///< From 0.001 to 1e12: the L2 penalty on the weights.
  /// From 0 to 0.99: the input dropout probability (Steck, 2020), which increases each item's penalty in
  /// proportion to its popularity.
  double dropout = 0.5;
  /// At least 1, or `unlimited`: only this many of the most popular items get weights. A fit takes items³
  /// operations and 2 items² bytes.
  Index items = 4096;
  /// At least 1, or `unlimited`: the number of weights kept per item, by largest absolute value.
  Index neighbours = 400;

  /// @throws OptionError if a field is outside its range.
  void check() const {
    detail::require_option(ridge >= 1e-3 && ridge <= 1e12, "ridge",
                           "item weights: ridge must be from 0.001 to 1e12, got {}", ridge);
    detail::require_option(dropout >= 0 && dropout <= 0.99, "dropout",
                           "item weights: dropout must be from 0 to 0.99, got {}", dropout);
    detail::require_option(items >= 1, "items", "item weights: items must be at least 1, got {}", items);
    detail::require_option(neighbours >= 1, "neighbours",
                           "item weights: neighbours must be at least 1, got {}", neighbours);
  }
};

}  // namespace cfcomm
