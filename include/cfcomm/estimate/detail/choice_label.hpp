#pragma once

#include <string>
#include <type_traits>

#include <fmt/format.h>

#include <cfcomm/core/index.hpp>

namespace cfcomm::detail {

/// Formats an enumerator, a type-erased policy or a number as a `Choice::label`.
template <class Value>
std::string format_choice_label(const Value& value) {
  if constexpr (requires { name_of(value); }) {
    return std::string(name_of(value));
  } else if constexpr (requires { value.record().name; }) {
    return value.record().name;
  } else if constexpr (std::is_same_v<Value, Index>) {
    return value == unlimited ? "all" : fmt::to_string(value);
  } else {
    return fmt::to_string(value);
  }
}

}  // namespace cfcomm::detail
