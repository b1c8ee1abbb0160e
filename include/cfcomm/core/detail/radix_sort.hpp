#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/counting_sort.hpp>

namespace cfcomm::detail {

/// Stably sorts fewer than 2^32 `elements` by the unsigned integer `get_key(element)`, least significant
/// digit first. A digit has about as many values as there are elements.
/// @param spare As many elements, which are overwritten. On return `elements` and `spare` may be swapped.
/// @param key_mask The bits in which keys may differ.
template <class T, class GetKey>
void radix_sort(std::span<T>& elements, std::span<T>& spare, std::uint64_t key_mask, GetKey get_key) {
  constexpr int max_digit_bits = 11;  // the counters and the destinations then stay in cache
  if (key_mask == 0 || elements.empty()) return;
  const int key_bits = std::bit_width(key_mask);
  const int max_bits = std::min<int>(std::bit_width(elements.size()), max_digit_bits);
  const int pass_count = (key_bits + max_bits - 1) / max_bits;
  const int digit_bits = (key_bits + pass_count - 1) / pass_count;
  const std::uint64_t digit_mask = (std::uint64_t{1} << digit_bits) - 1;
  std::array<Index, (1U << max_digit_bits) + 1> storage;  // each pass clears the part that it uses
  std::span<Index> offsets(storage.data(), digit_mask + 2);
  for (int shift = 0; shift < key_bits; shift += digit_bits) {
    if ((key_mask >> shift & digit_mask) == 0) continue;
    std::ranges::fill(offsets, 0);
    counting_sort(
        offsets,
        [&, source = elements](auto emit) {
          for (const T element : source) emit(std::uint64_t{get_key(element)} >> shift & digit_mask, element);
        },
        [target = spare](Index position, T element) { target[position] = element; });
    std::swap(elements, spare);
  }
}

/// Sorts `elements` by ascending `get_key(element)`, in any order among equal keys. A comparison sort
/// mispredicts every other branch, so all but short vectors get `radix_sort`, in their spare capacity.
template <class T, class GetKey>
void sort_by_key(std::vector<T>& elements, GetKey get_key) {
  constexpr std::size_t min_radix_size = 16 * sizeof(get_key(T{}));
  const std::size_t size = elements.size();
  if (size < min_radix_size || size >= no_index) {
    std::sort(elements.begin(), elements.end(), [&](T a, T b) { return get_key(a) < get_key(b); });
    return;
  }
  std::uint64_t key_mask = 0;
  for (const T element : elements) key_mask |= get_key(element) ^ get_key(elements[0]);
  elements.resize(2 * size);
  std::span<T> sorted(elements.data(), size);
  std::span<T> spare(elements.data() + size, size);
  radix_sort(sorted, spare, key_mask, get_key);
  if (sorted.data() != elements.data()) std::ranges::copy(sorted, elements.begin());
  elements.resize(size);
}

}  // namespace cfcomm::detail
