#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <cfcomm/data/adaptors.hpp>
#include <cfcomm/data/attribute_names.hpp>
#include <cfcomm/data/attributes.hpp>

namespace cfcomm {
namespace detail {

enum class FieldEncoding : std::uint8_t { category, number, year, text };

/// Appends the names of `value`, which may be optional or a range.
template <FieldEncoding Encoding, class Value>
void append_attribute_names(std::string_view kind, const Value& value, std::vector<std::string>& names) {
  using enum FieldEncoding;
  constexpr bool is_string = std::convertible_to<const Value&, std::string_view>;
  const auto append = [&](std::string name) {
    if (!name.empty()) names.push_back(std::move(name));
  };
  if constexpr (requires { value.has_value(); }) {
    if (value.has_value()) append_attribute_names<Encoding>(kind, *value, names);
  } else if constexpr (Iterable<const Value> && !is_string && !Identifier<Value>) {
    for (const auto& element : value) append_attribute_names<Encoding>(kind, element, names);
  } else if constexpr (Encoding == number) {
    static_assert(std::is_arithmetic_v<Value>, "cfcomm: attribute::number needs a number");
    if constexpr (std::is_arithmetic_v<Value>)
      append(make_number_attribute(kind, static_cast<double>(value)));
  } else if constexpr (Encoding == year) {
    static_assert(std::is_constructible_v<int, Value>, "cfcomm: attribute::year needs an integer");
    if constexpr (std::is_constructible_v<int, Value>)
      append(make_decade_attribute(kind, static_cast<int>(value)));
  } else if constexpr (Encoding == text) {
    static_assert(is_string, "cfcomm: attribute::text needs a string");
    if constexpr (is_string) {
      for (std::string& name : make_word_attributes(kind, value)) append(std::move(name));
    }
  } else if constexpr (is_string) {
    append(make_category_attribute(kind, value));
  } else if constexpr (std::same_as<Value, char> || std::same_as<Value, bool>) {
    append(make_category_attribute(kind, fmt::format("{}", value)));
  } else if constexpr (Identifier<Value>) {
    append(make_category_attribute(kind, IdTraits<Value>::text(value)));
  } else if constexpr (std::is_enum_v<Value>) {
    append(make_category_attribute(kind, fmt::to_string(+std::to_underlying(value))));
  } else {
    static_assert(false,
                  "cfcomm: a category must be a string, an integer, an enumeration or a range of them; "
                  "attribute::number bins a quantity");
  }
}

/// A kind, and the projection of a record to its values.
template <FieldEncoding Encoding, class Projection>
struct AttributeField {
  std::string kind;
  Projection projection;

  template <class Record>
  void append_names(const Record& record, std::vector<std::string>& names) const {
    constexpr bool is_valid = std::invocable<const Projection&, const Record&>;
    static_assert(is_valid, "cfcomm: an attribute's projection must accept an element of the range");
    if constexpr (is_valid) append_attribute_names<Encoding>(kind, std::invoke(projection, record), names);
  }
};

template <class Field>
concept IsAttributeField = requires(const Field& field) {
  field.kind;
  field.projection;
};

/// Uses `static_assert`, because a failed constraint would list every overload of `make_attributes`.
template <class Range, class GetId, class AppendNames>
auto build_attributes(Range& range, [[maybe_unused]] GetId get_id,
                      [[maybe_unused]] AppendNames append_names) {
  using Id = StoredId<std::invoke_result_t<GetId&, const ElementType<Range>&>>;
  static_assert(Identifier<Id>, "cfcomm: the id type needs a specialisation of cfcomm::IdTraits");
  if constexpr (Identifier<Id>) {
    AttributesBuilder<Id> builder;
    std::vector<std::string> names;
    for (const auto& record : range) {
      const auto& id = std::invoke(get_id, record);
      names.clear();
      append_names(record, names);
      builder.add(id);
      for (const std::string& name : names) builder.add(id, name);
    }
    return builder.build();
  } else {
    return Attributes<int>();
  }
}

}  // namespace detail

/// The fields of `make_attributes`. Each has a kind, and a projection that is a member pointer or a callable.
/// It may return one value, an optional value or a range of values.
namespace attribute {

/// Strings, integers or enumerations, as in `make_category_attribute`.
template <class Projection>
auto category(std::string_view kind, Projection projection) {
  return detail::AttributeField<detail::FieldEncoding::category, Projection>{std::string(kind), projection};
}

/// Quantities, as in `make_number_attribute`.
template <class Projection>
auto number(std::string_view kind, Projection projection) {
  return detail::AttributeField<detail::FieldEncoding::number, Projection>{std::string(kind), projection};
}

/// Years, as in `make_decade_attribute`.
template <class Projection>
auto year(std::string_view kind, Projection projection) {
  return detail::AttributeField<detail::FieldEncoding::year, Projection>{std::string(kind), projection};
}

/// Free text, as in `make_word_attributes`.
template <class Projection>
auto text(std::string_view kind, Projection projection) {
  return detail::AttributeField<detail::FieldEncoding::text, Projection>{std::string(kind), projection};
}

}  // namespace attribute

/// The names that `fields` give for one record, such as a visitor's.
template <class Record, class... Fields>
std::vector<std::string> make_attribute_names(const Record& record, const Fields&... fields) {
  constexpr bool are_fields = (detail::IsAttributeField<Fields> && ...);
  static_assert(are_fields, "cfcomm: wrap each projection in attribute::category, number, year or text");
  std::vector<std::string> names;
  if constexpr (are_fields) (fields.append_names(record, names), ...);
  return names;
}

/// Reads a range of structs once: `make_attributes(products, &Product::id, attribute::category("brand",
/// &Product::brand), attribute::number("price", &Product::price))`. An id may occur several times.
/// @return `Attributes` of the id type that `get_id` returns; string views become strings.
template <class Range, class GetId, class... Fields>
auto make_attributes(Range&& range, GetId get_id, const Fields&... fields) {
  constexpr bool is_valid = std::invocable<GetId&, const detail::ElementType<Range>&>;
  static_assert(is_valid, "cfcomm: the second argument of make_attributes must project an element to its id");
  if constexpr (is_valid) {
    return detail::build_attributes(range, get_id, [&](const auto& record, std::vector<std::string>& names) {
      names = make_attribute_names(record, fields...);
    });
  } else {
    return Attributes<int>();
  }
}

/// Reads a map or a range of (id, name) or (id, range of names) once. Names are strings such as
/// "genre:Comedy", or integers.
template <class Range>
auto make_attributes(Range&& range) {
  constexpr bool has_pairs = requires {
    requires detail::TupleLike<detail::ElementType<Range>> &&
                 std::tuple_size_v<detail::ElementType<Range>> == 2;
  };
  static_assert(has_pairs, "cfcomm: make_attributes needs pairs of an id and names, or projections");
  if constexpr (has_pairs) {
    return make_attributes(
        range, [](const auto& pair) -> const auto& { return std::get<0>(pair); },
        attribute::category("", [](const auto& pair) -> const auto& { return std::get<1>(pair); }));
  } else {
    return Attributes<int>();
  }
}

}  // namespace cfcomm
