#pragma once

#include <cstdint>

#include <cfcomm/data/profiles.hpp>

// The arguments of a measure's member functions. A measure compares two rows: users, whose columns are
// items, or items, whose columns are users.

namespace cfcomm {

/// The fields of `Sums` that a measure reads. Fewer fields are faster.
enum class Needs : std::uint8_t {
  dot,      ///< Only `ab`. A pair for which it is 0 has similarity 0.
  count,    ///< `ab` and `count`.
  moments,  ///< All six fields.
};

/// Sums of the transformed values a and b of two rows, over their common columns.
struct Sums {
  double ab = 0;     ///< Σab.
  double count = 0;  ///< The number of common columns, n.
  double a = 0;      ///< Σa.
  double b = 0;      ///< Σb.
  double aa = 0;     ///< Σa².
  double bb = 0;     ///< Σb².
};

/// Sums of the transformed values of one row, over all its entries.
struct Totals {
  double count = 0;    ///< The number of entries.
  double sum = 0;      ///< The sum of the values.
  double squares = 0;  ///< The sum of their squares.
};

/// Statistics of the whole training set.
struct Population {
  Index rows = 0;        ///< The number of rows.
  double mean_seen = 0;  ///< The mean number of entries per row.
  double mean = 0;       ///< The global mean rating.
  Gain gain{};           ///< Maps a value to its ranking gain.
};

/// One matrix entry with its context: the argument of a measure's `transform`.
struct Cell {
  float value;                   ///< The rating; `unrated` only if the measure sets `covers_unrated`.
  const Summary& row;            ///< The statistics of the entry's row.
  const Summary& column;         ///< The statistics of the entry's column.
  const Population& population;  ///< The statistics of the training set.

  /// Returns the rating minus its baseline estimate, or 0 for an unrated entry.
  double residual() const { return is_rated(value) ? value - population.mean - row.bias - column.bias : 0; }
  /// Returns the entry's ranking gain.
  double gain() const { return population.gain(value); }
};

}  // namespace cfcomm
