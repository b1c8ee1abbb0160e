#pragma once

#include <span>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>

namespace cfcomm::detail {

/// An accumulator's sum for one index. The index's factor is beside it, so that one cache miss loads both.
struct FactoredSlot {
  float sum;
  float factor;
};

/// Returns a slot with a sum of 0 for each of `factors`.
inline std::vector<FactoredSlot> make_factored_slots(std::span<const float> factors) {
  std::vector<FactoredSlot> slots;
  reserve_large(slots, factors.size());
  for (const float factor : factors) slots.push_back({0, factor});
  return slots;
}

}  // namespace cfcomm::detail
