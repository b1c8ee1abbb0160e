#pragma once

#include <vector>

#include <cfcomm/core/detail/top_k.hpp>

namespace cfcomm::detail {

/// The items with a positive value, by descending value.
inline std::vector<Index> sort_positive_items(const std::vector<float>& values) {
  std::vector<Entry> entries;
  for (Index item = 0; item < values.size(); ++item) {
    if (values[item] > 0) entries.push_back({item, values[item]});
  }
  sort_by_value(entries);
  std::vector<Index> order;
  order.reserve(entries.size());
  for (const Entry entry : entries) order.push_back(entry.index);
  return order;
}

}  // namespace cfcomm::detail
