#pragma once

#include <compare>
#include <cstddef>
#include <iterator>

#include <cfcomm/core/index.hpp>

namespace cfcomm::detail {

/// Iterates over parallel arrays of indices and values, and yields each pair as a `Value`.
template <class Value>
struct RowIterator {
  using iterator_concept = std::random_access_iterator_tag;
  using iterator_category = std::input_iterator_tag;  // a C++17 forward iterator must yield references
  using value_type = Value;
  using difference_type = std::ptrdiff_t;

  const Index* index = nullptr;
  const float* value = nullptr;

  Value operator*() const { return {*index, *value}; }
  Value operator[](difference_type offset) const { return {index[offset], value[offset]}; }

  RowIterator& operator+=(difference_type offset) {
    index += offset;
    value += offset;
    return *this;
  }
  RowIterator& operator-=(difference_type offset) { return *this += -offset; }
  RowIterator& operator++() { return *this += 1; }
  RowIterator& operator--() { return *this -= 1; }
  RowIterator operator++(int) { return {index++, value++}; }
  RowIterator operator--(int) { return {index--, value--}; }

  friend RowIterator operator+(RowIterator iterator, difference_type offset) { return iterator += offset; }
  friend RowIterator operator+(difference_type offset, RowIterator iterator) { return iterator += offset; }
  friend RowIterator operator-(RowIterator iterator, difference_type offset) { return iterator -= offset; }
  friend difference_type operator-(RowIterator a, RowIterator b) { return a.index - b.index; }
  friend bool operator==(RowIterator a, RowIterator b) { return a.index == b.index; }
  friend std::strong_ordering operator<=>(RowIterator a, RowIterator b) { return a.index <=> b.index; }
};

}  // namespace cfcomm::detail
