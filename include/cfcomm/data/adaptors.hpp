#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include <cfcomm/core/error.hpp>
#include <cfcomm/data/id_traits.hpp>

namespace cfcomm {

/// Lets `make_ratings` read a container. A specialisation names the types `UserId` and `ItemId`, and has
/// `static void read(const Source& source, auto& builder)`, which calls `RatingsBuilder::add` for each entry.
/// `read` runs once, and may take a mutable source such as a cursor.
template <class Source>
struct RatingsAdaptor {};

/// A container with a `RatingsAdaptor`.
template <class Source>
concept RatingsSource = requires {
  typename RatingsAdaptor<std::remove_cvref_t<Source>>::UserId;
  typename RatingsAdaptor<std::remove_cvref_t<Source>>::ItemId;
};

namespace detail {

template <class Range>
using ElementType =
    std::remove_cvref_t<std::iter_reference_t<decltype(std::ranges::begin(std::declval<Range&>()))>>;

template <class T>
concept Iterable = requires(T& range) { std::ranges::end(range); };

template <class T>
concept TupleLike = requires { typename std::tuple_size<T>::type; };

template <std::size_t Position, class Tuple>
using FieldType = std::remove_cvref_t<std::tuple_element_t<Position, Tuple>>;

template <class Range>
concept RangeOfTuples =
    Iterable<Range> && TupleLike<ElementType<Range>> && std::tuple_size_v<ElementType<Range>> >= 2 &&
    std::tuple_size_v<ElementType<Range>> <= 4;

/// Excludes strings and UUIDs, which are ranges but also ids.
template <class Range>
concept NestedRange =
    RangeOfTuples<Range> && std::tuple_size_v<ElementType<Range>> == 2 &&
    Iterable<FieldType<1, ElementType<Range>>> && !Identifier<StoredId<FieldType<1, ElementType<Range>>>>;

}  // namespace detail

/// A range of (user, item), (user, item, rating) or (user, item, rating, time) tuples.
template <detail::RangeOfTuples Range>
struct RatingsAdaptor<Range> {
  using UserId = StoredId<detail::FieldType<0, detail::ElementType<Range>>>;  ///< The first field.
  using ItemId = StoredId<detail::FieldType<1, detail::ElementType<Range>>>;  ///< The second field.

  /// Adds each tuple.
  static void read(auto& range, auto& builder) {
    for (const auto& tuple : range) std::apply([&](const auto&... fields) { builder.add(fields...); }, tuple);
  }
};

/// A map from each user to a map from item to rating, or to a range of clicked items.
template <detail::NestedRange Range>
struct RatingsAdaptor<Range> {
 private:
  using Inner = detail::ElementType<detail::FieldType<1, detail::ElementType<Range>>>;
  static constexpr bool is_implicit = Identifier<StoredId<Inner>> || !detail::TupleLike<Inner>;

 public:
  /// The outer key.
  using UserId = StoredId<detail::FieldType<0, detail::ElementType<Range>>>;
  /// The inner key.
  using ItemId = StoredId<detail::FieldType<0, std::conditional_t<is_implicit, std::tuple<Inner>, Inner>>>;

  /// Adds each inner element.
  static void read(auto& range, auto& builder) {
    for (auto&& profile : range) {
      for (auto&& entry : std::get<1>(profile)) {
        if constexpr (is_implicit) {
          builder.add(std::get<0>(profile), entry);
        } else {
          std::apply([&](const auto&... fields) { builder.add(std::get<0>(profile), fields...); }, entry);
        }
      }
    }
  }
};

/// A view of a CSR matrix, as SciPy and cuSPARSE store it. Row and column numbers are the ids.
template <std::integral Position, std::integral Column, class Value>
struct Csr {
  /// Views three arrays, vectors or spans.
  Csr(std::span<const Position> row_offsets, std::span<const Column> entry_columns,
      std::span<const Value> entry_values)
      : offsets(row_offsets), columns(entry_columns), values(entry_values) {}

  std::span<const Position> offsets;  ///< The start of each row, and the end of the last.
  std::span<const Column> columns;    ///< Each entry's column, in any order within a row.
  std::span<const Value> values;      ///< Each entry's rating.
};

/// Deduces the element types of the three arrays.
template <class Offsets, class Columns, class Values>
Csr(const Offsets&, const Columns&, const Values&)
    -> Csr<detail::ElementType<Offsets>, detail::ElementType<Columns>, detail::ElementType<Values>>;

/// A CSR matrix.
template <class Position, class Column, class Value>
struct RatingsAdaptor<Csr<Position, Column, Value>> {
  using UserId = std::size_t;  ///< The row number.
  using ItemId = Column;       ///< The column number.

  /// Checks the offsets, and adds each entry.
  static void read(const Csr<Position, Column, Value>& csr, auto& builder) {
    const auto& [offsets, columns, values] = csr;
    detail::require(columns.size() == values.size(), "Csr: columns has {} elements, but values has {}",
                    columns.size(), values.size());
    detail::require(
        !offsets.empty() && offsets.front() == 0 && std::cmp_equal(offsets.back(), columns.size()) &&
            std::is_sorted(offsets.begin(), offsets.end()),
        "Csr: offsets must be non-decreasing from 0 to the number of entries, {}", columns.size());
    std::size_t position = 0;
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
      for (; std::cmp_less(position, offsets[row + 1]); ++position)
        builder.add(row, columns[position], values[position]);
    }
  }
};

}  // namespace cfcomm
