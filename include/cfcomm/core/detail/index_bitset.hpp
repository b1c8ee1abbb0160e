#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <cfcomm/core/index.hpp>

namespace cfcomm::detail {

/// A set of indices whose test yields 0 or 1, for loops that filter without a branch.
class IndexBitset {
 public:
  /// Makes all indices below `size` valid.
  void reserve(Index size) {
    if (words_.size() <= size / word_bits) words_.resize(size / word_bits + 1);
  }

  void insert(Index index) { words_[index / word_bits] |= get_mask(index); }
  void erase(Index index) { words_[index / word_bits] &= ~get_mask(index); }
  std::size_t count(Index index) const { return words_[index / word_bits] >> index % word_bits & 1U; }

 private:
  static constexpr Index word_bits = 64;

  static std::uint64_t get_mask(Index index) { return std::uint64_t{1} << index % word_bits; }

  std::vector<std::uint64_t> words_;
};

}  // namespace cfcomm::detail
