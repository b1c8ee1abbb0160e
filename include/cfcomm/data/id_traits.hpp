#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <cfcomm/core/error.hpp>
#include <cfcomm/core/index.hpp>

namespace cfcomm {

/// The maximum number of users, and of items.
inline constexpr Index max_ids = 2'000'000'000;

/// Makes a type usable as a user or item id. Integers and `std::string` are built in; for another type,
/// specialise this template with the five members of `IdTraits<std::string>`.
template <class Id>
struct IdTraits {};

/// Strings are opaque bytes: "007" and "7" are different ids.
template <>
struct IdTraits<std::string> {
  /// Identifies the id type in a model file.
  static std::string name() { return "string"; }
  /// A strict total order: by length and then by byte, so that "2" precedes "10".
  static bool less(std::string_view a, std::string_view b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  }
  /// Serializes `id`. The bytes are portable, and equal only for equal ids.
  static std::string to_bytes(std::string_view id) { return std::string(id); }
  /// The inverse of `to_bytes`; throws `Error` if `bytes` encodes no id.
  static std::string from_bytes(std::string_view bytes) { return std::string(bytes); }
  /// Formats `id` for messages and tables.
  static std::string text(std::string_view id) { return std::string(id); }
};

/// Integers of any width, in numeric order.
template <std::integral Id>
  requires(!std::same_as<Id, bool>)
struct IdTraits<Id> {
  /// Such as "int32" or "uint64".
  static std::string name() {
    return fmt::format("{}int{}", std::is_signed_v<Id> ? "" : "u", 8 * sizeof(Id));
  }
  /// Numeric order.
  static bool less(Id a, Id b) { return a < b; }
  /// Little-endian.
  static std::string to_bytes(Id id) {
    std::string bytes(sizeof(Id), '\0');
    for (std::size_t i = 0; i < sizeof(Id); ++i) bytes[i] = static_cast<char>(id >> (8 * i));
    return bytes;
  }
  /// The inverse of `to_bytes`.
  static Id from_bytes(std::string_view bytes) {
    if (bytes.size() != sizeof(Id))
      detail::fail("an id of type {} has {} bytes, got {}", name(), sizeof(Id), bytes.size());
    using Bits = std::make_unsigned_t<Id>;
    Bits bits = 0;
    for (std::size_t i = 0; i < sizeof(Id); ++i) {
      bits = static_cast<Bits>(bits | static_cast<Bits>(static_cast<unsigned char>(bytes[i])) << (8 * i));
    }
    return static_cast<Id>(bits);
  }
  /// In decimal.
  static std::string text(Id id) { return fmt::to_string(+id); }
};

/// A type with complete `IdTraits`.
template <class Id>
concept Identifier = std::copyable<Id> && requires(const Id& id, std::string_view bytes) {
  { IdTraits<Id>::name() } -> std::convertible_to<std::string_view>;
  { IdTraits<Id>::less(id, id) } -> std::convertible_to<bool>;
  { IdTraits<Id>::to_bytes(id) } -> std::convertible_to<std::string_view>;
  { IdTraits<Id>::from_bytes(bytes) } -> std::convertible_to<Id>;
  { IdTraits<Id>::text(id) } -> std::convertible_to<std::string_view>;
};

/// The type that stores ids given as `T`: string views and character pointers become strings.
template <class T>
using StoredId =
    std::conditional_t<!Identifier<std::remove_cvref_t<T>> && std::convertible_to<T, std::string_view>,
                       std::string, std::remove_cvref_t<T>>;

/// An integer of any type, passed where an `Id` is expected. It never narrows: a value that `Id` cannot
/// represent is an unknown id in a lookup, and an error when it is converted to `Id`.
template <std::integral Id>
class IntegerIdView {
 public:
  /// Accepts an integer of any width and signedness.
  template <std::integral Integer>
  IntegerIdView(Integer value)
      : id_(static_cast<Id>(value)),
        is_representable_(static_cast<Integer>(id_) == value && (id_ > 0) == (value > 0)),
        is_negative_(!(value > 0) && value != 0),
        bits_(static_cast<std::uint64_t>(value)) {}

  /// Accepts an unscoped enumeration, or a class that converts to an integer.
  template <class Wrapper>
    requires(!std::is_arithmetic_v<Wrapper> && std::is_convertible_v<const Wrapper&, Id>) &&
            requires(const Wrapper& wrapper) {
              { +wrapper } -> std::integral;
            }
  IntegerIdView(const Wrapper& wrapper) : IntegerIdView(+wrapper) {}

  /// A floating-point number is no id: it may have been rounded already.
  template <std::floating_point Number>
  IntegerIdView(Number) = delete;

  /// Whether `Id` can represent the value.
  bool is_representable() const { return is_representable_; }

  /// The original value, in decimal.
  std::string to_string() const {
    return is_negative_ ? fmt::to_string(static_cast<std::int64_t>(bits_)) : fmt::to_string(bits_);
  }

  /// @throws Error With `ErrorCode::id_mismatch` unless `is_representable()`.
  operator Id() const {
    if (!is_representable_) [[unlikely]]
      detail::fail({ErrorCode::id_mismatch}, "the id {} does not fit the id type {}", to_string(),
                   IdTraits<Id>::name());
    return id_;
  }

 private:
  Id id_;
  bool is_representable_;
  bool is_negative_;
  std::uint64_t bits_;
};

namespace detail {

/// A parameter that is known to be a valid `Id`.
template <class Id>
using IdReference = std::conditional_t<std::same_as<Id, std::string>, std::string_view, const Id&>;

template <class Id>
struct IdViewType : std::type_identity<IdReference<Id>> {};

template <std::integral Id>
struct IdViewType<Id> : std::type_identity<IntegerIdView<Id>> {};

}  // namespace detail

/// The parameter type for an id: `std::string_view` for strings, so that a lookup allocates nothing,
/// `IntegerIdView<Id>` for integers, and otherwise `const Id&`.
template <class Id>
using IdView = detail::IdViewType<Id>::type;

namespace detail {

/// Whether converting `id` to `Id` succeeds.
template <class Id>
bool is_representable([[maybe_unused]] IdView<Id> id) {
  if constexpr (std::integral<Id>) {
    return id.is_representable();
  } else {
    return true;
  }
}

/// The text of `id` for a message, even if it is not representable.
template <class Id>
std::string format_id(IdView<Id> id) {
  if constexpr (std::integral<Id>) {
    return id.to_string();
  } else {
    return std::string(IdTraits<Id>::text(id));
  }
}

}  // namespace detail
}  // namespace cfcomm
