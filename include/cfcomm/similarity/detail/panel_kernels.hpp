#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <cfcomm/core/detail/simd.hpp>
#include <cfcomm/similarity/detail/dense_columns.hpp>

// The SIMD kernels that accumulate, in registers, the sums of profile segments with the rows of one panel.

namespace cfcomm::detail {

/// A query's entry in a dense column, in the lane unit.
struct PackedEntry {
  Index slot;
  std::uint32_t bits;  ///< A float, or a 16-bit integer twice, because a 32-bit broadcast is a plain load.
};

/// A range of one query's packed entries that is short enough for a lane to accumulate without overflow.
struct ProfileSegment {
  std::size_t query;
  std::size_t begin;
  std::size_t end;
};

/// Panel columns are read in an irregular order, so they are prefetched this many entries ahead. As many
/// padding entries must follow the last segment.
inline constexpr std::size_t panel_prefetch_distance = 16;

template <std::size_t Bytes>
[[gnu::always_inline]] inline void prefetch_bytes(const void* start) {
  static_assert(Bytes <= 128);
  __builtin_prefetch(start);
  if constexpr (Bytes > 64) __builtin_prefetch(static_cast<const std::byte*>(start) + 64);
}

/// Assigns element by element, because g++ would keep a value-initialised array in memory.
template <class V, std::size_t Size>
[[gnu::always_inline]] inline void set_to_zero(std::array<V, Size>& vectors) {
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Size; ++i) vectors[i] = V{};
}

template <class Lane, class V>
[[gnu::always_inline]] inline void broadcast(std::uint32_t bits, V& vector) {
  if constexpr (std::is_integral_v<Lane>) {
    vector = reinterpret_cast<V>(Vector<std::uint32_t, sizeof(V)>{} + bits);
  } else {
    vector = static_cast<Lane>(std::bit_cast<float>(bits)) - V{};
  }
}

/// Adds the entries in order, and therefore rounds exactly as `accumulate_column` does.
template <Needs needs, class Lane>
struct SequentialSummation {
  static constexpr std::size_t accumulator_registers = 12;  // of the 16 that SSE2 and AVX2 have
  static constexpr std::size_t max_vector_count = std::bit_floor(accumulator_registers / count_sums(needs));

  template <class V, std::size_t Count>
  [[gnu::always_inline]] static void accumulate(const PanelColumn<Lane>* panel, std::size_t first_lane,
                                                std::span<const PackedEntry> entries,
                                                std::array<V, Count * count_sums(needs)>& sums) {
    for (const PackedEntry& entry : entries) {
      prefetch_bytes<Count * sizeof(V)>(&panel[(&entry)[panel_prefetch_distance].slot].lanes[first_lane]);
      V a;
      broadcast<Lane>(entry.bits, a);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < Count; ++i) {
        V b;
        load(b, &panel[entry.slot].lanes[first_lane + i * sizeof(V) / sizeof(Lane)]);
        if constexpr (needs != Needs::dot) {
          const auto is_present = b != absent_lane<needs, Lane>;
          b = is_present ? b : 0;
          sums[Count + i] += is_present ? V{} + 1 : 0;
          if constexpr (needs == Needs::moments) {
            const V masked_a = is_present ? a : 0;
            sums[2 * Count + i] += masked_a;
            sums[3 * Count + i] += b;
            sums[4 * Count + i] += masked_a * masked_a;
            sums[5 * Count + i] += b * b;
          }
        }
        const V product = a * b;
        sums[i] += product;
      }
    }
  }
};

/// For integer lanes, with the entries sorted by value. The inner loop keeps only the running n, Σb and Σb².
/// Where the value changes from a to a', summation by parts adds (a − a') Σb to Σab, and likewise for Σa and
/// Σa². Arithmetic is modulo 2^16, where `absent_lane` squares to 0 and changes only the top bit of Σb.
template <Needs needs>
struct SummationByParts {
  static constexpr std::size_t max_vector_count = 4;

