#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

namespace cfcomm {

/// The dense, zero-based index of a user, an item or a graph node. It is distinct from the caller's id.
using Index = std::uint32_t;

/// A position in an array of ratings or edges, or a count of them.
using Offset = std::uint64_t;

/// The index of a user or item that is not in the model.
inline constexpr Index no_index = std::numeric_limits<Index>::max();

/// Disables a limit such as `neighbours` or `k`.
inline constexpr Index unlimited = std::numeric_limits<Index>::max();

/// An axis of the rating matrix. Item-based filtering is user-based filtering on the transposed matrix.
enum class Side : std::uint8_t { user, item };

/// Returns the opposite axis.
constexpr Side other(Side side) { return side == Side::user ? Side::item : Side::user; }

/// Returns "user" or "item".
constexpr std::string_view name_of(Side side) { return side == Side::user ? "user" : "item"; }

/// A pair of values indexed by `Side`.
template <class T>
struct BySide {
  T user{};  ///< The value for `Side::user`.
  T item{};  ///< The value for `Side::item`.

  /// Returns the value for `side`.
  T& operator[](Side side) { return side == Side::user ? user : item; }
  /// Returns the value for `side`.
  const T& operator[](Side side) const { return side == Side::user ? user : item; }
};

}  // namespace cfcomm
