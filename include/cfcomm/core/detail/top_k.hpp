#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <cfcomm/core/detail/radix_sort.hpp>
#include <cfcomm/core/row.hpp>

// Top-k selection. `partition_top_k` is the general routine, for any element type and order; `keep_top_k`
// and `TopK` apply it to a vector and to a stream. top_k_selector.hpp and quickselect.hpp specialise it for
// the two inner loops in which its branch mispredictions would dominate; benchmarks/top_k.cpp measures that.

namespace cfcomm::detail {

/// The ranking order of entries: by decreasing value, then by increasing index.
struct ByValueDescending {
  bool operator()(Entry a, Entry b) const {
    return a.value != b.value ? a.value > b.value : a.index < b.index;
  }
};

/// An integer that descends in the order of `ByValueDescending`.
inline std::uint64_t make_ranking_key(Entry entry) {
  constexpr std::uint32_t sign_bit = 1U << 31U;
  const auto bits = std::bit_cast<std::uint32_t>(entry.value + 0.0F);  // -0 becomes 0
  return std::uint64_t{bits < sign_bit ? bits | sign_bit : ~bits} << 32U | ~entry.index;
}

inline void sort_by_index(std::vector<Entry>& entries) {
  sort_by_key(entries, [](Entry entry) { return entry.index; });
}

inline void sort_by_value(std::vector<Entry>& entries) {
  sort_by_key(entries, [](Entry entry) { return ~make_ranking_key(entry); });
}

/// Moves the first `count` elements in the order of `compare` to the front, in O(size), and returns them.
/// They are unsorted, except that the `count`th is last if it exists.
template <class T, class Compare = ByValueDescending>
std::span<T> partition_top_k(std::span<T> elements, std::size_t count, Compare compare = {}) {
  if (count > elements.size()) return elements;
  T* const first = elements.data();
  if (count > 0) std::nth_element(first, first + (count - 1), first + elements.size(), compare);
  return elements.first(count);
}

/// Truncates `elements` to the result of `partition_top_k`, if it has more than `count` elements.
template <class T, class Compare = ByValueDescending>
void keep_top_k(std::vector<T>& elements, std::size_t count, Compare compare = {}) {
  if (elements.size() > count) elements.resize(partition_top_k(std::span(elements), count, compare).size());
}

/// The top-k of a stream of entries, in O(k) memory. Most entries cost one comparison with the threshold.
class TopK {
 public:
  /// Starts a stream, of which the best `count` entries with a value of at least `threshold` are kept.
  void reset(std::size_t count, float threshold = -std::numeric_limits<float>::infinity()) {
    count_ = count;
    threshold_ = threshold;
    entries_.clear();
  }

  /// Returns the value below which an entry cannot enter the top-k.
  float threshold() const { return threshold_; }

  void push(Entry entry) {
    if (!(entry.value >= threshold_) || count_ == 0) return;
    if (count_ <= max_sorted_count) return insert_sorted(entry);
    entries_.push_back(entry);
    if (entries_.size() < 2 * count_) return;
    keep_top_k(entries_, count_);
    threshold_ = entries_.back().value;
  }

  /// Returns the top-k in the order of `ByValueDescending`.
  const std::vector<Entry>& sorted() {
    keep_top_k(entries_, count_);
    sort_by_value(entries_);
    return entries_;
  }

 private:
  // Up to this k, insertion sort raises the threshold after every entry. Beyond it, a buffer of 2k entries
  // is truncated whenever it is full.
  static constexpr std::size_t max_sorted_count = 32;

  void insert_sorted(Entry entry) {
    if (entries_.size() < count_) {
      entries_.push_back(entry);
    } else if (!ByValueDescending{}(entry, entries_.back())) {
      return;
    }
    std::size_t i = entries_.size() - 1;
    for (; i > 0 && ByValueDescending{}(entry, entries_[i - 1]); --i) entries_[i] = entries_[i - 1];
    entries_[i] = entry;
    if (entries_.size() == count_) threshold_ = entries_.back().value;
  }

  std::size_t count_ = 0;
  float threshold_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace cfcomm::detail
