#pragma once

#include <cstdint>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/rating_matrix.hpp>

namespace test {

/// Builds a matrix from one row of (item, value) entries per user.
inline cfcomm::RatingMatrix matrix(cfcomm::Index items, const std::vector<std::vector<cfcomm::Entry>>& users,
                                   cfcomm::Feedback feedback = cfcomm::Feedback::ratings) {
  cfcomm::SparseRows rows(items);
  for (const auto& user : users) rows.append(user);
  return cfcomm::RatingMatrix(rows, feedback);
}

/// Builds a matrix in which each cell holds 1 to 5 stars with probability `density`.
inline cfcomm::RatingMatrix random_matrix(cfcomm::Index users, cfcomm::Index items, double density,
                                          std::uint64_t seed) {
  cfcomm::detail::Random random(seed);
  std::vector<std::vector<cfcomm::Entry>> rows(users);
  for (auto& row : rows) {
    for (cfcomm::Index item = 0; item < items; ++item) {
      if (random.draw_uniform() < density)
        row.push_back({item, static_cast<float>(1 + random.draw_below(5))});
    }
  }
  return matrix(items, rows);
}

}  // namespace test