  template <class V, std::size_t Count>
  [[gnu::always_inline]] static void accumulate(const PanelColumn<std::int16_t>* panel,
                                                std::size_t first_lane, std::span<const PackedEntry> entries,
                                                std::array<V, Count * count_sums(needs)>& sums) {
    constexpr auto absent = static_cast<std::uint16_t>(absent_lane<needs, std::int16_t>);
    std::array<V, 2 * Count> running;  // minus the number of absent entries, then Σb
    set_to_zero(running);
    const PackedEntry* const end = entries.data() + entries.size();
    for (const PackedEntry* entry = entries.data(); entry != end;) {
      const std::uint32_t bits = entry->bits;
      do {
        prefetch_bytes<Count * sizeof(V)>(&panel[entry[panel_prefetch_distance].slot].lanes[first_lane]);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < Count; ++i) {
          V b;
          load(b, &panel[entry->slot].lanes[first_lane + i * sizeof(V) / sizeof(absent)]);
          running[i] += reinterpret_cast<V>(b == absent);
          running[Count + i] += b;
          if constexpr (needs == Needs::moments) sums[5 * Count + i] += b * b;
        }
        ++entry;
      } while (entry != end && entry->bits == bits);

      V a;
      V next_a;
      broadcast<std::int16_t>(bits, a);
      broadcast<std::int16_t>(entry != end ? entry->bits : 0, next_a);
      const V entry_count = V{} + static_cast<std::uint16_t>(entry - entries.data());
#pragma GCC unroll 4
      for (std::size_t i = 0; i < Count; ++i) {
        const V count = entry_count + running[i];
        const V sum_b = running[Count + i] + (running[i] << 15);
        sums[i] += (a - next_a) * sum_b;
        sums[Count + i] = count;
        if constexpr (needs == Needs::moments) {
          sums[2 * Count + i] += (a - next_a) * count;
          sums[3 * Count + i] = sum_b;
          sums[4 * Count + i] += (a * a - next_a * next_a) * count;
        }
      }
    }
  }
};

constexpr bool uses_summation_by_parts(Needs needs, bool uses_integers) {
  return uses_integers && needs != Needs::dot;
}

/// Writes sum s of segment p, in the order of `Sums`, to `out[(p * count_sums(needs) + s) * stride]`.
template <Needs needs, class Lane>
struct PanelKernel {
  template <std::size_t Bytes>
  [[gnu::always_inline]] static void run(const PanelColumn<Lane>* panel, const PackedEntry* entries,
                                         std::span<const ProfileSegment> segments, PanelColumn<Lane>* out,
                                         std::size_t stride) {
    constexpr bool uses_integers = std::is_integral_v<Lane>;
    using Summation = std::conditional_t<uses_summation_by_parts(needs, uses_integers),
                                         SummationByParts<needs>, SequentialSummation<needs, Lane>>;
    using V = Vector<std::conditional_t<uses_integers, std::uint16_t, Lane>, Bytes>;
    constexpr std::size_t lane_count = Bytes / sizeof(Lane);
    constexpr std::size_t vector_count = std::min(panel_column_bytes / Bytes, Summation::max_vector_count);
    for (const ProfileSegment& segment : segments) {
      for (std::size_t sum = 0; sum < count_sums(needs); ++sum) {
        prefetch_bytes<panel_column_bytes>(out + sum * stride);
      }
      for (std::size_t first = 0; first < PanelColumn<Lane>::size; first += vector_count * lane_count) {
        std::array<V, vector_count * count_sums(needs)> sums;
        set_to_zero(sums);
        Summation::template accumulate<V, vector_count>(
            panel, first, {entries + segment.begin, entries + segment.end}, sums);
#pragma GCC unroll 24
        for (std::size_t i = 0; i < sums.size(); ++i) {
          store(&out[i / vector_count * stride].lanes[first + i % vector_count * lane_count], sums[i]);
        }
      }
      out += count_sums(needs) * stride;
    }
  }
};

}  // namespace cfcomm::detail
