#pragma once

#include <string_view>

#include <fmt/format.h>

#include <cfcomm/core/error_fields.hpp>

// Precondition checks. Include error.hpp, which provides the definition of `throw_error`.

namespace cfcomm::detail {

// fmt checks a format string by instantiating and running a parser at compile time. The library's strings are
// constants, which the project's own build checks, so users' builds skip that check.
#ifdef CFCOMM_CHECK_FORMAT_STRINGS
template <class... Args>
using FormatString = fmt::format_string<const Args&...>;
#else
template <class... Args>
using FormatString = fmt::string_view;
#endif

/// Throws `OptionError` if the code is `invalid_option`, and `Error` otherwise.
[[noreturn]] void throw_error(const ErrorFields& fields, fmt::string_view format, fmt::format_args arguments);

template <class... Args>
[[noreturn]] void fail(const ErrorFields& fields, FormatString<Args...> format, const Args&... args) {
#if defined(CFCOMM_CHECK_FORMAT_STRINGS) && \
    FMT_VERSION >= 100000  // fmt 9 has no `get`, and fmt 12 deprecates the implicit conversion
  throw_error(fields, format.get(), fmt::make_format_args(args...));
#else
  throw_error(fields, format, fmt::make_format_args(args...));
#endif
}

template <class... Args>
[[noreturn]] void fail(FormatString<Args...> format, const Args&... args) {
  fail(ErrorFields{}, format, args...);
}

template <class... Args>
void require(bool condition, const ErrorFields& fields, FormatString<Args...> format, const Args&... args) {
  if (!condition) [[unlikely]] {
    fail(fields, format, args...);
  }
}

template <class... Args>
void require(bool condition, FormatString<Args...> format, const Args&... args) {
  if (!condition) [[unlikely]] {
    fail(format, args...);
  }
}

template <class... Args>
void require_option(bool condition, std::string_view option, FormatString<Args...> format,
                    const Args&... args) {
  if (!condition) [[unlikely]] {
    fail({ErrorCode::invalid_option, option}, format, args...);
  }
}

}  // namespace cfcomm::detail
