#pragma once

#include <cstddef>

#include <cfcomm/core/row.hpp>

namespace cfcomm::detail {

/// Calls `compute(i)` for each i below `count`, and assigns the value of the `Entry` that it returns to
/// `get_slot(entry.index)`. The indices must be distinct, as those of a sparse row are.
///
/// Neither the compiler nor the processor knows that they are, so in a plain loop each load of a slot may
/// wait for the previous store. Here the loads of four entries precede their stores.
template <class GetSlot, class Compute>
[[gnu::always_inline]] inline void scatter(std::size_t count, GetSlot get_slot, Compute compute) {
  const auto store_entries = [&](auto... entries) { ((get_slot(entries.index) = entries.value), ...); };
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) store_entries(compute(i), compute(i + 1), compute(i + 2), compute(i + 3));
  for (; i < count; ++i) store_entries(compute(i));
}

/// The same for an array of floats.
template <class Compute>
[[gnu::always_inline]] inline void scatter(std::size_t count, float* slots, Compute compute) {
  scatter(count, [slots](Index index) -> float& { return slots[index]; }, compute);
}

}  // namespace cfcomm::detail
