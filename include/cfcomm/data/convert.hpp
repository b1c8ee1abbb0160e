#pragma once

#include <cfcomm/data/detail/conversion.hpp>
#include <cfcomm/data/ratings.hpp>

namespace cfcomm {

/// Converts later input, such as test rows or an update, to the `ValueDomain` of the training ratings.
///
/// The rows of `matrix` are interpreted again, so what was inferred from them alone has no effect: the
/// unrated marker of `training` applies, repeated pairs merge by its feedback, and rare outliers become
/// `unrated`. If `training` has ratings, input that is known to be clicks becomes "seen but unrated".
/// O(rows).
/// @param matrix The later input.
/// @param training The ratings that define the domain.
/// @return A matrix with the indices and times of `matrix`, and the domain of `training`.
/// @throws Error If a rating is outside the declared scale, or too many are outside the inferred one.
inline RatingMatrix convert_values(const RatingMatrix& matrix, const RatingMatrix& training) {
  return detail::convert_matrix(matrix, training, detail::format_index_pair);
}

/// As `convert_values` of a matrix; an error names the ids of the row.
template <class User, class Item>
Ratings<User, Item> convert_values(const Ratings<User, Item>& ratings, const RatingMatrix& training) {
  const auto format_pair = [&](Index user, Index item) {
    return detail::format_pair<User, Item>(ratings.users()[user], ratings.items()[item]);
  };
  return {ratings.users(),
          ratings.items(),
          detail::convert_matrix(ratings.matrix(), training, format_pair),
          {ratings.repeated(), ratings.skipped()}};
}

}  // namespace cfcomm
