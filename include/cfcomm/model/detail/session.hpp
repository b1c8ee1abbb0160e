#pragma once

#include <vector>

#include <cfcomm/data/profiles.hpp>

namespace cfcomm::detail {

/// The entries of a visitor, or of a known user together with a live session.
class Session {
 public:
  Session() = default;

  /// @param ratings The training ratings.
  /// @param user The user whose stored events precede `events`, or `no_index`.
  /// @param events Values in the domain of `ratings`. An event whose time is NaN follows all earlier
  /// elements, the user's stored events and `present_time`.
  /// @param present_time The time from which the model measures ages.
  /// @throws Error If a count sums to less than 0.
  Session(const RatingMatrix& ratings, Index user, std::vector<Event> events, double present_time);

  /// A view of this object. A known user keeps their index, and so their stored neighbours.
  Profile make_profile(const Profiles& profiles) const;

 private:
  Index user_ = no_index;
  OwnedRow seen_;
  OwnedRow rated_;
  std::vector<Event> events_;  // by item and time; empty if the session added none
};

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/model/detail/session-inl.hpp>
#endif
