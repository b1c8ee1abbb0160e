#pragma once

#include <string>
#include <vector>

#include <cfcomm/core/error.hpp>
#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// The factor on the TF-IDF weights of one kind of attribute.
struct KindWeight {
  std::string kind{};  ///< As `get_attribute_kind` returns it.
  double weight = 1;   ///< From 0.001 to 1000.

  /// Compares both fields.
  friend bool operator==(const KindWeight&, const KindWeight&) = default;
};

/// The options of `AttributeNeighbours`. With a half-life h, a node with n entries has the weight
/// h / (h + n), which is 1 for n = 0 and is cut to 0 for n > 9h.
struct AttributeOptions {
  Side side = Side::item;  ///< Whose attributes are compared.
  /// From 1 to 10,000: the edges per node. An item with entries has at most 100.
  Index neighbours = 1000;
  std::vector<KindWeight> kind_weights{};  ///< Other kinds have the weight 1.
  double similarity_exponent = 1;          ///< From 0 to 8: the power of the cosine in an edge's weight.
  double rank_exponent =
      0.5;  ///< From 0 to 8: the edge to neighbour number r is divided by (1 + r / 20) to it.
  double gain_exponent = 2;  ///< From 0 to 8: the power of the `Gain` of a user's item in a new item's score.
  double popularity_exponent =
      0.2;                 ///< From 0 to 8: the power of the popularity that an item's attributes predict.
  double link_weight = 1;  ///< At least 0: the weight of an item's inherited links against its edges.
  double ranking_half_life = 0;  ///< At least 0, in entries: for scores.
  double rating_half_life = 0;   ///< At least 0, in entries: for ratings.
  double bias_weight = 1;        ///< At least 0: the factor on the neighbours' mean bias.
  double residual_weight = 1;    ///< At least 0: the factor on the neighbours' residuals for the target.

  /// @throws OptionError If a field is out of range.
  void check() const {
    detail::require_option(neighbours >= 1 && neighbours <= 10'000, "neighbours",
                           "attributes: neighbours must be from 1 to 10000, got {}", neighbours);
    for (const auto& [kind, weight] : kind_weights) {
      detail::require_option(weight >= 0.001 && weight <= 1000, "kind_weights",
                             "attributes: the weight of the kind {:?} must be from 0.001 to 1000, got {}",
                             kind, weight);
    }
    const auto check_field = [](const char* name, double value, double max = 1e9) {
      detail::require_option(value >= 0 && value <= max, name, "attributes: {} must be from 0 to {}, got {}",
                             name, max, value);
    };
    check_field("similarity_exponent", similarity_exponent, 8);
    check_field("rank_exponent", rank_exponent, 8);
    check_field("gain_exponent", gain_exponent, 8);
    check_field("popularity_exponent", popularity_exponent, 8);
    check_field("link_weight", link_weight);
    check_field("ranking_half_life", ranking_half_life);
    check_field("rating_half_life", rating_half_life);
    check_field("bias_weight", bias_weight);
    check_field("residual_weight", residual_weight);
  }

  /// Compares all fields.
  friend bool operator==(const AttributeOptions&, const AttributeOptions&) = default;
};

}  // namespace cfcomm
