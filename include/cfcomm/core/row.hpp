#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <cfcomm/core/detail/row_iterator.hpp>
#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// One stored element of a sparse row: a rating of a profile, or an edge of a node.
struct Entry {
  Index index = 0;  ///< The column: an item, a user or a neighbour.
  float value = 0;  ///< The rating or weight.

  /// Compares both fields.
  friend bool operator==(const Entry&, const Entry&) = default;
};

/// A non-owning view of a sparse row, sorted by index. It models `std::ranges::view`, `borrowed_range` and
/// `random_access_range`. Its elements are temporaries, so a `views::transform` over it must return by value.
struct Row {
  std::span<const Index> indices{};  ///< Strictly increasing.
  std::span<const float> values{};   ///< One per index.

  /// A random-access iterator that yields each `Entry` by value.
  using Iterator = detail::RowIterator<Entry>;

  /// Returns an iterator to the first entry.
  Iterator begin() const { return {indices.data(), values.data()}; }
  /// Returns the past-the-end iterator.
  Iterator end() const { return {indices.data() + size(), values.data() + size()}; }
  /// Returns the number of entries.
  Index size() const { return static_cast<Index>(indices.size()); }
  /// Returns whether there are no entries.
  bool empty() const { return indices.empty(); }
  /// Returns the entry at `position`, which must be less than `size()`.
  Entry operator[](std::size_t position) const { return {indices[position], values[position]}; }

  /// Returns the value stored in column `index`, if any, in O(log size).
  std::optional<float> find(Index index) const {
    const auto match = std::lower_bound(indices.begin(), indices.end(), index);
    if (match == indices.end() || *match != index) return std::nullopt;
    return values[static_cast<std::size_t>(match - indices.begin())];
  }
};

/// A sparse row that owns its entries.
struct OwnedRow {
  std::vector<Index> indices{};  ///< Strictly increasing.
  std::vector<float> values{};   ///< One per index.

  /// Appends `entry`, whose index must exceed all stored indices.
  void push_back(Entry entry) {
    indices.push_back(entry.index);
    values.push_back(entry.value);
  }

  /// Replaces the contents with `entries`, which must be sorted by index.
  void assign(std::span<const Entry> entries) {
    indices.resize(entries.size());
    values.resize(entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i) {
      indices[i] = entries[i].index;
      values[i] = entries[i].value;
    }
  }

  /// Returns a view that is valid until the next modification.
  Row view() const { return {indices, values}; }
};

}  // namespace cfcomm

/// @cond
// <span> declares both primary templates, so the much larger <ranges> is not needed.
template <>
inline constexpr bool std::ranges::enable_view<cfcomm::Row> = true;
template <>
inline constexpr bool std::ranges::enable_borrowed_range<cfcomm::Row> = true;
/// @endcond
