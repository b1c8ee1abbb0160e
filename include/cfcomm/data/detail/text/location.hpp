#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <cfcomm/core/error.hpp>

namespace cfcomm::detail::text {

/// The position of a field in the input.
struct Location {
  std::string_view path;
  std::uint64_t line = 0;  ///< From 1; 0 if unknown.
  std::size_t column = 0;  ///< The field's index, from 0.
};

/// An error at `location`. `fields` gives its code, option and hint.
inline Error make_error(const Location& location, std::string_view cause,
                        const ErrorFields& fields = {ErrorCode::parse_error}) {
  return Error(cause,
               {fields.code, fields.option, fields.hint, location.path, location.line, location.column + 1});
}

/// `error` with its line number increased by `line_offset`.
inline Error shift_line(const Error& error, std::uint64_t line_offset) {
  ErrorFields fields = error.fields();
  if (fields.line != 0) fields.line += line_offset;
  return Error(error.cause(), fields);
}

/// The fields of an error that the `columns` option resolves.
inline constexpr ErrorFields ambiguous_columns{
    ErrorCode::ambiguous_input, "columns",
    "to the user, item, rating and time columns, with \"none\" as the rating if there is none"};

}  // namespace cfcomm::detail::text
