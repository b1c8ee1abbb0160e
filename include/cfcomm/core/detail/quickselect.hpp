#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace cfcomm::detail {

/// Returns the `n`th largest of distinct `keys`, counting from 1. This quickselect partitions without
/// branches: it writes each key to both ends of a buffer and advances one end. Branch mispredictions dominate
/// the time of `std::nth_element`.
inline std::uint64_t find_nth_largest(std::span<const std::uint64_t> keys, std::size_t n,
                                      std::vector<std::uint64_t>& scratch) {
  const std::size_t half = keys.size();
  if (scratch.size() < 2 * half) scratch.resize(2 * half);
  for (std::size_t round = 0;; ++round) {
    const std::size_t size = keys.size();
    const std::uint64_t a = keys[size / 4];
    const std::uint64_t b = keys[size / 2];
    const std::uint64_t pivot = std::max(std::min(a, b), std::min(std::max(a, b), keys[size * 3 / 4]));
    std::uint64_t* const out = scratch.data() + round % 2 * half;
    std::size_t larger_count = 0;
    std::size_t last = size - 1;
    for (const std::uint64_t key : keys) {
      out[larger_count] = out[last] = key;
      larger_count += static_cast<std::size_t>(key > pivot);
      last -= static_cast<std::size_t>(key < pivot);
    }
    if (n == larger_count + 1) return pivot;
    if (n <= larger_count) {
      keys = {out, larger_count};
    } else {
      n -= larger_count + 1;
      keys = {out + larger_count + 1, size - larger_count - 1};
    }
  }
}

}  // namespace cfcomm::detail
