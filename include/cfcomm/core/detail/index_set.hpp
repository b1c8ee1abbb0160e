#pragma once

#include <algorithm>
#include <vector>

#include <cfcomm/core/index.hpp>

namespace cfcomm::detail {

/// Sorts `indices`, and removes duplicates and `no_index`.
inline std::vector<Index> make_index_set(std::vector<Index> indices) {
  std::sort(indices.begin(), indices.end());
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  if (!indices.empty() && indices.back() == no_index) indices.pop_back();
  return indices;
}

}  // namespace cfcomm::detail
