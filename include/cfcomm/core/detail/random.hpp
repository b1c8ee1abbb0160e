#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include <cfcomm/core/index.hpp>

namespace cfcomm::detail {

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014): every input bit affects every output bit.
constexpr std::uint64_t mix_bits(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9U;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBU;
  return x ^ (x >> 31U);
}

/// The SplitMix64 generator. The standard distributions are implementation-defined, so they would give a seed
/// different results with different standard libraries.
class Random {
 public:
  /// Streams of one seed are independent, so each iteration of a parallel loop can have its own.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(mix_bits(mix_bits(seed + increment) + stream)) {}

  std::uint64_t next() { return mix_bits(state_ += increment); }

  /// Returns a uniform value in [0, 1).
  double draw_uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  /// Returns a uniform integer in [0, bound).
  template <class Integer>
  Integer draw_below(Integer bound) {
    return static_cast<Integer>(next() % static_cast<std::uint64_t>(bound));
  }

  /// Returns a standard normal value, by the Box-Muller transform.
  double draw_normal() {
    const double radius = std::sqrt(-2 * std::log(1 - draw_uniform()));
    return radius * std::cos(2 * std::numbers::pi * draw_uniform());
  }

  /// The Fisher-Yates shuffle.
  template <class Sequence>
  void shuffle(Sequence& values) {
    for (std::size_t remaining = values.size(); remaining > 1; --remaining)
      std::swap(values[remaining - 1], values[draw_below(remaining)]);
  }

  /// Returns a random permutation of 0 to `size - 1`.
  std::vector<Index> draw_permutation(Index size) {
    std::vector<Index> order(size);
    std::iota(order.begin(), order.end(), Index{0});
    shuffle(order);
    return order;
  }

 private:
  static constexpr std::uint64_t increment = 0x9E3779B97F4A7C15U;
  std::uint64_t state_;
};

}  // namespace cfcomm::detail
