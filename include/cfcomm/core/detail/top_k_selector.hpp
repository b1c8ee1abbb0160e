#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/top_k_kernels.hpp>
#include <cfcomm/core/row.hpp>

namespace cfcomm::detail {

/// Selects the top-k positive values of an array in the order of `ByValueDescending`. It bisects for the
/// k-th value with SIMD counting passes, where a heap or `std::nth_element` would mispredict most branches.
class TopKSelector {
 public:
  /// Selects the `count` largest positive `values`. `get_index(position)` returns the distinct index of each.
  /// Unless there are at most 4 × `count` values, they must be zero-padded to a multiple of `lane_padding`.
  template <class GetIndex>
  void select_top_k(std::size_t vector_bytes, std::span<const float> values, std::size_t count,
                    GetIndex get_index) {
    vector_bytes_ = vector_bytes;
    size_ = 0;
    if (count == 0) return;
    reserve(values.size());
    if (should_use_groups(values.size(), count)) {
      gather_from_groups(values, find_group_threshold(values, count));
    } else {
      gather_positive(values);
    }
    for (std::size_t i = 0, size = size_; i < size; ++i) {
      const auto position = static_cast<Index>(index_keys_[i]);
      value_keys_[i] = std::bit_cast<Key>(values[position]);
      index_keys_[i] = encode_index(get_index(position));
    }
    if (size_ > count) truncate_selection(count);
  }

  /// Returns the increasing positions of the `values` that are at most `tolerance_ulps` below a threshold
  /// that at least `count` > 0 of them reach. Returns none if there are few values, or if that threshold is
  /// not a positive normal float. The values must be zero-padded. It invalidates the selection.
  std::span<const SortKey32> find_near_top_k(std::size_t vector_bytes, std::span<const float> values,
                                             std::size_t count, SortKey32 tolerance_ulps) {
    if (!should_use_groups(values.size(), count)) return {};
    vector_bytes_ = vector_bytes;
    reserve(values.size());
    const Key threshold = find_group_threshold(values, count);
    if (!std::isnormal(std::bit_cast<float>(threshold))) return {};
    gather_from_groups(values, threshold - tolerance_ulps);
    return {index_keys_.data(), size_};
  }

  /// Returns the number of selected entries.
  std::size_t size() const { return size_; }

  /// Returns a selected entry. Their order is unspecified.
  Entry operator[](std::size_t i) const {
    return {decode_index(index_keys_[i]), std::bit_cast<float>(value_keys_[i])};
  }

  /// Returns the last selected entry in ranking order. The selection must not be empty.
  Entry find_last() const {
    std::int64_t min = std::numeric_limits<std::int64_t>::max();
    for (std::size_t i = 0; i < size_; ++i) {
      min = std::min(min, std::int64_t{value_keys_[i]} << 32U | ~decode_index(index_keys_[i]));
    }
    return {~static_cast<Index>(min), std::bit_cast<float>(static_cast<Key>(min >> 32U))};
  }

  /// Replaces `out` with the selected entries, sorted by index. All indices must be below `index_bound`.
  void write_sorted(std::size_t index_bound, std::vector<Entry>& out) {
    if (size_ <= max_quadratic_size) {
      dispatch_vectorized<CountRanks>(vector_bytes_, std::span<const Key>(index_keys_.data(), size_),
                                      scratch_.data());
    } else {
      rank_with_bitset(index_bound);
    }
    out.resize(size_);
    for (std::size_t i = 0; i < out.size(); ++i) out[static_cast<Index>(scratch_[i])] = (*this)[i];
  }

 private:
  using Key = SortKey32;

  struct BitsetWord {
    std::uint64_t bits;  // which of 64 consecutive indices are selected
    Key prefix_count;    // the number of selected indices in earlier words
  };

  static constexpr Key min_positive_key = 1;
  static constexpr std::size_t max_quadratic_size = 512;  // beyond it, a bitset is faster than `CountRanks`

  // The key decreases as the index increases, and is never `padding_key`.
  static Key encode_index(Index index) { return static_cast<Key>(index ^ 0x7FFFFFFFU); }
  static Index decode_index(Key key) { return static_cast<Index>(key) ^ 0x7FFFFFFFU; }

  Key find_threshold(std::vector<Key>& keys, std::size_t size, Key low, std::size_t min_count,
                     std::size_t max_count) const {
    std::fill_n(keys.data() + size, lane_padding, padding_key);
    return dispatch_vectorized<FindThreshold>(vector_bytes_,
                                              std::span<const Key>(keys.data(), round_up(size, lane_padding)),
                                              low, min_count, max_count);
  }

  void reserve(std::size_t value_count) {
    for (auto* array : {&value_keys_, &index_keys_, &scratch_})
      ensure_size(*array, value_count + CountRanks::padding);
  }

