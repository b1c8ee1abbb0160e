#pragma once

#include <algorithm>

#include <cfcomm/predict/attributes/detail/attribute_graphs.hpp>
#include <cfcomm/predict/memory_estimate.hpp>

namespace cfcomm::detail {

/// An upper bound on the memory of an attribute term, which assumes that every node has attributes.
/// @param extra_item_count The number of items without entries that `ratings` does not have.
inline MemoryEstimate estimate_attribute_memory(const AttributeOptions& options, const RatingMatrix& ratings,
                                                Index extra_item_count = 0) {
  constexpr double index_bytes_per_node = 100;  // for about ten attributes
  if (options.side == Side::user) {
    const auto like_bytes = static_cast<double>(sizeof(Entry) * ratings.size());
    return {.retained = like_bytes + index_bytes_per_node * ratings.users(), .temporary = like_bytes};
  }
  Index new_count = extra_item_count;
  Index faded_count = 0;
  for (Index item = 0; item < ratings.items(); ++item) {
    const Index entry_count = ratings.seen(Side::item)[item].size();
    new_count += Index{entry_count == 0};
    faded_count += Index{entry_count > 0 && compute_fade(entry_count, options.ranking_half_life) > 0};
  }
  const Index item_count = ratings.items() + extra_item_count;
  const Index rated_count = item_count - new_count;
  double edge_count = 0;
  double link_count = 0;
  for (const bool has_entries : {false, true}) {
    const Index source_count = has_entries ? faded_count : new_count;
    edge_count += static_cast<double>(source_count) *
                  limit_neighbour_count(options, has_entries, source_count, rated_count);
    link_count += static_cast<double>(rated_count) * std::min(source_count, max_attribute_link_count);
  }
  // The edges are held three times while they are transposed and truncated, and the links twice.
  return {.retained = sizeof(Entry) * (edge_count + link_count) + index_bytes_per_node * item_count,
          .temporary = sizeof(Entry) * std::max(2 * edge_count - link_count, link_count),
          .per_thread = 24.0 * item_count};
}

}  // namespace cfcomm::detail
