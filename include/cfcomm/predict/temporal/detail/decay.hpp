#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/data/rating_matrix.hpp>

namespace cfcomm::detail {

/// The time of the entry that `later_share` of the entries follow. `ratings` must have times. O(entries).
inline double find_time_quantile(const RatingMatrix& ratings, double later_share) {
  const std::size_t count = 1 + static_cast<std::size_t>(later_share * static_cast<double>(ratings.size()));
  std::vector<double> latest;  // fewer than 2 × `count` times, among them the `count` latest so far
  reserve_large(latest, std::min(2 * count, ratings.times().size()));
  double threshold = -std::numeric_limits<double>::infinity();
  for (const double time : ratings.times()) {
    if (time <= threshold) continue;
    latest.push_back(time);
    if (latest.size() < 2 * count) continue;
    keep_top_k(latest, count, std::greater());
    threshold = latest.back();
  }
  return partition_top_k(std::span(latest), count, std::greater()).back();
}

/// The share of the entries that follow the reference time. With 0, a single date in the far future would
/// decay everything else to 0.
inline constexpr double reference_time_share = 0.001;

/// The time from which ages are measured.
inline double find_reference_time(const RatingMatrix& ratings) {
  return find_time_quantile(ratings, reference_time_share);
}

/// 2^(-`age` / `half_life`), or 1 for a negative age. It stays positive, and its products stay normal floats.
inline float compute_decay(double age, double half_life) {
  constexpr unsigned max_half_life_count = 30;
  if (age > max_half_life_count * half_life) return 1 / static_cast<float>(1U << max_half_life_count);
  return std::exp2(static_cast<float>(-std::max(age / half_life, 0.0)));
}

/// A pair has only the time of its last event, so its earlier events do not count as recent.
inline float cap_gain(float gain) { return std::min(gain, 1.0F); }

inline float decay_gain(float gain, double age, double half_life) {
  return cap_gain(gain) * compute_decay(age, half_life);
}

}  // namespace cfcomm::detail
