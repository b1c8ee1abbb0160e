#pragma once

#include <cstdint>

#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// The kind of value that `generate` produces.
enum class Values : std::uint8_t {
  stars,       ///< Integers from 1 to 5.
  continuous,  ///< Real numbers from 1 to 5.
  clicks,      ///< Long-tailed counts from 1 up.
};

/// The size and shape of generated ratings.
struct GeneratorOptions {
  Index users = 1000;             ///< At least 1. Each has an entry if `ratings` is at least `users`.
  Index items = 1500;             ///< At least 1. Items without entries are omitted.
  Offset ratings = 20'000;        ///< The exact number of entries; from 1 to users × items.
  Index groups = 8;               ///< Taste groups; at least 1. User and item `n` are in `(n - 1) % groups`.
  Values values = Values::stars;  ///< Stars, continuous values or clicks.
  std::uint64_t seed = 0;         ///< The same seed gives the same ratings.
  double affinity = 0.6;          ///< From 0 to 1: the share of items drawn from the user's own group.
  double noise = 0.6;             ///< From 0 to 100: the standard deviation of the noise, in stars.
  double item_skew = 0.9;         ///< From 0 (all equally popular) to 2: the exponent of Zipf's law.
  double user_skew = 1;           ///< From 0 (all equally active) to 4: the deviation of log activity.
  bool times = true;              ///< Whether entries have times, which lie in the years 2020 to 2024.

  /// @throws OptionError If a field is outside its range.
  void check() const;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/generate_options-inl.hpp>
#endif
