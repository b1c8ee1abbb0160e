#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <cfcomm/core/error.hpp>

namespace cfcomm {
namespace detail {

inline std::string format_error_message(std::string_view cause, const ErrorFields& fields) {
  std::string message(fields.path);
  if (fields.line != 0) message += fmt::format("{}line {}", message.empty() ? "" : ", ", fields.line);
  if (fields.column != 0) message += fmt::format("{}column {}", message.empty() ? "" : ", ", fields.column);
  if (!message.empty()) message += ": ";
  message += cause;
  if (!fields.hint.empty()) message += fmt::format("; set the {} option {}", fields.option, fields.hint);
  return message;
}

CFCOMM_INLINE void throw_error(const ErrorFields& fields, fmt::string_view format,
                               fmt::format_args arguments) {
  const std::string cause = fmt::vformat(format, arguments);
  if (fields.code == ErrorCode::invalid_option) throw OptionError(cause, fields);
  throw Error(cause, fields);
}

}  // namespace detail

CFCOMM_INLINE Error::Error(std::string_view cause, const ErrorFields& fields)
    : std::runtime_error(detail::format_error_message(cause, fields)),
      data_(std::make_shared<const Data>(fields.code, std::string(cause), std::string(fields.option),
                                         std::string(fields.hint), std::string(fields.path), fields.line,
                                         fields.column)) {}

}  // namespace cfcomm
