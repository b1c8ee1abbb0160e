#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <cfcomm/predict/temporal/transitions.hpp>

namespace reference {

/// The dense weights of `Transitions`, for positive counts and fewer than 1,000 entries.
inline std::vector<std::vector<double>> compute_transitions(const cfcomm::RatingMatrix& ratings,
                                                            const cfcomm::Transitions& options) {
  const double latest = *std::max_element(ratings.times().begin(), ratings.times().end());
  const auto decay = [&](double time) {
    return options.half_life > 0 ? std::exp2((time - latest) / options.half_life) : 1;
  };
  std::vector weights(ratings.items(), std::vector<double>(ratings.items()));
  std::vector<double> masses(ratings.items());
  double padding = 0;
  std::vector<cfcomm::Event> events;
  for (cfcomm::Index user = 0; user < ratings.users(); ++user) {
    ratings.get_events_by_time(user, events);
    for (std::size_t a = 0; a < events.size(); ++a) {
      masses[events[a].item] += decay(events[a].time);
      padding += 10 * decay(events[a].time) / static_cast<double>(ratings.event_count());
      for (std::size_t b = a + 1; b < events.size() && b <= a + options.window; ++b) {
        const double weight = decay(events[a].time) * std::pow(0.8, static_cast<double>(b - a - 1));
        const bool is_tie = events[a].time == events[b].time;
        weights[events[a].item][events[b].item] += weight * (is_tie ? 0.75 : 1);
        weights[events[b].item][events[a].item] += weight * (is_tie ? 0.75 : 0.5);
      }
    }
  }
  for (std::size_t i = 0; i < weights.size(); ++i) {
    for (std::size_t j = 0; j < weights.size(); ++j) {
      weights[i][j] *= i == j ? 0 : std::pow(masses[i] + padding, -0.5) * std::pow(masses[j] + padding, -0.3);
    }
  }
  return weights;
}

}  // namespace reference
