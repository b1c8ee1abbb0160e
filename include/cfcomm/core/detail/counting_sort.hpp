#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/buffered_scatter.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/index.hpp>

// Stable counting sort in O(elements + keys). The input is a callable that enumerates the elements, so it may
// have any layout: it is called twice, and both times calls `emit(key, fields...)` for each element in order.

namespace cfcomm::detail {

/// Sorts the elements of `enumerate(emit)` on this thread, without allocating. `offsets` is a contiguous
/// range of key count + 1 zeros; on return, the elements with key k occupy [offsets[k], offsets[k + 1]).
/// `store(position, fields...)` writes one element to its sorted position.
template <class Offsets, class Enumerate, class Store>
void counting_sort(Offsets& offsets, Enumerate enumerate, Store store) {
  auto* const cursors = offsets.data() + 1;
  enumerate([=](std::size_t key, const auto&...) { ++cursors[key]; });
  std::exclusive_scan(cursors, offsets.data() + offsets.size(), cursors, offsets[0]);
  enumerate([&](std::size_t key, const auto&... fields) { store(cursors[key]++, fields...); });
}

/// One of `count` contiguous, equally sized parts of an input.
struct InputPartition {
  std::size_t index;
  std::size_t count;

  /// Returns the half-open range of this part in an input of `size` elements.
  std::pair<Offset, Offset> get_range(Offset size) const {
    return {size * index / count, size * (index + 1) / count};
  }

  /// Calls `visit(row, position)` for each entry in this part of the CSR matrix with row `offsets`.
  template <class Visit>
  void for_each_entry(std::span<const Offset> offsets, Visit visit) const {
    const auto [begin, end] = get_range(offsets.back());
    auto row =
        static_cast<Index>(std::upper_bound(offsets.begin(), offsets.end(), begin) - offsets.begin() - 1);
    for (Offset position = begin; position < end; ++row) {
      const Offset row_end = std::min(offsets[std::size_t{row} + 1], end);
      for (; position < row_end; ++position) visit(row, position);
    }
  }
};

/// Sorts in parallel into `outputs`, one array per field, and returns the `key_count + 1` offsets.
/// `enumerate(partition, emit)` enumerates one `InputPartition`. The result does not depend on their number.
template <class Enumerate, class... Fields>
std::vector<Offset> counting_sort(Offset element_count, Index key_count, const Execution& execution,
                                  Enumerate enumerate, Fields*... outputs) {
  // Each partition costs a thread and two passes over its own histogram.
  const std::size_t partition_count = std::clamp<Offset>(
      element_count / (min_steps_per_thread + 2 * Offset{key_count}), 1, execution.workers());
  std::vector<std::vector<Offset>> histograms(partition_count);
  parallel_for(execution, {.count = partition_count}, [&](Chunk chunk) {
    histograms[chunk.begin] = make_large_vector<Offset>(key_count);
    Offset* const counts = histograms[chunk.begin].data();
    enumerate(InputPartition{chunk.begin, partition_count}, [=](Index key, auto...) { ++counts[key]; });
  });
  auto offsets = make_large_vector<Offset>(std::size_t{key_count} + 1);
  for (Index key = 0; key < key_count; ++key) {
    Offset end = offsets[key];
    for (std::vector<Offset>& histogram : histograms) {
      const Offset count = std::exchange(histogram[key], end);
      end += count;
    }
    offsets[std::size_t{key} + 1] = end;
  }
  parallel_for(execution, {.count = partition_count}, [&](Chunk chunk) {
    const InputPartition partition{chunk.begin, partition_count};
    const std::span<Offset> cursors = histograms[chunk.begin];
    if (BufferedScatter<Fields...>::outperforms_direct_scatter(element_count / partition_count, key_count)) {
      BufferedScatter scatter(cursors, element_count / partition_count, outputs...);
      enumerate(partition, [&](Index key, Fields... fields) { scatter.push(key, fields...); });
      scatter.flush();
    } else {
      enumerate(partition, [=](Index key, Fields... fields) {
        const Offset position = cursors[key]++;
        ((outputs[position] = fields), ...);
      });
    }
  });
  return offsets;
}

}  // namespace cfcomm::detail
