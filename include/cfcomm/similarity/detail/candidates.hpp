#pragma once

#include <cstddef>
#include <span>
#include <tuple>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/simd.hpp>
#include <cfcomm/similarity/detail/measure_traits.hpp>

namespace cfcomm::detail {

/// Returns the number of leading fields of `Sums` that are accumulated.
constexpr std::size_t count_sums(Needs needs) {
  return needs == Needs::dot ? 1 : needs == Needs::count ? 2 : 6;
}

/// Calls `visit.operator()<needs>()`.
template <class Visit>
void dispatch_needs(Needs needs, Visit visit) {
  if (needs == Needs::dot) return visit.template operator()<Needs::dot>();
  if (needs == Needs::count) return visit.template operator()<Needs::count>();
  return visit.template operator()<Needs::moments>();
}

/// Adds one common column to the sums of a pair, which are `stride` apart in the order of `Sums`.
template <Needs needs, class T>
[[gnu::always_inline]] inline void accumulate_column(T* sums, std::size_t stride, T a, T b) {
  const T product = a * b;  // a separate statement prevents a fused multiply-add, as in the dense kernel
  sums[0] += product;
  if constexpr (needs != Needs::dot) sums[stride] += 1;
  if constexpr (needs == Needs::moments) {
    sums[2 * stride] += a;
    sums[3 * stride] += b;
    sums[4 * stride] += a * a;
    sums[5 * stride] += b * b;
  }
}

/// The rows that one query is compared with, and their sums as one padded array per field of `Sums`.
struct Candidates {
  std::span<const Index> ranks;
  std::size_t stride = 0;  ///< The number of elements from one array of sums to the next.
  std::tuple<std::vector<float>, std::vector<double>> storage;
  std::vector<float> similarities;

  /// Allocates the sums of up to `size` rows, and returns the first array.
  template <Needs needs>
  SumType<needs>* reserve(std::size_t size) {
    stride = round_up(size, lane_padding);
    ensure_size(similarities, stride);
    return ensure_size(std::get<std::vector<SumType<needs>>>(storage), stride * count_sums(needs));
  }

  template <Needs needs>
  SumType<needs>* get_sums() {
    return std::get<std::vector<SumType<needs>>>(storage).data();
  }
};

}  // namespace cfcomm::detail
