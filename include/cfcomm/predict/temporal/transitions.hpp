#pragma once

#include <memory>
#include <string_view>

#include <cfcomm/predict/term_maker.hpp>

namespace cfcomm {

/// The maker and loader of a ranking term that scores the items that often follow the user's items.
///
/// Item j at d ≤ `window` events after item i in a user's sequence adds 0.8^(d − 1) to the weight of i → j
/// and half of that to j → i; events of equal time add the mean to both. Each addend is multiplied by both
/// gains, at most 1 each, and by the decay of the earlier event. The sum is divided by
/// (m_i + p)^0.5 (m_j + p)^0.3, where m is an item's sum of decayed gains and p is that of 10 mean events.
///
/// A fit takes O(events × `window`) time. Without times, the term scores nothing.
struct Transitions {
  Index neighbours = 100;  ///< At least 1: the number of successors that each item keeps.
  Index window = 10;       ///< From 1 to 1000: the largest distance between two events, in events.
  double half_life = 0;  ///< The age at which an event counts half, in the unit of the times; 0 for no decay.

  /// The name of the term in a model file.
  static constexpr std::string_view kind = "transitions";

  /// @throws OptionError If a field is out of range.
  void check() const;

  /// Counts the transitions in the events of `training`.
  std::shared_ptr<const Term> fit_term(const Training& training, const Execution& execution = {}) const;

  /// Returns the approximate memory that `fit_term` takes for `ratings`.
  MemoryEstimate estimate_memory(const RatingMatrix& ratings) const;

  /// Restores a saved term.
  static std::shared_ptr<const Term> load_term(Reader& reader, const Training& training,
                                               const Execution& execution);
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/temporal/detail/transitions-inl.hpp>
#endif
