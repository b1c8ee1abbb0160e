#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// The source of a prediction or a recommendation, ordered from the strongest evidence to the weakest.
enum class Basis : std::uint8_t {
  neighbours,            ///< At least one measured similarity.
  predicted_links,       ///< Only predicted links.
  attributes,            ///< Attributes shared with other users or items, more than any entries.
  fallback,              ///< The value of `PredictOptions::fallback`.
  biases,                ///< The global mean plus the known biases.
  profile_mean,          ///< The user's mean rating; on the item side, the item's.
  global_mean,           ///< The mean of all ratings.
  community_popularity,  ///< Popularity within the user's community.
  popularity,            ///< Global popularity.
};

/// The name that the `cfcomm` program prints.
constexpr std::string_view name_of(Basis basis) {
  constexpr std::array<std::string_view, 9> names{
      "neighbours",   "predicted-links", "attributes",           "fallback",  "biases",
      "profile-mean", "global-mean",     "community-popularity", "popularity"};
  return names[std::to_underlying(basis)];
}

/// Whether a measured neighbour, a predicted link or an attribute contributed.
constexpr bool has_evidence(Basis basis) { return basis <= Basis::attributes; }

/// A predicted rating.
struct Prediction {
  double rating = 0;                 ///< The estimate.
  Index support = 0;                 ///< The number of neighbours' ratings that contributed.
  Basis basis = Basis::global_mean;  ///< The source of the estimate.

  /// Compares all fields.
  friend bool operator==(const Prediction&, const Prediction&) = default;
};

/// One element of a recommendation list.
template <class Id>
struct Pick {
  Id item{};                        ///< The recommended item.
  float score = 0;                  ///< The ranking score, not a rating; 0 for an item that pads the list.
  Basis basis = Basis::popularity;  ///< The source of the score.

  /// Compares all fields.
  friend bool operator==(const Pick&, const Pick&) = default;
};

/// One element of a list of similar users or items, or of an audience. It binds as `[id, score]`.
template <class Id>
struct Match {
  Id id{};                          ///< The user or item.
  float score = 0;                  ///< Positive.
  Basis basis = Basis::neighbours;  ///< The source of the score.

  /// The element `Position` of a structured binding.
  template <std::size_t Position, class Self>
  constexpr auto&& get(this Self&& self) {
    if constexpr (Position == 0) {
      return std::forward<Self>(self).id;
    } else {
      return std::forward<Self>(self).score;
    }
  }

  /// Compares all fields.
  friend bool operator==(const Match&, const Match&) = default;
};

}  // namespace cfcomm

/// @cond
// NOLINTBEGIN(bugprone-std-namespace-modification): the standard provides for these specialisations
template <class Id>
struct std::tuple_size<cfcomm::Match<Id>> : std::integral_constant<std::size_t, 2> {};
template <std::size_t Position, class Id>
struct std::tuple_element<Position, cfcomm::Match<Id>> : std::tuple_element<Position, std::pair<Id, float>> {
};
// NOLINTEND(bugprone-std-namespace-modification)
/// @endcond