  static bool should_use_groups(std::size_t value_count, std::size_t count) {
    return value_count / 4 > std::max(count, lane_padding);
  }

  // Both gather functions write positions to `index_keys_`.
  void gather_positive(std::span<const float> values) {
    Key* const positions = index_keys_.data();
    std::size_t size = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      positions[size] = static_cast<Key>(i);
      size += static_cast<std::size_t>(std::bit_cast<Key>(values[i]) >= min_positive_key);
    }
    size_ = size;
  }

  // If the maxima of `count` strided groups reach a threshold, the top-k reach it too. Returns
  // `min_positive_key` if fewer are positive. The maxima are left in `scratch_`.
  Key find_group_threshold(std::span<const float> values, std::size_t count) {
    group_count_ = round_up(
        static_cast<std::size_t>(std::sqrt(static_cast<double>(count) * static_cast<double>(values.size()))),
        lane_padding);
    dispatch_vectorized<FindGroupMaxima>(vector_bytes_,
                                         std::span(values.data(), round_up(values.size(), lane_padding)),
                                         std::span(scratch_.data(), group_count_));
    return find_threshold(scratch_, group_count_, min_positive_key, count, count + count / 8);
  }

  // Reads only the groups whose maximum reaches `threshold`.
  void gather_from_groups(std::span<const float> values, Key threshold) {
    Key* const groups = scratch_.data();
    std::size_t selected_count = 0;
#pragma GCC unroll 4
    for (std::size_t group = 0, group_count = group_count_; group < group_count; ++group) {
      const bool is_selected = groups[group] >= threshold;
      groups[selected_count] = static_cast<Key>(group);
      selected_count += static_cast<std::size_t>(is_selected);
    }
    Key* const positions = index_keys_.data();
    std::size_t size = 0;
    for (std::size_t start = 0; start < values.size(); start += group_count_) {
      while (selected_count > 0 && start + static_cast<Index>(groups[selected_count - 1]) >= values.size())
        --selected_count;
#pragma GCC unroll 4
      for (const Key group : std::span(groups, selected_count)) {
        const std::size_t position = start + static_cast<Index>(group);
        positions[size] = static_cast<Key>(position);
        size += static_cast<std::size_t>(std::bit_cast<Key>(values[position]) >= threshold);
      }
    }
    size_ = size;
  }

  // Keeps the values above the k-th, then the ties with the lowest indices.
  void truncate_selection(std::size_t count) {
    const Key threshold = find_threshold(value_keys_, size_, min_positive_key, count, count);
    std::size_t kept_count = 0;
    std::size_t tie_count = 0;
    for (std::size_t i = 0, size = size_; i < size; ++i) {
      const Key value_key = value_keys_[i];
      const Key index_key = index_keys_[i];
      value_keys_[kept_count] = value_key;
      index_keys_[kept_count] = index_key;
      scratch_[tie_count] = index_key;
      kept_count += static_cast<std::size_t>(value_key > threshold);
      tie_count += static_cast<std::size_t>(value_key == threshold);
    }
    const std::size_t remaining = count - kept_count;
    const Key index_threshold =
        tie_count > remaining ? find_threshold(scratch_, tie_count, padding_key + 1, remaining, remaining)
                              : padding_key;
    for (const Key index_key : std::span(scratch_.data(), tie_count)) {
      value_keys_[kept_count] = threshold;
      index_keys_[kept_count] = index_key;
      kept_count += static_cast<std::size_t>(index_key >= index_threshold);
    }
    size_ = count;
  }

  // Writes the rank of each selected index to `scratch_`, in O(size + index_bound / 64).
  void rank_with_bitset(std::size_t index_bound) {
    const std::span<const Key> keys(index_keys_.data(), size_);
    const auto get_bit = [](Key key) { return std::uint64_t{1} << decode_index(key) % 64; };
    bitset_.assign(index_bound / 64 + 1, {});
    for (const Key key : keys) bitset_[decode_index(key) / 64].bits |= get_bit(key);
    for (std::size_t i = 1; i < bitset_.size(); ++i) {
      bitset_[i].prefix_count = bitset_[i - 1].prefix_count + std::popcount(bitset_[i - 1].bits);
    }
    Key* rank = scratch_.data();
    for (const Key key : keys) {
      const BitsetWord& word = bitset_[decode_index(key) / 64];
      *rank++ = word.prefix_count + std::popcount(word.bits & (get_bit(key) - 1));
    }
  }

  std::size_t vector_bytes_ = 0;
  std::size_t group_count_ = 0;
  std::size_t size_ = 0;  // the used length of `value_keys_` and `index_keys_`
  std::vector<Key> value_keys_;
  std::vector<Key> index_keys_;
  std::vector<Key> scratch_;
  std::vector<BitsetWord> bitset_;
};

}  // namespace cfcomm::detail
