#pragma once

#include <memory>

#include <cfcomm/predict/term.hpp>

namespace cfcomm::detail {

/// A term whose item scores can follow from its item graphs and the query alone. Validation then keeps the
/// graphs without the much larger training part.
class RebindableTerm : public virtual Term {
 public:
  /// The same graphs on `training`, which has the same items and value domain. Only `score_items` of an
  /// item-based term is valid on the result.
  virtual std::shared_ptr<const Term> rebind(const Training& training) const = 0;
};

}  // namespace cfcomm::detail
