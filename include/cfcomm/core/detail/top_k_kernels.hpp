#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <span>

#include <cfcomm/core/detail/simd.hpp>

// The SIMD kernels of `TopKSelector`.

namespace cfcomm::detail {

/// The bit pattern of a float. Positive floats have positive keys in the same order.
using SortKey32 = std::int32_t;

/// Pads an array of keys; it is less than every real key.
inline constexpr SortKey32 padding_key = std::numeric_limits<SortKey32>::min();

/// Returns a threshold of at least `low` that `min_count` to `max_count` keys reach, or else the highest one
/// that `min_count` keys reach. Bisection moves each bound to an actual key, so ties end the search early.
struct FindThreshold {
  template <std::size_t Bytes>
  [[gnu::always_inline]] static SortKey32 run(std::span<const SortKey32> keys, SortKey32 low,
                                              std::size_t min_count, std::size_t max_count) {
    using V = Vector<SortKey32, Bytes>;
    SortKey32 high = std::numeric_limits<SortKey32>::max();
    for (SortKey32 pivot = low;; pivot = std::midpoint(high, low)) {
      V below_count{};
      V min_above = V{} + high;
      V max_below = V{} + low;
      for (std::size_t i = 0; i < keys.size(); i += Bytes / sizeof(SortKey32)) {
        V key;
        load(key, keys.data() + i);
        const V is_below = key < pivot;
        const V upper = is_below ? min_above : key;
        const V lower = is_below ? key : max_below;
        below_count -= is_below;
        min_above = upper < min_above ? upper : min_above;
        max_below = lower > max_below ? lower : max_below;
      }
      const std::size_t count = keys.size() - static_cast<std::uint32_t>(fold<Fold::sum>(below_count));
      if (count < min_count) {
        high = fold<Fold::max>(max_below);
      } else {
        low = fold<Fold::min>(min_above);
        if (count <= max_count) return low;
      }
      if (low == high) return low;
    }
  }
};

/// Sets `maxima[g]` to the largest key of `values[g]`, `values[g + maxima.size()]` and so on.
struct FindGroupMaxima {
  template <std::size_t Bytes>
  [[gnu::always_inline]] static void run(std::span<const float> values, std::span<SortKey32> maxima) {
    std::memcpy(maxima.data(), values.data(), maxima.size_bytes());
    for (std::size_t start = maxima.size(); start < values.size(); start += maxima.size()) {
      const std::size_t size = std::min(maxima.size(), values.size() - start);
      for (std::size_t i = 0; i < size; i += Bytes / sizeof(SortKey32)) {
        Vector<SortKey32, Bytes> key;
        Vector<SortKey32, Bytes> maximum;
        load(key, values.data() + start + i);
        load(maximum, maxima.data() + i);
        maximum = key > maximum ? key : maximum;
        store(maxima.data() + i, maximum);
      }
    }
  }
};

/// Sets `ranks[i]` to the number of keys greater than `keys[i]`. Quadratic, but branch-free.
struct CountRanks {
  /// The number of elements past `keys.size()` that may be read from `keys` and written to `ranks`.
  static constexpr std::size_t padding = 2 * lane_padding;

  template <std::size_t Bytes>
  [[gnu::always_inline]] static void run(std::span<const SortKey32> keys, SortKey32* ranks) {
    using V = Vector<SortKey32, Bytes>;
    constexpr std::size_t lane_count = Bytes / sizeof(SortKey32);
    for (std::size_t i = 0; i < keys.size(); i += 2 * lane_count) {
      V first;
      V second;
      V first_rank{};
      V second_rank{};
      load(first, keys.data() + i);
      load(second, keys.data() + i + lane_count);
      for (const SortKey32 key : keys) {
        first_rank -= key > first;
        second_rank -= key > second;
      }
      store(ranks + i, first_rank);
      store(ranks + i + lane_count, second_rank);
    }
  }
};

}  // namespace cfcomm::detail
