#pragma once

#include <string>
#include <utility>
#include <vector>

#include <cfcomm/data/ratings.hpp>
#include <cfcomm/data/read_options.hpp>

namespace cfcomm {

/// The distribution of the number of entries per user, or per item.
struct Tail {
  Index median = 0;       ///< The median number of entries.
  Index most = 0;         ///< The maximum number of entries.
  double singles = 0;     ///< The share of users or items with exactly one entry.
  double head_share = 0;  ///< The share of entries in the most active fifth: 0.2 if all are equally active.
};

/// Summary statistics of a `RatingMatrix`.
struct Statistics {
  Offset unrated = 0;   ///< The number of entries that are seen but unrated.
  double density = 0;   ///< Entries divided by users × items.
  double mean = 0;      ///< The mean of the ratings.
  BySide<Tail> tail{};  ///< The distribution of entries over users, and over items.
};

/// (name, value) rows, for display as a table.
using Description = std::vector<std::pair<std::string, std::string>>;

/// The number of input rows that became `unrated` because they were outliers.
inline Offset stray_ratings(const RatingMatrix& matrix) { return matrix.outlier_count(); }

/// Computes summary statistics, in O(entries + n log n) for n users and items.
Statistics statistics(const RatingMatrix& matrix);

/// Describes the size, domain and statistics of `matrix`. The first rows are `users`, `items` and `ratings`.
Description describe(const RatingMatrix& matrix, const InputCounts& counts);

/// Describes the matrix of `ratings`, with its numbers of repeated and skipped rows.
template <class User, class Item>
Description describe(const Ratings<User, Item>& ratings) {
  return describe(ratings.matrix(), {ratings.repeated(), ratings.skipped()});
}

/// Describes the detected layout of a file. Columns count from 1 here, as in `Columns`.
Description describe(const Layout& layout);

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/describe-inl.hpp>
#endif
