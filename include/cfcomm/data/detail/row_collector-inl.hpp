#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/data/detail/row_collector.hpp>

namespace cfcomm::detail {

// Batches grow geometrically: a small input stays small, and a large one gets huge pages.
CFCOMM_INLINE void RowCollector::start_batch() {
  constexpr std::size_t min_batch_size = 256;
  constexpr std::size_t max_batch_size = std::size_t{1} << 21U;
  const std::size_t size = std::clamp(8 * current_.triplets.size(), min_batch_size, max_batch_size);
  const bool has_times = !current_.times.empty();
  batches_.push_back(std::exchange(current_, {}));
  reserve_large(current_.triplets, size);
  if (has_times) reserve_large(current_.times, size);
}

CFCOMM_INLINE std::vector<Batch> RowCollector::release(const BySide<std::vector<Index>>& index_maps) && {
  batches_.push_back(std::move(current_));
  Offset time_count = 0;
  for (Batch& batch : batches_) {
    batch.renumber(index_maps.user, index_maps.item);
    time_count += batch.times.size();
  }
  const Offset row_count = count_rows(batches_);
  require(time_count == 0 || time_count == row_count, "all rows or none must have a time, but {} of {} do",
          time_count, row_count);
  return std::move(batches_);
}

}  // namespace cfcomm::detail
