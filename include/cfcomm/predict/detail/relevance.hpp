#pragma once

#include <cfcomm/data/profiles.hpp>

namespace cfcomm::detail {

/// Whether an entry with `value` is liked, and so counts as a hit in validation.
inline bool is_relevant(Feedback feedback, double min_rating, float value) {
  return feedback == Feedback::clicks ? value > 0 : !is_rated(value) || value >= min_rating;
}

/// As above, with the mean of `profiles` as the lowest relevant rating.
inline bool is_relevant(const Profiles& profiles, float value) {
  return is_relevant(profiles.ratings().feedback(), profiles.mean(), value);
}

}  // namespace cfcomm::detail
