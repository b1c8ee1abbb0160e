#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/index.hpp>

namespace cfcomm::detail {

/// The scatter pass of a large counting sort, with software write combining.
///
/// With many keys, each store of a direct scatter misses the cache and the TLB. Elements are instead buffered
/// in buckets of adjacent keys, so that the stores of a full bucket are confined to a small part of the
/// output. The elements of one key keep their order.
template <class... Fields>
class BufferedScatter {
 public:
  /// Whether it is faster than a direct scatter of `element_count` elements to `key_count` keys.
  static bool outperforms_direct_scatter(Offset element_count, std::size_t key_count) {
    constexpr Offset min_element_count = Offset{1} << 18U;
    constexpr std::size_t min_key_count = 8192;  // with fewer, each key's current cache lines stay in cache
    return element_count >= min_element_count && key_count >= min_key_count;
  }

  /// @param cursors The next position of each key.
  /// @param element_count The approximate number of elements; an eighth of them are buffered at most.
  /// @param outputs One array per field.
  BufferedScatter(std::span<Offset> cursors, Offset element_count, Fields*... outputs)
      : cursors_(cursors),
        outputs_(outputs...),
        key_shift_(static_cast<unsigned>(std::bit_width(cursors.size() / max_bucket_count))),
        sizes_((cursors.size() >> key_shift_) + 1),
        // An odd capacity spreads the buckets over the cache sets.
        capacity_(std::min<Offset>(element_count / (8 * sizes_.size()), max_capacity) | 1U),
        elements_(make_large_vector<Element>(sizes_.size() * capacity_)) {}

  void push(Index key, Fields... fields) {
    const std::size_t bucket = key >> key_shift_;
    elements_[bucket * capacity_ + sizes_[bucket]] = {key, {fields...}};
    if (++sizes_[bucket] == capacity_) flush_bucket(bucket);
  }

  /// Must follow the last `push`.
  void flush() {
    for (std::size_t bucket = 0; bucket < sizes_.size(); ++bucket) flush_bucket(bucket);
  }

 private:
  struct Element {
    Index key;
    std::tuple<Fields...> fields;
  };

  static constexpr std::size_t max_bucket_count = 256;
  static constexpr Offset max_capacity = 4096;
  static constexpr std::size_t prefetch_distance = 16;

  [[gnu::noinline]] void flush_bucket(std::size_t bucket) {
    const std::span<const Element> elements(&elements_[bucket * capacity_], std::exchange(sizes_[bucket], 0));
    const auto write_elements = [&, cursors = cursors_.data()](Fields*... outputs) {
      for (std::size_t i = 0; i < elements.size(); ++i) {
        const Offset prefetch_position =
            cursors[elements[std::min(i + prefetch_distance, elements.size() - 1)].key];
        (__builtin_prefetch(outputs + prefetch_position, 1), ...);
        const Offset position = cursors[elements[i].key]++;
        std::tie(outputs[position]...) = elements[i].fields;
      }
    };
    std::apply(write_elements, outputs_);
  }

  std::span<Offset> cursors_;
  std::tuple<Fields*...> outputs_;
  unsigned key_shift_;
  std::vector<std::size_t> sizes_;  // by bucket
  std::size_t capacity_;            // of a bucket
  std::vector<Element> elements_;
};

}  // namespace cfcomm::detail
