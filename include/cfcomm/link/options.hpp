#pragma once

#include <concepts>
#include <cstdint>

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// A fraction of each community's candidate pairs; for a `CommunityLinkScore`, of each node's candidates.
struct Fraction {
  double value = 1;  ///< Above 0 and at most 1.

  /// Returns ceil(`value` × `count`), ignoring the representation error of `value`: 0.07 of 100 is 7.
  Offset of(Offset count) const;

  /// Compares the values.
  friend bool operator==(const Fraction&, const Fraction&) = default;
};

/// The number of candidates that become links: a fraction such as `Fraction{0.2}`, or a count such as `10`.
class Keep {
 public:
  /// Keeps the best `fraction` of each community's candidate pairs. The links are undirected.
  constexpr Keep(Fraction fraction) : fraction_(fraction), is_fraction_(true) {}
  /// Keeps the best `count` candidates of each node. The links are directed.
  constexpr Keep(Index count) : count_(count) {}
  /// Deleted, because 0.2 would convert to a count of 0: write `Fraction{0.2}`.
  template <std::floating_point Real>
  Keep(Real) = delete;

  /// Whether this is a fraction rather than a count.
  constexpr bool is_fraction() const { return is_fraction_; }
  /// The fraction; 1 for a count.
  constexpr Fraction fraction() const { return fraction_; }
  /// The count; `unlimited` for a fraction.
  constexpr Index count() const { return count_; }

  /// Compares the kind and the value.
  friend bool operator==(const Keep&, const Keep&) = default;

 private:
  Fraction fraction_{};
  Index count_ = unlimited;
  bool is_fraction_ = false;
};

/// The sort order of candidates. Remaining ties go to the lexicographically lower pair of node indices.
enum class LinkOrder : std::uint8_t {
  score,   ///< By descending score, then by descending weight.
  weight,  ///< By descending weight, then by descending score.
};

/// The options of `LinkPredictor`.
struct LinkOptions {
  Keep keep = Fraction{0.2};           ///< A fraction per community, or a count of at least 1 per node.
  LinkOrder order = LinkOrder::score;  ///< The order in which candidates are kept.
  Index only_below = unlimited;        ///< At least 1. Only nodes of a lower degree receive links.
  /// From 1 to 24: the significant bits to which the weights of a `CommunityLinkScore` are rounded. A model
  /// file stores only those.
  unsigned weight_bits = 24;

  /// @throws OptionError if a field is out of range.
  void check() const;

  /// Compares all fields.
  friend bool operator==(const LinkOptions&, const LinkOptions&) = default;
};

/// Disables link prediction in a `Pipeline`.
struct NoLinks {};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/link/detail/options-inl.hpp>
#endif
