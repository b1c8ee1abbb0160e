#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include <cfcomm/data/id_traits.hpp>

namespace cfcomm {

/// The element type of a braced list of ids: `Id`, or for integers an `IntegerIdView`, which never narrows.
template <class Id>
using IdArgument = std::conditional_t<std::integral<Id>, IdView<Id>, Id>;

/// What a `CheckedIdVector` does with an integer that its id type cannot represent.
enum class OnOverflow : std::uint8_t {
  skip,  ///< Omits it, as a query omits any unknown id.
  fail,  ///< Throws `Error` with `ErrorCode::id_mismatch`.
};

/// A `std::vector<Element>` of integer ids, or of pairs of ids, whose constructors, `push_back` and
/// `emplace_back` check the range of an integer instead of truncating it to another id.
template <class Element, class Argument, OnOverflow Policy>
class CheckedIdVector : public std::vector<Element> {
 public:
  /// An empty vector.
  CheckedIdVector() = default;
  /// Adopts `elements`.
  CheckedIdVector(std::vector<Element> elements) : std::vector<Element>(std::move(elements)) {}
  /// Appends each of `arguments`.
  CheckedIdVector(std::initializer_list<Argument> arguments)
      : CheckedIdVector(arguments.begin(), arguments.end()) {}
  /// Appends each element of [`first`, `last`).
  template <std::input_iterator Iterator>
  CheckedIdVector(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(*first);
  }

  /// Appends `argument`, subject to `Policy`.
  void push_back(const Argument& argument) {
    if constexpr (Policy == OnOverflow::skip) {
      if (!argument.is_representable()) return;
    }
    std::vector<Element>::push_back(Element(argument));
  }

  /// Appends `Argument(fields...)`, subject to `Policy`.
  template <class... Fields>
  void emplace_back(Fields&&... fields) {
    push_back(Argument(std::forward<Fields>(fields)...));
  }
};

/// `std::vector<Id>`, range-checked if `Id` is an integer.
template <class Id, OnOverflow Policy>
using IdVector =
    std::conditional_t<std::integral<Id>, CheckedIdVector<Id, IdArgument<Id>, Policy>, std::vector<Id>>;

/// `std::vector<std::pair<User, Item>>`, range-checked if either id is an integer.
template <class User, class Item>
using IdPairVector = std::conditional_t<
    std::integral<User> || std::integral<Item>,
    CheckedIdVector<std::pair<User, Item>, std::pair<IdArgument<User>, IdArgument<Item>>, OnOverflow::fail>,
    std::vector<std::pair<User, Item>>>;

}  // namespace cfcomm
