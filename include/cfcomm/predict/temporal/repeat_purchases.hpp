#pragma once

#include <memory>
#include <string_view>

#include <cfcomm/predict/term_maker.hpp>

namespace cfcomm {

/// The maker and loader of a ranking term that scores each of the user's own items by its number of events,
/// times its gain if that is below 1. It affects only lists with `include_seen` or `only_seen`.
struct RepeatPurchases {
  /// The name of the term in a model file.
  static constexpr std::string_view kind = "repeat-purchases";

  /// O(1): the term reads the events of `training` at query time.
  static std::shared_ptr<const Term> fit_term(const Training& training, const Execution& execution = {});

  /// Restores a saved term.
  static std::shared_ptr<const Term> load_term(Reader& reader, const Training& training,
                                               const Execution& execution);
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/temporal/detail/repeat_purchases-inl.hpp>
#endif
