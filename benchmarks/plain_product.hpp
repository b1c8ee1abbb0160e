#pragma once

// A reference for the sparse kernels, though not a lower bound: one scatter-add per multiplication, and one
// pass that reads and clears the sums. It builds no index and selects no top-k.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/scatter.hpp>
#include <cfcomm/core/sparse_rows.hpp>

namespace benchmarks {

/// The rows by decreasing length, as the similarity kernels number them.
inline cfcomm::SparseRows sort_by_length(const cfcomm::SparseRows& matrix) {
  std::vector<cfcomm::Index> rows(matrix.rows());
  std::ranges::iota(rows, 0U);
  std::ranges::stable_sort(rows, std::greater(), [&](cfcomm::Index row) { return matrix[row].size(); });
  cfcomm::SparseRows sorted(matrix.columns());
  for (const cfcomm::Index row : rows) sorted.append(std::vector(matrix[row].begin(), matrix[row].end()));
  return sorted;
}

/// Returns the bit pattern of the largest entry of `left` × `right`. No entry of either is negative.
inline std::uint32_t find_largest_sum(const cfcomm::SparseRows& left, const cfcomm::SparseRows& right) {
  constexpr cfcomm::Index prefetch_distance = 3;
  constexpr std::size_t max_prefetched_count = 128;
  constexpr std::size_t sums_per_random_access = 6;  // a sequential pass over this many costs as much
  constexpr std::size_t block_size = 16;             // a cache line; a loop of fixed length is vectorised
  std::vector<float> storage(right.columns() + block_size);
  float* const sums = storage.data();
  std::uint32_t max = 0;
  const auto take_sum = [&](std::size_t index) {
    return std::bit_cast<std::uint32_t>(std::exchange(sums[index], 0.0F));
  };
  for (cfcomm::Index row = 0; row < left.rows(); ++row) {
    const cfcomm::Row query = left[row];
    std::size_t product_count = 0;
    for (cfcomm::Index i = 0; i < query.size(); ++i) {
      const cfcomm::Row prefetched = right[query.indices[std::min(i + prefetch_distance, query.size() - 1)]];
      for (std::size_t j = 0; j < std::min<std::size_t>(prefetched.size(), max_prefetched_count);
           j += block_size) {
        __builtin_prefetch(&prefetched.indices[j]);
        __builtin_prefetch(&prefetched.values[j]);
      }
      const float weight = query.values[i];
      const cfcomm::Row addends = right[query.indices[i]];
      cfcomm::detail::scatter(addends.size(), sums, [&](std::size_t j) {
        const auto [index, value] = addends[j];
        return cfcomm::Entry{index, sums[index] + weight * value};
      });
      product_count += addends.size();
    }
    if (product_count * sums_per_random_access >= right.columns()) {
      std::array<std::uint32_t, block_size> maxima{};
      for (std::size_t start = 0; start < right.columns(); start += block_size) {
        for (std::size_t j = 0; j < block_size; ++j) maxima[j] = std::max(maxima[j], take_sum(start + j));
      }
      max = std::max(max, std::ranges::max(maxima));
      continue;
    }
    for (const cfcomm::Index column : query.indices) {
#pragma GCC unroll 4
      for (const cfcomm::Index index : right[column].indices) max = std::max(max, take_sum(index));
    }
  }
  return max;
}

}  // namespace benchmarks
