#pragma once

#include <utility>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/rating_matrix.hpp>

namespace cfcomm::detail {

/// The ratings of a random sample that includes each user with the probability `share`.
inline RatingMatrix sample_users(const RatingMatrix& ratings, double share, const Execution& execution) {
  SparseRows rows(ratings.items());
  std::vector<Entry> row;
  Random random(0);
  for (Index user = 0; user < ratings.users(); ++user) {
    if (random.draw_uniform() >= share) continue;
    row.assign(ratings.rated(Side::user)[user].begin(), ratings.rated(Side::user)[user].end());
    rows.append(row);
  }
  return {std::move(rows), ratings.domain(), execution};
}

}  // namespace cfcomm::detail
