#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include <cfcomm/core/error.hpp>

#include "support/catch.hpp"

#if defined(__clang__) && defined(TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED)
#pragma clang diagnostic ignored "-Wc2y-extensions"  // the macros of Catch2 2 expand to __COUNTER__
#endif

namespace test {

/// For `CHECK_THAT(value, near(0.5))`.
inline auto near(double expected, double margin = 1e-6) {
  return Catch::Matchers::WithinAbs(expected, margin);
}

/// The value of `optional`; fails the test if it is empty.
template <class T>
T require_value(const std::optional<T>& optional) {
  if (!optional) throw std::logic_error("expected a value, but the optional is empty");
  return *optional;
}

/// The `cfcomm::Error` that `call` must throw, for assertions on its fields.
template <class Call>
cfcomm::Error capture_error(const Call& call) {
  try {
    static_cast<void>(call());
  } catch (const cfcomm::Error& error) {
    return error;
  }
  throw std::logic_error("expected a cfcomm::Error, but none was thrown");
}

/// For `CHECK_THROWS_WITH(call, contains_text("cause"))`.
inline auto contains_text(const std::string& text) {
#ifdef TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED
  return Catch::Matchers::Contains(text);
#else
  return Catch::Matchers::ContainsSubstring(text);
#endif
}

}  // namespace test
