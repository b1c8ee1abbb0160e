#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/similarity/similarity_graph.hpp>

#include "support/matrices.hpp"

namespace similarity_cases {

using cfcomm::Entry;
using cfcomm::Index;

/// Value distributions that select different code paths in the kernels.
enum class ValueKind : std::uint8_t { stars, half_stars, signed_integers, continuous, partly_unrated };

inline float draw_value(ValueKind kind, cfcomm::detail::Random& random) {
  switch (kind) {
    case ValueKind::stars:
      return static_cast<float>(1 + random.draw_below(5));
    case ValueKind::half_stars:
      return static_cast<float>(random.draw_below(11)) / 2;
    case ValueKind::signed_integers:
      return static_cast<float>(random.draw_below(7) - 3);
    case ValueKind::continuous:
      return static_cast<float>(random.draw_normal());
    default:
      return random.draw_below(3) == 0 ? cfcomm::unrated : static_cast<float>(1 + random.draw_below(5));
  }
}

/// Returns popular and rare items, and long, short, empty and duplicate users, so that both kernels run.
inline cfcomm::Profiles make_long_tailed_profiles(Index users, Index items, ValueKind kind,
                                                  double min_activity = 0.2) {
  cfcomm::detail::Random random(users + items);
  std::vector<std::vector<Entry>> rows(users);
  for (Index user = 0; user < users; ++user) {
    const double activity = 12 * std::pow(random.draw_uniform(), 4) + min_activity;
    for (Index item = 0; item < items; ++item) {
      if (random.draw_uniform() < activity / (2 + item * 37 % items))
        rows[user].push_back({item, draw_value(kind, random)});
    }
    if (user % 9 == 8) rows[user] = rows[user % 4];
  }
  return cfcomm::Profiles(test::matrix(items, rows));
}

/// Returns `entries` as a dense vector of `size` values.
inline std::vector<float> to_dense(const std::vector<Entry>& entries, Index size) {
  std::vector<float> dense(size);
  for (const auto [index, value] : entries) dense.at(index) += value;
  return dense;
}

/// Returns the `count` largest positive entries, sorted by index.
inline std::vector<Entry> select_top_k(std::vector<Entry> row, Index count) {
  std::erase_if(row, [](Entry entry) { return entry.value <= 0; });
  cfcomm::detail::keep_top_k(row, count);
  cfcomm::detail::sort_by_index(row);
  return row;
}

/// Returns the largest error: relative if the expected magnitude exceeds 1, else absolute. NaN counts as 1.
inline double compute_max_error(const std::vector<float>& actual, const std::vector<double>& expected) {
  double max_error = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double error = std::abs(actual[i] - expected[i]) / std::max(1.0, std::abs(expected[i]));
    max_error = std::max(max_error, std::isnan(error) ? 1 : error);
  }
  return max_error;
}

}  // namespace similarity_cases
